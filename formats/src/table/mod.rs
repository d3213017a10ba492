//! A file of any format as chunks of records. Chunks come in order, and can be parsed on any thread.

mod batches;
mod delimited;
mod dialect;
mod header;
mod json;
mod layout;
mod lines;
mod netflix;
mod parquet;
mod parquet_sizes;
mod records;
mod scan;
mod stray;
mod values;

use std::borrow::Cow;

use arrow_array::RecordBatch;
use raisweep_common::{Error, Monitor, Progress, Result};

pub use self::batches::ArrowChunk;
use self::batches::Batches;
pub use self::dialect::{Dialect, Quote, Separator};
use self::json::JsonLines;
pub use self::layout::{Layout, Request, Syntax};
use self::lines::{Lines, TextChunk, lines_in};
pub use self::parquet::guarded;
pub use self::parquet_sizes::check_pages;
pub use self::records::{Field, Records};
pub use self::values::is_list_of_text;
use crate::Options;
use crate::input::{Contents, Member};
use crate::schema::SLOTS;

/// One record of a file.
pub struct Record<'a> {
    /// Each role's text, empty where the file lacks it; or else what is wrong, and in which column.
    pub cells: Result<[&'a [u8]; SLOTS], Malformed>,
    /// Its text as it stands, with its line end. Empty in Parquet.
    pub raw: &'a [u8],
    /// Its place in the chunk: a byte, or a row.
    pub at: usize,
    /// All its fields in delimited text, and its movie in the Netflix Prize's layout.
    pub fields: &'a [Field<'a>],
}

impl Record<'_> {
    /// A batch's row whose values needn't become text.
    #[inline]
    pub fn without_cells(at: usize) -> Self {
        Self { cells: Ok([&[]; SLOTS]), raw: &[], at, fields: &[] }
    }

    /// Whether it is [malformed beyond skipping](Malformed::is_fatal).
    pub fn is_fatal(&self) -> bool {
        self.cells.as_ref().is_err_and(|malformed| malformed.is_fatal)
    }

    /// The number of lines that it takes. In Parquet, that is 1.
    pub fn lines(&self) -> u64 {
        1 + lines_in(self.raw.trim_ascii_end())
    }
}

/// A record whose cells can't be told.
pub struct Malformed {
    pub column: Option<String>,
    pub problem: String,
    /// Whether the file could mean two things here, so that skipping the record is no way out.
    pub is_fatal: bool,
}

impl Malformed {
    pub fn new(problem: String) -> Self {
        Self { column: None, problem, is_fatal: false }
    }

    /// For a field of delimited text, counted from 0.
    fn in_field(field: usize, problem: String) -> Self {
        Self { column: Some(format!("column {}", field + 1)), ..Self::new(problem) }
    }
}

/// Some whole records.
pub enum Chunk {
    Text(TextChunk),
    Arrow(Box<ArrowChunk>),
}

impl Chunk {
    /// Visits each record, until `visit` fails.
    #[inline]
    pub fn records<E>(
        &self,
        layout: &Layout,
        visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        if layout.columns.iter().flatten().all(|&column| column < layout.width()) {
            self.own_records(layout, visit)
        } else {
            self.records_with_partitions(layout, &mut { visit })
        }
    }

    /// For a file that has some role's value in its path.
    fn records_with_partitions<E>(
        &self,
        layout: &Layout,
        visit: &mut dyn FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let fixed = layout.columns.map(|column| Some(layout.partition(column?)?.text()));
        self.own_records(layout, |Record { cells, raw, at, fields }| {
            let cells =
                cells.map(|own| std::array::from_fn(|slot| fixed[slot].unwrap_or(own[slot])));
            visit(Record { cells, raw, at, fields })
        })
    }

    #[inline]
    fn own_records<E>(
        &self,
        layout: &Layout,
        visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        match (self, &layout.syntax) {
            (Self::Text(chunk), Syntax::Delimited(syntax)) => {
                syntax.records(&chunk.text, chunk.quote, visit)
            }
            (Self::Text(chunk), Syntax::JsonLines(syntax)) => syntax.records(&chunk.text, visit),
            (Self::Text(chunk), _) => netflix::records(&chunk.text, &chunk.movie, visit),
            (Self::Arrow(chunk), _) => chunk.records(visit),
        }
    }

