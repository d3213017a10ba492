//! Reads an input's files, in parallel, into a store.

use std::ops::Range;

use raisweep_common::store::{Store, Summary};
use raisweep_common::{Error, Monitor, Progress, Result, Stage, Timestamp};
use rayon::prelude::*;

use crate::assemble::{Batch, Collected, Collector};
use crate::decode::{Decoded, Decoder};
use crate::reading::Reading;
use crate::table::{Chunk, Record, SharedTable};
use crate::{Input, Options, stored, threads};

/// The most bad rows that are described to the user.
const SHOWN: usize = 5;

/// The records that one thread skipped or left out. Each error comes with its line's number.
#[derive(Default)]
struct PassedOver {
    excluded: u64,
    bad_rows: u64,
    bad_lines: u64,
    first_bad: Vec<(u64, Error)>,
    /// A bad row that ends the reading.
    fatal: Option<(u64, Error)>,
}

impl PassedOver {
    /// Counts a bad record. Fails if the record ends the reading.
    #[cold]
    fn add_bad(&mut self, reader: &SharedReader, chunk: &Chunk, record: &Record) -> Result<(), ()> {
        let (line, fault) = (|| chunk.locate(record.at).1, || reader.decoder.fault(chunk, record));
        if record.is_fatal() || !reader.skips {
            self.fatal =
                Some((line(), if record.is_fatal() { fault() } else { with_remedy(fault()) }));
            return Err(());
        }
        self.bad_rows += 1;
        self.bad_lines += record.lines();
        if self.first_bad.len() < SHOWN {
            self.first_bad.push((line(), fault()));
        }
        Ok(())
    }
}

/// Adds the records that all threads left out of one file to the `reading`.
fn count_passed_over(reading: &mut Reading, passed: Vec<PassedOver>) {
    for passed in &passed {
        reading.excluded += passed.excluded;
        reading.skipped_rows += passed.bad_rows;
        reading.skipped_lines += passed.bad_lines;
    }
    let room = SHOWN - reading.first_skipped.len();
    let first = in_order(passed.into_iter().flat_map(|passed| passed.first_bad));
    reading.first_skipped.extend(first.take(room).map(|error| error.to_string()));
}

fn in_order(errors: impl Iterator<Item = (u64, Error)>) -> impl Iterator<Item = Error> {
    let mut all = Vec::from_iter(errors);
    all.sort_by_key(|&(line, _)| line);
    all.into_iter().map(|(_, error)| error)
}

/// Opens a store, or reads the files as one dataset. Only users, items, ratings and times are held
/// in memory.
pub fn read(input: &Input, options: &Options, monitor: &Monitor) -> Result<(Store, Reading)> {
    let (store, reading, problem) = read_with_usable_ratings(input, options, monitor)?;
    problem.map_or(Ok((store, reading)), |problem| Err(input.members[0].fault(problem)))
}

/// Like [`read`], for a command that can do without the ratings. If a store can't hold their scale,
/// the store is a log, and the reason comes last.
pub fn read_with_usable_ratings(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
) -> Result<(Store, Reading, Option<String>)> {
    if let Some(path) = input.store()? {
        return stored::open(path, options, monitor).map(|(store, reading)| (store, reading, None));
    }
    let (rows, reading) = collect(input, options, monitor)?;
    let (store, problem) = rows.into_store_or_log(monitor)?;
    check_not_all_in_1970(input, options, store.summary()).map(|()| (store, reading, problem))
}

/// Like [`read`], for a command that has no use for the ratings' values, and so takes ratings on any
/// scale. The store may lack them. The summary is that of the rows with their ratings.
pub fn read_as_log(
    input: &Input,
    options: &Options,
    monitor: &Monitor,
) -> Result<(Store, Summary, Reading)> {
    if let Some(path) = input.store()? {
        let (store, reading) = stored::open(path, options, monitor)?;
        let summary = *store.summary();
        return Ok((store, summary, reading));
    }
    let (rows, reading) = collect(input, options, monitor)?;
    let (store, summary) = rows.into_log(monitor)?;
    check_not_all_in_1970(input, options, &summary).map(|()| (store, summary, reading))
}

