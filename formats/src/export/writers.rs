//! The ways to write rows. Each gathers a chunk's rows, and writes them when it is flushed.

use std::sync::Arc;

use arrow_array::builder::{
    ArrayBuilder, Float64Builder, StringBuilder, TimestampMillisecondBuilder,
};
use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use raisweep_common::{Error, Result, WholeFile};

use super::cell::push_fixed;
use super::{Exported, ParquetFile, push_text};
use crate::table::{Chunk, Layout, Record, Syntax};
use crate::{Compression, Row};

/// The first columns of a converted file. The input's other columns follow, as text.
const COLUMNS: [&str; 4] = ["user", "item", "rating", "timestamp"];

/// Where a row came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub chunk: &'a Chunk,
    pub layout: &'a Layout,
    pub record: &'a Record<'a>,
}

pub struct TextFile {
    file: Option<WholeFile>,
    compression: Option<Compression>,
    pending: Vec<u8>,
    bytes: u64,
}

impl TextFile {
    pub fn new(file: Option<WholeFile>, compression: Option<Compression>) -> Self {
        Self { file, compression, pending: Vec::new(), bytes: 0 }
    }

    fn flush(&mut self) -> Result<()> {
        // An empty stream is only worth writing as the whole file.
        let packed = self
            .compression
            .filter(|_| !self.pending.is_empty() || self.bytes == 0)
            .map(|way| way.pack(&self.pending));
        let bytes = packed.as_ref().unwrap_or(&self.pending);
        self.bytes += bytes.len() as u64;
        self.file.as_mut().map_or(Ok(()), |file| file.append(bytes))?;
        self.pending.clear();
        Ok(())
    }
}

pub enum Writer {
    AsGiven { text: TextFile, is_mid_line: bool, movie: Vec<u8> },
    Csv { text: TextFile, separator: u8, marked: u64 },
    SameParquet { file: Box<ParquetFile>, chosen: Vec<bool> },
    NewParquet { file: Box<ParquetFile>, rows: Box<TypedRows> },
}

impl Writer {
    pub fn as_given(mut text: TextFile, header: &[u8]) -> Self {
        text.pending.extend(header);
        Self::AsGiven {
            text,
            is_mid_line: header.last().is_some_and(|&byte| byte != b'\n'),
            movie: Vec::new(),
        }
    }

    pub fn csv(mut text: TextFile, separator: u8, others: &[String]) -> Self {
        for name in column_names(others) {
            push_text(&mut text.pending, name.as_bytes());
            text.pending.push(separator);
        }
        text.pending.pop();
        text.pending.push(b'\n');
        Self::Csv { text, separator, marked: 0 }
    }

    pub fn same_parquet(file: Option<WholeFile>) -> Self {
        Self::SameParquet { file: ParquetFile::new(file).into(), chosen: Vec::new() }
    }

    pub fn new_parquet(file: Option<WholeFile>, others: &[String]) -> Self {
        let rows = TypedRows {
            names: column_names(others),
            ids: Default::default(),
            ratings: Float64Builder::new(),
            times: TimestampMillisecondBuilder::new().with_timezone("UTC"),
            others: others.iter().map(|_| StringBuilder::new()).collect(),
        };
        Self::NewParquet { file: ParquetFile::new(file).into(), rows: rows.into() }
    }

