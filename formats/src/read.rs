//! Reads an input's files, in parallel, into a store.

use std::fmt;
use std::sync::Mutex;

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Progress, Result, Stage};
use rayon::prelude::*;

use crate::assemble::{Batch, Collector};
use crate::decode::Decoder;
use crate::table::{Chunk, Record, Table};
use crate::{Input, Options};

/// So many bad rows are described.
const SHOWN: usize = 5;

/// How an input was read.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// For each layout met: the first file that has it, how many do, and the layout in words.
    layouts: Vec<(String, usize, String)>,
    /// The number of bad rows that were skipped.
    pub skipped: u64,
    /// What is wrong with the first few.
    pub first_skipped: Vec<String>,
}

impl Reading {
    /// For a file that is a store.
    pub fn of_store(name: &str) -> Self {
        Self { layouts: vec![(name.into(), 1, "a column store".into())], ..Self::default() }
    }

    fn add(&mut self, decoder: &Decoder, bad: Vec<Bad>) {
        let layout = format!("{}, times in {}", decoder.layout.description, decoder.time);
        match self.layouts.iter_mut().find(|known| known.2 == layout) {
            Some(known) => known.1 += 1,
            None => self.layouts.push((decoder.member.name.display().to_string(), 1, layout)),
        }
        self.skipped += bad.iter().map(|bad| bad.count).sum::<u64>();
        let room = SHOWN - self.first_skipped.len();
        self.first_skipped.extend(first_of(bad).take(room).map(|error| error.to_string()));
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (file, count, layout)) in self.layouts.iter().enumerate() {
            let more = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            write!(f, "{}{file}{more}, {layout}", if at > 0 { "; " } else { "" })?;
        }
        Ok(())
    }
}

/// The bad rows that one thread met: how many, and the first few with their lines.
#[derive(Default)]
struct Bad {
    count: u64,
    first: Vec<(u64, Error)>,
}

impl Bad {
    #[cold]
    fn add(&mut self, decoder: &Decoder, chunk: &Chunk, record: &Record) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push((chunk.locate(record.at).1, decoder.fault(chunk, record)));
        }
    }
}

fn first_of(bad: Vec<Bad>) -> impl Iterator<Item = Error> {
    let mut all: Vec<_> = bad.into_iter().flat_map(|bad| bad.first).collect();
    all.sort_by_key(|&(line, _)| line);
    all.into_iter().map(|(_, error)| error)
}

/// Reads the files as one dataset. It holds only their ratings in memory, whatever else they have.
pub fn read(input: &Input, options: &Options, monitor: &Monitor) -> Result<(Store, Reading)> {
    let first =
        input.members.first().ok_or_else(|| Error::Request("there is no file to read".into()))?;
    let (collector, mut reading) = (Collector::default(), Reading::default());
    // Each thread keeps its buffers from one file to the next, for there may be thousands.
    let batches: Vec<_> =
        (0..rayon::current_num_threads()).map(|_| Mutex::new(Batch::new(&collector))).collect();
    monitor.tell(Progress::Begin(Stage::Reading(&first.name), input.bytes()));
    for member in &input.members {
        Decoder::open(member, options, false, monitor, |table, decoder| {
            let reader = Reader {
                table: Some(table).into(),
                decoder,
                skips: options.skip_bad_rows,
                monitor,
            };
            let bad = rayon::broadcast(|thread| {
                let result = reader
                    .read_some(&mut batches[thread.index()].lock().expect("no reader panics"));
                result.inspect_err(|_| reader.abandon())
            });
            // Chunks are handed out in order, so the file's first bad row is among those met.
            let (bad, failures): (Vec<_>, Vec<_>) = bad.into_iter().partition(Result::is_ok);
            let bad: Vec<_> = bad.into_iter().flatten().collect();
            if !options.skip_bad_rows && bad.iter().any(|bad| bad.count > 0) {
                return Err(with_remedy(first_of(bad).next().expect("there is a bad row")));
            }
            failures.into_iter().try_for_each(|failure| failure.map(drop))?;
            reading.add(decoder, bad);
            Ok(())
        })?;
    }
    monitor.tell(Progress::End);
    batches
        .into_par_iter()
        .for_each(|batch| batch.into_inner().expect("no reader panics").finish());

    match (collector.finish(&first.name, monitor)?, &reading.first_skipped[..]) {
        (Some(store), _) => Ok((store, reading)),
        (None, [example, ..]) => {
            Err(first.fault(format!("every row is bad; the first is {example}")))
        }
        (None, []) if reading.layouts.is_empty() => Err(first.fault("the file is empty")),
        (None, []) => Err(first.fault("the file has columns, but no ratings")),
    }
}

pub(crate) fn with_remedy(error: Error) -> Error {
    match error {
        Error::Data { path, problem } => {
            Error::Data { path, problem: problem + ". Mend the row, or add --skip-bad-rows" }
        }
        other => other,
    }
}

struct Reader<'a, 't> {
    /// `None` once no more is to be read.
    table: Mutex<Option<Table<'t>>>,
    decoder: &'a Decoder<'a>,
    skips: bool,
    monitor: &'a Monitor,
}

impl Reader<'_, '_> {
    fn next(&self, done: Option<Chunk>) -> Result<Option<Chunk>> {
        self.monitor.check()?;
        self.table
            .lock()
            .expect("no reader panics")
            .as_mut()
            .map_or(Ok(None), |table| table.next(done))
    }

    fn abandon(&self) {
        *self.table.lock().expect("no reader panics") = None;
    }

    fn read_some(&self, batch: &mut Batch) -> Result<Bad> {
        let (decoder, mut bad, mut done) = (self.decoder, Bad::default(), None);
        while let Some(chunk) = self.next(done)? {
            let whole = decoder.rows(
                &chunk,
                #[inline(always)]
                |row, record| {
                    let Some(row) = row else {
                        bad.add(decoder, &chunk, record);
                        return if self.skips { Ok(()) } else { Err(()) };
                    };
                    batch.push(row);
                    Ok(())
                },
            );
            whole.unwrap_or_else(|()| self.abandon());
            done = Some(chunk);
        }
        Ok(bad)
    }
}
