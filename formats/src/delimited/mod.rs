//! Delimited text, read as a stream of chunks that are parsed in parallel.

mod chunks;
mod layout;
mod records;
mod rows;

use std::fs::File;
use std::path::Path;
use std::sync::Mutex;

pub use layout::Layout;
use raisweep_common::{Error, Monitor, Progress, Result, Stage};

use self::chunks::{Chunk, Chunks};
use self::rows::Extremes;
use crate::assemble::{Batch, Collector};

/// What is wrong with a file, and on which line, counted from 1.
#[derive(Debug)]
struct Fault {
    line: u64,
    error: Error,
}

impl Fault {
    /// `problem` goes on from the line's number, so it starts with a comma or a colon.
    fn on_line(path: &Path, line: u64, problem: &str) -> Self {
        Self { line, error: data_error(path, format!("line {line}{problem}")) }
    }
}

fn data_error(path: &Path, problem: impl Into<String>) -> Error {
    Error::Data { path: path.into(), problem: problem.into() }
}

/// Adds a file's rows to the collector.
pub fn read(path: &Path, collector: &Collector, monitor: &Monitor) -> Result<Layout> {
    let file = File::open(path).map_err(Error::io("read", path))?;
    let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
    monitor.tell(Progress::Begin(Stage::Reading(path), size));
    let (chunks, layout) = Chunks::open(file, path)?;
    collector.expect(size.map_or(0, |size| chunks.estimate_rows(size)));
    let chunks = Mutex::new(chunks);
    let chunks = || chunks.lock().expect("no reader panics");

    let read_some = || -> Result<Extremes, Fault> {
        let (mut chunk, mut batch, mut times) =
            (Chunk::default(), Batch::default(), Extremes::NONE);
        while chunks().next(&mut chunk)? {
            monitor.check().map_err(|error| Fault { line: 0, error })?;
            rows::parse(&chunk, &layout, path, &mut batch, &mut times)?;
            collector.add(&mut batch);
            monitor.tell(Progress::Advance(chunk.text().len() as u64));
        }
        Ok(times)
    };
    let results = rayon::broadcast(|_| read_some().inspect_err(|_| chunks().abandon()));

    // Chunks are handed out in order, so the first fault of the file is among those found.
    let times = results.iter().flatten().fold(Extremes::NONE, |all, some| all.and(*some));
    if let Some(first) = results.into_iter().filter_map(Result::err).min_by_key(|fault| fault.line)
    {
        return Err(first.error);
    }
    times.check().map_err(|problem| data_error(path, problem))?;
    monitor.tell(Progress::End);
    Ok(layout)
}
