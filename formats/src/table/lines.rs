//! A stream of text as chunks of whole records.

use std::io::Read;

use memchr::memchr_iter;

use super::delimited::Delimited;
use super::dialect::{Quote, whole_lines};
use super::json::JsonLines;
use super::scan::lines_in;
use super::window::{Text, UnreadWindow, WINDOW_BYTES, WholeRecords, Window, mend_bare_returns};
use super::{Layout, ReadFailure, ReadRequest, Syntax, header, netflix};
use crate::input::PlainFile;
use crate::schema::Schema;

/// The limit on a record's length.
const LONGEST_RECORD: usize = 16 << 20;

pub struct TextChunk {
    pub text: Text,
    first_line: u64,
    /// In the Netflix Prize's layout, the movie that the first rows are about.
    pub movie: Vec<u8>,
    /// In delimited text, how its quotes are read.
    pub quote: Quote,
}

impl TextChunk {
    /// The file's line at a place in this chunk.
    pub fn line_at(&self, place: usize) -> u64 {
        self.first_line + lines_in(&self.text[..place])
    }
}

pub struct Lines<'a> {
    /// `None` once there is no more to read.
    stream: Option<Box<dyn Read + Send + 'a>>,
    /// The stream's text again, if threads can read its windows at once.
    file: Option<PlainFile<'a>>,
    /// Where the next window starts.
    offset: u64,
    /// Whether lines end in a carriage return alone, as on old Macs.
    has_bare_returns: bool,
    syntax: Syntax,
    /// Text that has been read, but not yet handed out.
    pending: Vec<u8>,
    line: u64,
    movie: Vec<u8>,
}

impl<'a> Lines<'a> {
    /// Works out the layout from the start of the text, and skips its header.
    pub(super) fn open(
        stream: Box<dyn Read + Send + 'a>,
        file: Option<PlainFile<'a>>,
        request: ReadRequest,
    ) -> Result<Option<(Self, Layout)>, ReadFailure> {
        let (stream, pending, movie) = (Some(stream), Vec::new(), Vec::new());
        let mut lines = Self {
            stream,
            file,
            offset: 0,
            has_bare_returns: false,
            syntax: Syntax::Netflix,
            pending,
            line: 1,
            movie,
        };
        let mut text = Vec::new();
        lines.read_more(&mut text)?;
        lines.has_bare_returns = memchr_iter(b'\r', &text).count() as u64 > 2 * lines_in(&text);
        lines.mend_line_ends(&mut text);
        while lines_in(&text) == 0 && lines.stream.is_some() {
            lines.check_length(&text)?;
            lines.read_more(&mut text)?;
        }

        // Only whole lines go to detection, which would take a cut-off line for a row.
        let start = if lines.stream.is_some() { whole_lines(&text) } else { &text };
        let controls = text.iter().take(256).filter(|&&byte| byte < b'\t').count();
        let not_text = || "this is not text, Parquet or a store; save it as CSV".into();
        let layout = match text.trim_ascii() {
            [] if lines.stream.is_none() => return Ok(None),
            _ if text.get(257..262) == Some(b"ustar") => {
                Err("this is a tar archive; unpack it, and name the folder".into())
            }
            _ if 10 * controls > text.len().min(256) => Err(not_text()),
            [b'[', rest @ ..] if rest.trim_ascii().starts_with(b"{") => {
                Err("this is one JSON array; turn it into JSON Lines, as `jq -c '.[]'` does".into())
            }
            _ if JsonLines::is_at_start(&text) => {
                JsonLines::detect(start, request).and_then(|(syntax, keys, columns)| {
                    Layout::new(request, Syntax::JsonLines(syntax), "JSON Lines", keys, columns)
                })
            }
            _ if request.schema() == Schema::Ratings && netflix::is_at_start(&text) => {
                netflix::layout(request)
            }
            _ => header::detect(start, request)
                .map_err(|problem| if controls > 0 { not_text() } else { problem }),
        };
        let layout = layout.map_err(ReadFailure::Data)?;
        text.drain(..layout.header.len());
        (lines.pending, lines.line, lines.syntax) =
            (text, 1 + lines_in(&layout.header), layout.syntax.clone());
        Ok(Some((lines, layout)))
    }

    /// Reads the next chunk from the stream, into the buffer `text`.
    pub(super) fn next(&mut self, mut text: Vec<u8>) -> Result<Option<TextChunk>, ReadFailure> {
        text.clear();
        text.append(&mut self.pending);
        loop {
            self.read_more(&mut text)?;
            if let Some(whole) = self.whole_records(&text)? {
                return Ok(self.cut(Text::Gathered(text), whole));
            }
        }
    }