    /// A store's rows have no source, and are always converted.
    #[inline(always)]
    pub fn push(&mut self, row: Row, source: Option<Source>) -> Result<()> {
        let others = |visit: &mut dyn FnMut(&[u8])| {
            source.iter().for_each(|from| from.chunk.others(from.layout, from.record, &mut *visit))
        };
        match (self, source) {
            (
                Self::AsGiven { text: TextFile { pending, .. }, is_mid_line, movie },
                Some(Source { layout, record, .. }),
            ) => {
                if *is_mid_line {
                    pending.push(b'\n');
                }
                if matches!(layout.syntax, Syntax::Netflix) && row.item != movie {
                    *movie = row.item.into();
                    pending.extend(
                        [
                            row.item,
                            b":",
                            if record.raw.ends_with(b"\r\n") { b"\r\n" } else { b"\n" },
                        ]
                        .concat(),
                    );
                }
                pending.extend_from_slice(record.raw);
                *is_mid_line = !record.raw.ends_with(b"\n");
            }
            (Self::SameParquet { chosen, .. }, Some(Source { record, .. })) => {
                chosen.resize(record.at, false);
                chosen.push(true);
            }
            (Self::Csv { text: TextFile { pending, .. }, separator, marked }, _) => {
                for id in [row.user, row.item] {
                    *marked += u64::from(push_text(pending, id));
                    pending.push(*separator);
                }
                push_fixed::<6>(pending, row.rating.0);
                pending.push(*separator);
                push_fixed::<3>(pending, row.time.0);
                others(&mut |cell| {
                    pending.push(*separator);
                    *marked += u64::from(push_text(pending, cell));
                });
                pending.push(b'\n');
            }
            (Self::NewParquet { rows, .. }, _) => {
                rows.push(row)?;
                let mut columns = rows.others.iter_mut();
                others(&mut |cell| {
                    columns
                        .next()
                        .into_iter()
                        .for_each(|column| column.append_value(String::from_utf8_lossy(cell)))
                });
            }
            (_, None) => unreachable!("a store's rows are converted"),
        }
        Ok(())
    }

    /// `chunk` is the one that the rows came from.
    pub fn flush(&mut self, chunk: Option<&Chunk>) -> Result<()> {
        match self {
            Self::AsGiven { text, .. } | Self::Csv { text, .. } => text.flush(),
            Self::NewParquet { file, rows } => file.write(&rows.take()),
            Self::SameParquet { file, chosen } => {
                let Some(batch) = chunk.and_then(Chunk::batch) else { return Ok(()) };
                chosen.resize(batch.num_rows(), false);
                let rows = filter_record_batch(batch, &BooleanArray::from(std::mem::take(chosen)));
                file.write(&rows.map_err(|error| {
                    Error::Request(format!("the rows can't stay Parquet ({error}); write .csv"))
                })?)
            }
        }
    }

    pub fn finish(mut self) -> Result<Exported> {
        self.flush(None)?;
        let ((file, bytes), marked) = match self {
            Self::AsGiven { text, .. } => ((text.file, text.bytes), 0),
            Self::Csv { text, marked, .. } => ((text.file, text.bytes), marked),
            Self::SameParquet { file, .. } | Self::NewParquet { file, .. } => (file.finish()?, 0),
        };
        Ok(Exported { file, bytes, marked })
    }
}

/// An other column that has the name of an earlier one gets a suffix.
fn column_names(others: &[String]) -> Vec<String> {
    let mut names = Vec::from(COLUMNS.map(String::from));
    for (other, place) in others.iter().zip(COLUMNS.len() + 1..) {
        let is_taken = names.iter().any(|name| name.eq_ignore_ascii_case(other));
        names.push(if is_taken { format!("{other}_{place}") } else { other.clone() });
    }
    names
}

pub struct TypedRows {
    names: Vec<String>,
    ids: [StringBuilder; 2],
    ratings: Float64Builder,
    times: TimestampMillisecondBuilder,
    others: Vec<StringBuilder>,
}

impl TypedRows {
    fn push(&mut self, row: Row) -> Result<()> {
        for (column, id) in self.ids.iter_mut().zip([row.user, row.item]) {
            column.append_value(ParquetFile::text(id)?);
        }
        self.ratings.append_value(row.rating.value());
        self.times.append_value(row.time.0);
        Ok(())
    }

    fn take(&mut self) -> RecordBatch {
        let [users, items] = self.ids.each_mut().map(ArrayBuilder::finish);
        let first: [ArrayRef; 4] =
            [users, items, Arc::new(self.ratings.finish()), Arc::new(self.times.finish())];
        let columns = first.into_iter().chain(self.others.iter_mut().map(ArrayBuilder::finish));
        RecordBatch::try_from_iter(self.names.iter().zip(columns))
            .expect("every row fills every column")
    }
}
