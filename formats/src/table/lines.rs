//! A stream of text as chunks of whole records.

use std::io::Read;

use memchr::memchr_iter;

use super::dialect::{Quote, whole_lines};
use super::json::JsonLines;
use super::scan::lines_in;
use super::{Layout, ReadFailure, ReadRequest, Syntax, header, netflix};
use crate::schema::Schema;

/// The number of bytes read at a time.
const CHUNK_BYTES: usize = 1 << 20;
/// The limit on a record's length.
const LONGEST_RECORD: usize = 16 << 20;

pub struct TextChunk {
    pub text: Vec<u8>,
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
        request: ReadRequest,
    ) -> Result<Option<(Self, Layout)>, ReadFailure> {
        let (stream, pending, movie) = (Some(stream), Vec::new(), Vec::new());
        let mut lines = Self {
            stream,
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

    pub(super) fn next(&mut self, mut text: Vec<u8>) -> Result<Option<TextChunk>, ReadFailure> {
        text.clear();
        text.append(&mut self.pending);
        let whole = loop {
            self.read_more(&mut text)?;
            let lines = if self.stream.is_some() { whole_lines(&text) } else { &text };
            let is_final = self.stream.is_none() || text.len() > LONGEST_RECORD;
            let whole = match &mut self.syntax {
                Syntax::Delimited(syntax) => syntax.whole_records(lines, is_final),
                _ => lines.len(),
            };
            if whole > 0 || self.stream.is_none() {
                break whole;
            }
            self.check_length(&text)?;
        };
        self.pending.extend(text.drain(whole..));
        let quote = match &self.syntax {
            Syntax::Delimited(syntax) => syntax.dialect.quote,
            _ => Quote::None,
        };
        let chunk = TextChunk { first_line: self.line, movie: self.movie.clone(), quote, text };
        self.line += lines_in(&chunk.text);
        if let Some(movie) =
            (self.syntax == Syntax::Netflix).then(|| netflix::last_movie(&chunk.text)).flatten()
        {
            self.movie = movie.into();
        }
        Ok((!chunk.text.is_empty()).then_some(chunk))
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

    /// Appends up to [`CHUNK_BYTES`] from the stream to `text`.
    fn read_more(&mut self, text: &mut Vec<u8>) -> Result<(), ReadFailure> {
        let (Some(stream), start) = (&mut self.stream, text.len()) else { return Ok(()) };
        text.reserve(CHUNK_BYTES);
        if stream.take(CHUNK_BYTES as u64).read_to_end(text).map_err(ReadFailure::Io)? < CHUNK_BYTES
        {
            self.stream = None;
        }
        self.mend_line_ends(&mut text[start..]);
        Ok(())
    }

    fn mend_line_ends(&self, text: &mut [u8]) {
        if self.has_bare_returns {
            text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }
}
