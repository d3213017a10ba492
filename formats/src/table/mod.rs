//! A file of any format as chunks of records. Chunks come in order, and can be parsed on any thread.

mod batches;
mod delimited;
mod header;
mod json;
mod lines;
mod netflix;
mod parquet;
mod parquet_sizes;
mod records;
mod scan;
mod values;

use arrow_array::RecordBatch;
use raisweep_common::{Error, Progress, Result};

pub use self::batches::ArrowChunk;
use self::batches::Batches;
use self::delimited::Delimited;
use self::json::JsonLines;
use self::lines::{Lines, TextChunk};
pub use self::parquet::guarded;
use self::records::Field;
use crate::ColumnChoice;
use crate::input::{Contents, Member};
use crate::schema::{Columns, SLOTS, Schema};

/// How a file's records are written.
#[derive(Debug, Clone, PartialEq)]
pub enum Syntax {
    Delimited(Delimited),
    JsonLines(JsonLines),
    Netflix,
    /// Or a frame, whose rows are written out as if they came from Parquet.
    Parquet,
}

/// What is known of a file from its start.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    pub schema: Schema,
    pub syntax: Syntax,
    /// How messages point at each role's column, if the file has it.
    pub labels: [Option<String>; SLOTS],
    /// The format and the columns, in words.
    pub description: String,
    /// The names of the other columns, where all records have the same.
    pub others: Vec<String>,
    /// The text above the first record.
    pub header: Vec<u8>,
    /// Whether the times have a type of their own, and so come in milliseconds.
    pub has_typed_times: bool,
}

impl Layout {
    fn new(
        schema: Schema,
        syntax: Syntax,
        labels: [Option<String>; SLOTS],
        description: String,
    ) -> Self {
        Self {
            schema,
            syntax,
            labels,
            description,
            others: Vec::new(),
            header: Vec::new(),
            has_typed_times: false,
        }
    }
}

/// `user=A, item=B, rating=C, time=D`
fn describe_columns(schema: Schema, columns: Columns, names: &[impl AsRef<[u8]>]) -> String {
    let one = |(role, column): (_, Option<usize>)| {
        Some(format!("{role}={}", String::from_utf8_lossy(names[column?].as_ref()).escape_debug()))
    };
    Vec::from_iter(schema.roles().iter().zip(columns).filter_map(one)).join(", ")
}

/// One record of a file.
pub struct Record<'a> {
    /// Each role's text, empty where the file lacks it; or else what is wrong, and in which column.
    pub cells: Result<[&'a [u8]; SLOTS], Malformed>,
    /// Its text as it stands, with its line end. Empty in Parquet.
    pub raw: &'a [u8],
    /// Its place in the chunk: a byte, or a row.
    pub at: usize,
    /// All its fields, in delimited text.
    fields: &'a [Field<'a>],
}

impl Record<'_> {
    /// A batch's row whose values needn't become text.
    #[inline]
    pub fn without_cells(at: usize) -> Self {
        Self { cells: Ok([&[]; SLOTS]), raw: &[], at, fields: &[] }
    }
}

/// A record whose cells can't be told.
pub struct Malformed {
    pub column: Option<String>,
    pub problem: String,
}

/// Some whole records.
pub enum Chunk {
    Text(TextChunk),
    Arrow(ArrowChunk),
}

impl Chunk {
    /// Visits each record, until `visit` fails.
    #[inline]
    pub fn records<E>(
        &self,
        layout: &Layout,
        visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        match (self, &layout.syntax) {
            (Self::Text(chunk), Syntax::Delimited(syntax)) => syntax.records(&chunk.text, visit),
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

    /// Visits the cells of a record's [other columns](Layout::others).
    pub fn others(&self, layout: &Layout, record: &Record, mut visit: impl FnMut(&[u8])) {
        match (self, &layout.syntax) {
            (Self::Arrow(chunk), _) => {
                chunk.others().iter().for_each(|cells| visit(cells.get(record.at as u32)))
            }
            (_, Syntax::Delimited(syntax)) => {
                syntax.others().for_each(|at| visit(&record.fields[at].unescaped()))
            }
            _ => {}
        }
    }

    pub fn batch(&self) -> Option<&RecordBatch> {
        if let Self::Arrow(chunk) = self { Some(&chunk.batch) } else { None }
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
    fn of(self, member: &Member) -> Error {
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
        columns: &ColumnChoice,
        wants_others: bool,
    ) -> Result<Option<(Self, Layout)>> {
        let opened = match contents {
            Contents::Text(text) => Lines::open(text, columns)
                .map(|opened| opened.map(|(lines, layout)| (Source::Text(lines), layout))),
            Contents::Parquet(file) => parquet::open(file, columns, wants_others)
                .map(|(batches, layout)| Some((Source::Arrow(batches), layout))),
            Contents::Frame(frame, monitor) => {
                let found = batches::layout("Arrow", frame.schema.fields(), columns, wants_others);
                let count =
                    |batch: &RecordBatch| monitor.tell(Progress::Advance(batch.num_rows() as u64));
                let chunks = frame.chunks().inspect(count).map(Ok);
                found.map(|(layout, columns)| {
                    Some((Source::Arrow(Batches::new(chunks, layout.schema, columns)), layout))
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
            (_, Source::Arrow(batches), _) => batches.next().map(|chunk| chunk.map(Chunk::Arrow)),
        };
        next.map_err(|trouble| trouble.of(self.member))
    }

    /// The next chunk, which stays the next.
    pub fn peek(&mut self) -> Result<Option<&Chunk>> {
        self.ahead = self.next(None)?;
        Ok(self.ahead.as_ref())
    }
}
