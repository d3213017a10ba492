//! Rows of an input or a store, written to other files: as they were given, or converted.

mod as_given;
mod cell;
mod convert;
mod excerpt;
mod format;
mod parquet;
mod parquet_copy;
mod partitions;
mod sink;
mod source;
mod tally;
mod writer;

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Progress, Result, Stage, Timestamp, quoted};

use self::as_given::AsGiven;
pub(crate) use self::cell::push_fixed;
pub use self::cell::push_text;
use self::excerpt::Excerpt;
pub(crate) use self::format::extension_for_syntax;
pub use self::format::{Format, extension_for_copy};
pub use self::parquet::ParquetFile;
pub use self::sink::Sink;
use self::source::Source;
pub use self::tally::{Fingerprint, Tally};
use self::writer::Writer;
pub use self::writer::{Export, Exported};
use crate::decode::{Decoded, Decoder};
use crate::table::{Chunk, TableReader, map_in_order};
use crate::{Input, Options, Row, stored};

/// The number of a store's rows that are written at a time.
const STORE_ROWS: usize = 1 << 15;

/// Reads the input again, and writes each row to the first export if `keeps` says so, and else to
/// the second. Either may be left out. Bad rows, and rows that a condition leaves out, are kept
/// without asking.
pub fn split(
    input: &Input,
    options: &Options,
    exports: Vec<Export>,
    monitor: &Monitor,
    keeps: impl Fn(Row) -> bool + Sync,
) -> Result<(Vec<Exported>, Tally)> {
    let writers = Vec::from_iter(exports.into_iter().map(|export| Writer::new(export, input)));
    let wants_others = writers.iter().any(|writer| matches!(writer, Writer::Converted(_)));
    let has_several_files = input.members.len() > 1;
    let mut splitter =
        Splitter { writers, keeps, has_several_files, records: 0, tally: Tally::default() };
    match input.store()? {
        Some(path) => splitter.split_store(path, options, monitor)?,
        None => {
            monitor.tell(Progress::Begin(Stage::Pruning, input.bytes()));
            for member in &input.members {
                Decoder::open(member, options, wants_others, monitor, |table, decoder| {
                    splitter.split_file(table, decoder, monitor)
                })?;
            }
        }
    }
    let Splitter { writers, records, tally, .. } = splitter;
    let exported: Result<_> =
        writers.into_iter().map(|writer| writer.finish(input, records, monitor)).collect();
    monitor.tell(Progress::End);
    Ok((exported?, tally))
}

struct Splitter<F> {
    /// The writer of the kept records, and then that of the dropped ones.
    writers: Vec<Writer>,
    keeps: F,
    has_several_files: bool,
    /// The number of records that the writers have taken one by one.
    records: usize,
    tally: Tally,
}

impl<F: Fn(Row) -> bool + Sync> Splitter<F> {
    fn split_file(
        &mut self,
        table: TableReader,
        decoder: &Decoder,
        monitor: &Monitor,
    ) -> Result<()> {
        self.writers.iter_mut().try_for_each(|writer| writer.start_file(decoder))?;
        let copiers = self.writers.iter_mut().map(|writer| writer.for_excerpts(decoder));
        if let Some(mut copiers) = copiers.collect::<Option<Vec<&mut AsGiven>>>() {
            let compressions = Vec::from_iter(copiers.iter().map(|copier| copier.text.compression));
            let divide = |chunk: &Chunk| {
                Excerpt::divide(chunk, decoder, &compressions, self.has_several_files, &self.keeps)
            };
            return map_in_order(table, monitor, divide, |(excerpts, tally)| {
                self.tally += tally;
                let mut pairs = copiers.iter_mut().zip(&excerpts);
                pairs.try_for_each(|(copier, excerpt)| copier.write_excerpt(decoder, excerpt))
            });
        }
        table.each_chunk(monitor, |chunk| {
            decoder.rows(
                chunk,
                #[inline(always)]
                |decoded, record| self.push(decoded, Some(Source { decoder, chunk, record })),
            )?;
            self.writers.iter_mut().try_for_each(Writer::flush)
        })
    }

    fn split_store(&mut self, path: &Path, options: &Options, monitor: &Monitor) -> Result<()> {
        let store = Store::open(path)?;
        let (matches, rows) = (stored::matcher(&store, path, options)?, store.summary().rows());
        monitor.tell(Progress::Begin(Stage::Pruning, Some(rows)));
        self.writers.iter_mut().for_each(|writer| writer.start_store(&store));
        stored::each_row(&store, monitor, |row| {
            self.push(
                if matches(row)? { Decoded::Row(row) } else { Decoded::Excluded(Some(row)) },
                None,
            )?;
            if self.records.is_multiple_of(STORE_ROWS) {
                monitor.tell(Progress::Advance(STORE_ROWS as u64));
                self.writers.iter_mut().try_for_each(Writer::flush)?;
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn push(&mut self, decoded: Decoded, source: Option<Source>) -> Result<()> {
        let is_kept = self.tally.judge(decoded, &self.keeps);
        let row = match decoded {
            Decoded::Row(row) => Some(row),
            Decoded::Excluded(row) => row,
            Decoded::Bad => None,
        };
        self.records += 1;
        let Some(writer) = self.writers.get_mut(usize::from(!is_kept)) else { return Ok(()) };
        writer.push(self.records - 1, row, source)
    }
}

/// Like [`split`], but returns whether each record is kept, and writes nothing. The input must not
/// be a store.
pub fn mask(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
    keeps: impl Fn(Row) -> bool + Sync,
) -> Result<Vec<bool>> {
    let mut mask = Vec::new();
    monitor.tell(Progress::Begin(Stage::Pruning, input.bytes()));
    for member in &input.members {
        Decoder::open(member, options, false, monitor, |table, decoder| {
            let judge = |chunk: &Chunk| {
                let mut part = Vec::new();
                let Ok(()) = decoder.rows::<Infallible>(chunk, |decoded, _| {
                    part.push(if let Decoded::Row(row) = decoded { keeps(row) } else { true });
                    Ok(())
                });
                part
            };
            map_in_order(table, monitor, judge, |part| {
                mask.extend(part);
                Ok(())
            })
        })?;
    }
    monitor.tell(Progress::End);
    Ok(mask)
}

/// An error that states `problem`, and names the first row that has this `time`.
pub fn blame_row(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
    time: Timestamp,
    problem: &str,
) -> Error {
    let described =
        |row: Row| format!("user {}, item {}: {problem}", quoted(row.user), quoted(row.item));
    let find = || match input.store()? {
        Some(path) => stored::each_row(&Store::open(path)?, monitor, |row| {
            if row.time == time { Err(Error::data(path)(described(row))) } else { Ok(()) }
        }),
        None => each_record(input, options, monitor, |decoded, source| match decoded {
            Decoded::Row(row) if row.time == time => Err(source.fault(None, &described(row))),
            _ => Ok(()),
        }),
    };
    let name = || input.members.first().map_or_else(PathBuf::new, |member| member.name.clone());
    find().err().unwrap_or_else(|| Error::data(&name())(problem.into()))
}

fn each_record(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
    mut visit: impl FnMut(Decoded, Source) -> Result<()>,
) -> Result<()> {
    for member in &input.members {
        Decoder::open(member, options, false, monitor, |table, decoder| {
            table.each_chunk(monitor, |chunk| {
                decoder.rows(chunk, |decoded, record| {
                    visit(decoded, Source { decoder, chunk, record })
                })
            })
        })?;
    }
    Ok(())
}