    /// What a record's place is counted in, and its number in the file, from 1.
    pub fn locate(&self, at: usize) -> (&'static str, u64) {
        match self {
            Self::Text(chunk) => ("line", chunk.line_at(at)),
            Self::Arrow(chunk) => ("row", chunk.first_row + at as u64),
        }
    }

    /// The text in any column of a record that isn't malformed, or why it has none.
    pub fn cell<'a>(
        &'a self,
        layout: &'a Layout,
        record: &Record<'a>,
        column: usize,
    ) -> Result<Cow<'a, [u8]>, String> {
        if let Some(partition) = layout.partition(column) {
            return Ok(partition.text().into());
        }
        let slot = layout.columns.iter().position(|&own| own == Some(column));
        Ok(match (self, &layout.syntax, slot.zip(record.cells.as_ref().ok())) {
            (Self::Arrow(chunk), ..) => chunk.text(column)?.get(record.at as u32).into(),
            (.., Some((slot, cells))) => cells[slot].into(),
            (_, Syntax::JsonLines(_), _) => {
                JsonLines::value(record.raw, &layout.names[column]).into()
            }
            _ => record.fields[column].unescaped(),
        })
    }
}

/// A file being read.
pub struct Table<'a> {
    member: &'a Member,
    source: Source<'a>,
    /// A chunk that was put back.
    ahead: Option<Chunk>,
}

enum Source<'a> {
    Text(Lines<'a>),
    Arrow(Batches<'a>),
}

/// A failure to read, before it is known of which file.
pub enum Trouble {
    Io(std::io::Error),
    Data(String),
}

impl Trouble {
    pub fn of(self, member: &Member) -> Error {
        match self {
            Self::Io(cause) => Error::io("read", &member.name)(cause),
            Self::Data(problem) => member.fault(problem),
        }
    }
}

impl<'a> Table<'a> {
    /// `None` for an empty file. Parquet's other columns are read only if they are `wanted`.
    pub fn open(
        member: &'a Member,
        contents: Contents<'a>,
        options: &Options,
        wants_others: bool,
    ) -> Result<Option<(Self, Layout)>> {
        let request = Request { options, partitions: &member.partitions, wants_others };
        let opened = match contents {
            Contents::Text(text) => Lines::open(text, request)
                .map(|opened| opened.map(|(lines, layout)| (Source::Text(lines), layout))),
            Contents::Parquet(file) => parquet::open(file, request)
                .map(|(batches, layout)| Some((Source::Arrow(batches), layout))),
            Contents::Frame(frame, monitor) => {
                let count =
                    |batch: &RecordBatch| monitor.tell(Progress::Advance(batch.num_rows() as u64));
                let chunks = frame.chunks().inspect(count).map(Ok);
                batches::layout("Arrow", frame.schema.fields(), request).map(|layout| {
                    let all = Vec::from_iter(0..layout.width());
                    Some((Source::Arrow(Batches::new(chunks, &layout, all)), layout))
                })
            }
        };
        let opened = opened.map_err(|trouble| trouble.of(member))?;
        Ok(opened.map(|(source, layout)| (Self { member, source, ahead: None }, layout)))
    }

    /// The next chunk. It may use the memory of one that is `done` with.
    pub fn next(&mut self, done: Option<Chunk>) -> Result<Option<Chunk>> {
        let next = match (self.ahead.take(), &mut self.source, done) {
            (Some(chunk), ..) => Ok(Some(chunk)),
            (_, Source::Text(lines), Some(Chunk::Text(done))) => {
                lines.next(done.text).map(|chunk| chunk.map(Chunk::Text))
            }
            (_, Source::Text(lines), _) => {
                lines.next(Vec::new()).map(|chunk| chunk.map(Chunk::Text))
            }
            (_, Source::Arrow(batches), _) => {
                batches.next().map(|chunk| chunk.map(Box::new).map(Chunk::Arrow))
            }
        };
        next.map_err(|trouble| trouble.of(self.member))
    }

    /// Visits the remaining chunks in order, until `visit` fails.
    pub fn each_chunk(
        mut self,
        monitor: &Monitor,
        mut visit: impl FnMut(&Chunk) -> Result<()>,
    ) -> Result<()> {
        let mut done = None;
        while let Some(chunk) = self.next(done)? {
            monitor.check()?;
            visit(&chunk)?;
            done = Some(chunk);
        }
        Ok(())
    }

    /// The next chunk, which stays the next.
    pub fn peek(&mut self) -> Result<Option<&Chunk>> {
        self.ahead = self.next(None)?;
        Ok(self.ahead.as_ref())
    }
}
