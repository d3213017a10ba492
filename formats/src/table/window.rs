//! A fixed stretch of a plain file, which any thread can read and scan before its turn comes.
//!
//! Where a window's records start depends on all earlier text, since a quoted field may hold line
//! ends. The thread that reads a window guesses that a record starts on its second line. The guess
//! takes only a moment to check in order, and a wrong one only costs another scan.

use std::io;
use std::ops::{Deref, Range};

use memchr::memchr;
use raisweep_common::store::Pages;

use super::delimited::Delimited;
use super::dialect::whole_lines;
use super::scan::lines_in;
use crate::input::PlainFile;

/// The number of bytes read at a time.
pub const WINDOW_BYTES: usize = 1 << 20;
/// The room before a window's text, for the start of a record that the last window cut off. Its end
/// shares a page with the text, so that no page fault comes while the other threads wait their turn.
const HEADROOM: usize = 62 << 10;

/// A chunk's text.
pub enum Text {
    Gathered(Vec<u8>),
    /// A part of a window's buffer.
    InWindow(Pages<u8>, Range<usize>),
}

impl Text {
    pub fn truncate(&mut self, length: usize) {
        match self {
            Self::Gathered(text) => text.truncate(length),
            Self::InWindow(_, part) => part.end = part.start + length,
        }
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Gathered(text) => text,
            Self::InWindow(buffer, part) => &buffer[part.clone()],
        }
    }
}

/// A window that is still to be read.
pub struct UnreadWindow<'a> {
    pub file: PlainFile<'a>,
    pub offset: u64,
    pub has_bare_returns: bool,
    /// What is known so far of delimited text.
    pub syntax: Option<Delimited>,
}

impl UnreadWindow<'_> {
    /// Reads the window, into the buffer of `spare` text if that has one.
    pub fn read(self, spare: Option<Text>) -> io::Result<Window> {
        let mut buffer = match spare {
            Some(Text::InWindow(buffer, _)) => buffer,
            _ => Pages::zeroed(HEADROOM + WINDOW_BYTES),
        };
        let length = self.file.read_at(&mut buffer[HEADROOM..], self.offset)?;
        if length == 0 {
            // Windows beyond the end would keep their memory until the whole file is done.
            buffer = Pages::zeroed(HEADROOM);
        }
        let text = &mut buffer[HEADROOM..][..length];
        if self.has_bare_returns {
            mend_bare_returns(text);
        }
        Ok(Window { guess: Guess::new(text, self.syntax), buffer, length })
    }
}

pub fn mend_bare_returns(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

pub struct Window {
    buffer: Pages<u8>,
    length: usize,
    guess: Option<Guess>,
}

/// The whole records at the start of some text.
#[derive(Clone, Copy)]
pub struct WholeRecords {
    pub bytes: usize,
    pub lines: u64,
}

impl Window {
    pub fn is_last(&self) -> bool {
        self.length < WINDOW_BYTES
    }

    /// The window's text after the `earlier` text, which starts with a record. The whole records
    /// come too if the guess was right for this `syntax`, and more text follows.
    pub fn after(self, earlier: &[u8], syntax: Option<&Delimited>) -> (Text, Option<WholeRecords>) {
        let guess = self.guess.as_ref().filter(|_| !self.is_last());
        let (mut buffer, end) = (self.buffer, HEADROOM + self.length);
        let text = match HEADROOM.checked_sub(earlier.len()) {
            Some(start) => {
                buffer[start..HEADROOM].copy_from_slice(earlier);
                Text::InWindow(buffer, start..end)
            }
            None => Text::Gathered([earlier, &buffer[HEADROOM..end]].concat()),
        };
        let whole = guess.and_then(|guess| {
            let head = &text[..earlier.len() + guess.start];
            let is_right = guess.syntax.as_ref() == syntax
                && certain_records(syntax, head) == Some(head.len());
            is_right.then(|| WholeRecords {
                bytes: head.len() + guess.whole.bytes,
                lines: lines_in(head) + guess.whole.lines,
            })
        });
        (text, whole)
    }
}

/// A window's whole records from `start` on, if a record starts there and `syntax` still holds.
struct Guess {
    start: usize,
    syntax: Option<Delimited>,
    whole: WholeRecords,
}

impl Guess {
    fn new(text: &[u8], syntax: Option<Delimited>) -> Option<Self> {
        let start = memchr(b'\n', text)? + 1;
        let lines = whole_lines(&text[start..]);
        let bytes = certain_records(syntax.as_ref(), lines)?;
        Some(Self {
            start,
            syntax,
            whole: WholeRecords { bytes, lines: lines_in(&lines[..bytes]) },
        })
    }
}

/// [`Delimited::certain_records`], or in any other syntax, the length of all `lines`.
fn certain_records(syntax: Option<&Delimited>, lines: &[u8]) -> Option<usize> {
    syntax.map_or(Some(lines.len()), |syntax| syntax.certain_records(lines))
}