    /// About how many windows are still to be read, if that is known.
    pub(super) fn windows_left(&self) -> Option<usize> {
        match self.stream {
            Some(_) => Some(
                self.file.as_ref()?.length.saturating_sub(self.offset) as usize / WINDOW_BYTES + 1,
            ),
            None => Some(0),
        }
    }

    /// The next window, if a plain file has more. Once one is claimed, the stream must not be read.
    pub(super) fn claim_window(&mut self) -> Option<UnreadWindow<'a>> {
        let (file, offset) = (self.stream.as_ref().and(self.file.clone())?, self.offset);
        self.offset += WINDOW_BYTES as u64;
        let (has_bare_returns, syntax) = (self.has_bare_returns, self.delimited().cloned());
        Some(UnreadWindow { file, offset, has_bare_returns, syntax })
    }

    /// Takes the next of the claimed windows, and returns the chunk that [`Self::next`] would end
    /// there, if any.
    pub(super) fn add_window(&mut self, window: Window) -> Result<Option<TextChunk>, ReadFailure> {
        if self.stream.is_none() {
            return Ok(None);
        } else if window.is_last() {
            self.stream = None;
        }
        let (text, guessed) = window.after(&self.pending, self.delimited());
        self.pending.clear();
        let whole = match guessed.filter(|_| text.len() <= LONGEST_RECORD) {
            Some(whole) => whole,
            None => self.whole_records(&text)?.unwrap_or(WholeRecords { bytes: 0, lines: 0 }),
        };
        Ok(self.cut(text, whole))
    }

    fn delimited(&self) -> Option<&Delimited> {
        if let Syntax::Delimited(syntax) = &self.syntax { Some(syntax) } else { None }
    }

    /// The whole records at the start of all `text` that is left so far. `None` if it takes more
    /// text to end the first record.
    fn whole_records(&mut self, text: &[u8]) -> Result<Option<WholeRecords>, ReadFailure> {
        let lines = if self.stream.is_some() { whole_lines(text) } else { text };
        let is_final = self.stream.is_none() || text.len() > LONGEST_RECORD;
        let bytes = match &mut self.syntax {
            Syntax::Delimited(syntax) => syntax.whole_records(lines, is_final),
            _ => lines.len(),
        };
        if bytes == 0 && self.stream.is_some() {
            return self.check_length(text).map(|()| None);
        }
        Ok(Some(WholeRecords { bytes, lines: lines_in(&text[..bytes]) }))
    }

    /// Makes a chunk of the `whole` records of `text`, if it has any, and keeps the rest.
    fn cut(&mut self, mut text: Text, whole: WholeRecords) -> Option<TextChunk> {
        self.pending.extend(&text[whole.bytes..]);
        text.truncate(whole.bytes);
        let quote = self.delimited().map_or(Quote::None, |syntax| syntax.dialect.quote);
        let chunk = TextChunk { first_line: self.line, movie: self.movie.clone(), quote, text };
        self.line += whole.lines;
        if let Some(movie) =
            (self.syntax == Syntax::Netflix).then(|| netflix::last_movie(&chunk.text)).flatten()
        {
            self.movie = movie.into();
        }
        (!chunk.text.is_empty()).then_some(chunk)
    }

    /// Refuses `text` if it is too long for the start of one record.
    fn check_length(&self, text: &[u8]) -> Result<(), ReadFailure> {
        let (line, limit) = (self.line, LONGEST_RECORD >> 20);
        match text.len() > LONGEST_RECORD {
            true => {
                Err(ReadFailure::Data(format!("line {line}: the row is over {limit} MiB long")))
            }
            false => Ok(()),
        }
    }

    /// Appends up to [`WINDOW_BYTES`] from the stream to `text`.
    fn read_more(&mut self, text: &mut Vec<u8>) -> Result<(), ReadFailure> {
        let (Some(stream), start) = (&mut self.stream, text.len()) else { return Ok(()) };
        text.reserve(WINDOW_BYTES);
        if stream.take(WINDOW_BYTES as u64).read_to_end(text).map_err(ReadFailure::Io)?
            < WINDOW_BYTES
        {
            self.stream = None;
        }
        self.offset += WINDOW_BYTES as u64;
        self.mend_line_ends(&mut text[start..]);
        Ok(())
    }

    fn mend_line_ends(&self, text: &mut [u8]) {
        if self.has_bare_returns {
            mend_bare_returns(text);
        }
    }
}