fn collect(input: &Input, options: &Options, monitor: &Monitor) -> Result<(Collected, Reading)> {
    let first =
        input.members.first().ok_or_else(|| Error::Request("there is no file to read".into()))?;
    let (collector, mut reading) = (Collector::default(), Reading::new(options));
    // Each thread keeps its buffers from one file to the next, for there may be thousands.
    let mut batches = Vec::new();
    monitor.tell(Progress::Begin(Stage::Reading(&first.name), input.bytes()));
    let mut earlier = None;
    for member in &input.members {
        Decoder::open(member, options, false, monitor, |table, decoder| {
            let is_log = decoder.layout.is_log();
            let (name, was_log) = *earlier.get_or_insert((&member.name, is_log));
            if is_log != was_log {
                let [own, other] = if is_log { ["no column", "one"] } else { ["a column", "none"] };
                return Err(member.fault(format!(
                    "it has {own} of ratings, but {} has {other}, so they can't be one dataset; \
                     give that column one name in all files, or read them all as a log with \
                     --columns rating=none",
                    name.display()
                )));
            }
            let table = SharedTable::new(table, monitor);
            batches.resize_with(batches.len().max(table.threads), || Batch::new(&collector));
            let reader = SharedReader { table, decoder, skips: options.skip_bad_rows };
            let batches = &mut batches[..reader.table.threads];
            let results = threads::run_each(batches, |batch| reader.read_some(batch));
            // Chunks are handed out in order, so the file's first bad row is among those met.
            let (passed, failures): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
            let mut passed: Vec<_> = passed.into_iter().flatten().collect();
            let fatal = in_order(passed.iter_mut().filter_map(|passed| passed.fatal.take())).next();
            fatal.map_or(Ok(()), Err)?;
            failures.into_iter().try_for_each(|failure| failure.map(drop))?;
            reading.add_file(decoder);
            count_passed_over(&mut reading, passed);
            Ok(())
        })?;
    }
    monitor.tell(Progress::End);
    batches.into_par_iter().for_each(Batch::finish);
    let rows = collector.finish(&first.name)?.ok_or_else(|| first.fault(reading.why_empty()))?;
    Ok((rows, reading))
}

fn check_not_all_in_1970(input: &Input, options: &Options, summary: &Summary) -> Result<()> {
    match mistaken_unit(summary.oldest, summary.newest).filter(|_| options.time.is_none()) {
        Some(problem) => Err(input.members[0].fault(problem)),
        None => Ok(()),
    }
}

/// Describes the mistake, if times from `oldest` to `newest` look like Unix times that were made
/// into dates in too small a unit, as pandas' `to_datetime` does with seconds by default.
pub(crate) fn mistaken_unit(oldest: Timestamp, newest: Timestamp) -> Option<String> {
    /// From 1973 to 2100.
    const LIKELY: Range<i64> = Timestamp::LIMIT / 1_000..4_102_444_800_000;
    let mistakes = [
        (1_000, "seconds taken for milliseconds, or milliseconds for microseconds"),
        (1_000_000, "milliseconds taken for nanoseconds, or seconds for microseconds"),
        (1_000_000_000, "seconds taken for nanoseconds"),
    ];
    let fits = |factor| {
        [oldest, newest].iter().all(|time| LIKELY.contains(&time.0.saturating_mul(factor)))
    };
    let (factor, mistake) = mistakes.into_iter().find(|&(factor, _)| fits(factor))?;
    let meant = Timestamp(newest.0 * factor).to_string();
    Some(format!(
        "all times lie in the first weeks of 1970, up to {newest}. They are likely Unix {mistake}, \
         and so end in {}. Convert them again with the right unit, as in pandas' \
         to_datetime(column, unit=\"s\"), or keep them as numbers. If they are right, give \
         --time-format",
        &meant[..4]
    ))
}

pub(crate) fn with_remedy(error: Error) -> Error {
    match error {
        Error::Data { path, problem } => {
            Error::Data { path, problem: problem + ". Mend the row, or add --skip-bad-rows" }
        }
        other => other,
    }
}

struct SharedReader<'a, 't> {
    table: SharedTable<'t>,
    decoder: &'a Decoder<'a>,
    skips: bool,
}

impl SharedReader<'_, '_> {
    fn read_some(&self, batch: &mut Batch) -> Result<PassedOver> {
        let (mut passed, mut done) = (PassedOver::default(), None);
        while let Some((_, chunk)) = self.table.next(done)? {
            let whole = self.decoder.rows(
                &chunk,
                #[inline(always)]
                |decoded, record| {
                    match decoded {
                        Decoded::Row(row) => batch.push(row),
                        Decoded::Excluded(_) => passed.excluded += 1,
                        Decoded::Bad => return passed.add_bad(self, &chunk, record),
                    }
                    Ok(())
                },
            );
            whole.unwrap_or_else(|()| self.table.close());
            batch.end_stretch();
            done = Some(chunk);
        }
        Ok(passed)
    }
}
