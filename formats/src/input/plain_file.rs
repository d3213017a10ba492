//! Text that lies in a file just as it is read, so that many threads can read parts of it at once.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use raisweep_common::{Monitor, Progress};

const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";

/// An uncompressed file of text that needs no decoding.
#[derive(Clone)]
pub(crate) struct PlainFile<'a> {
    file: Arc<File>,
    /// The length of the byte-order mark, which is no part of the text.
    skipped: u64,
    /// The text's length when the file was found.
    pub length: u64,
    monitor: &'a Monitor,
}

impl<'a> PlainFile<'a> {
    /// `None` for UTF-16. `start` is the file's first bytes, and `size` the number of all its bytes.
    pub(super) fn new(
        file: Arc<File>,
        start: &[u8],
        size: u64,
        monitor: &'a Monitor,
    ) -> Option<Self> {
        let skipped = match start {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return None,
            _ if start.starts_with(UTF_8_MARK) => UTF_8_MARK.len() as u64,
            _ => 0,
        };
        Some(Self { file, skipped, length: size.saturating_sub(skipped), monitor })
    }

    /// Fills `buffer` with the text from `offset` on, and reports that to the monitor. Returns the
    /// number of bytes, which falls short only at the end of the file.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.file.read_at(&mut buffer[filled..], self.skipped + offset + filled as u64) {
                Ok(0) => break,
                Ok(bytes) => filled += bytes,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        self.monitor.tell(Progress::Advance(filled as u64));
        Ok(filled)
    }
}
