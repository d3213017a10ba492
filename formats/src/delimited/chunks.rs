//! A file as a sequence of chunks of whole records.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use memchr::memchr_iter;
use raisweep_common::{Error, Result};

use super::{Fault, Layout, data_error};

/// So much is read at a time. It is also the limit on a record's length.
const CHUNK_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    first_line: u64,
}

impl Chunk {
    pub fn text(&self) -> &[u8] {
        &self.bytes
    }

    /// The file's line at a place in this chunk.
    pub fn line_at(&self, place: usize) -> u64 {
        self.first_line + lines_in(&self.bytes[..place])
    }
}

fn lines_in(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

pub struct Chunks<'a> {
    /// `None` once there is no more to read.
    file: Option<File>,
    path: &'a Path,
    layout: Layout,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    line: u64,
}

impl<'a> Chunks<'a> {
    /// Works out the layout from the file's start, and skips its header.
    pub fn open(file: File, path: &'a Path) -> Result<(Self, Layout)> {
        let (mut file, mut start) = (Some(file), Vec::new());
        read_more(&mut file, &mut start, path)?;
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        let (layout, header) = Layout::detect(text).map_err(|problem| data_error(path, problem))?;
        let (pending, line) = (text[header..].to_vec(), 1 + lines_in(&text[..header]));
        Ok((Self { file, path, layout: layout.clone(), pending, line }, layout))
    }

    /// The rows in so many bytes, going by the file's start.
    pub fn estimate_rows(&self, bytes: u64) -> usize {
        // Blank lines must not pass for a great many rows.
        let row_bytes =
            (self.pending.len() as f64 / lines_in(&self.pending).max(1) as f64).max(16.0);
        (bytes as f64 / row_bytes) as usize
    }

    /// Fills `chunk` with the next records. `false` at the end.
    pub fn next(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        let Self { path, line, .. } = *self;
        chunk.first_line = line;
        chunk.bytes.clear();
        chunk.bytes.append(&mut self.pending);
        read_more(&mut self.file, &mut chunk.bytes, path).map_err(|error| Fault { line, error })?;
        if self.file.is_some() {
            let whole = self.layout.separator.whole_records(&chunk.bytes);
            if whole == 0 {
                let problem = ": the row is over 1 MiB long, or opens a quote that it never closes";
                return Err(Fault::on_line(path, line, problem));
            }
            self.pending.extend(chunk.bytes.drain(whole..));
        }
        self.line += lines_in(&chunk.bytes);
        Ok(!chunk.bytes.is_empty())
    }

    /// Hands out no more.
    pub fn abandon(&mut self) {
        self.file = None;
        self.pending.clear();
    }
}

/// Tops `bytes` up to a chunk's size, and closes the file at its end.
fn read_more(file: &mut Option<File>, bytes: &mut Vec<u8>, path: &Path) -> Result<()> {
    let Some(open) = file else { return Ok(()) };
    let wanted = CHUNK_BYTES - bytes.len();
    bytes.reserve(wanted);
    if open.take(wanted as u64).read_to_end(bytes).map_err(Error::io("read", path))? < wanted {
        *file = None;
    }
    Ok(())
}
