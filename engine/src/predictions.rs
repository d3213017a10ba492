//! The predictions file, made from the checkpoint's outcomes a few blocks at a time.

use std::path::Path;

use raisweep_common::{CaseOutcomes, Error, Monitor, Progress, Result, Stage, WholeFile};
use raisweep_coordinator::{Coordinator, Scheduled};
use raisweep_formats::{Compression, ParquetFile, extension};
use raisweep_report::{PREDICTIONS_HEADER, PredictionRows};
use rayon::prelude::*;

use crate::Data;
use crate::output::starts_with;

/// So many blocks are in memory as rows at once, at most.
const MOST_BLOCKS: usize = 16;

pub(crate) fn check_name(path: &Path) -> Result<()> {
    match Compression::of_name(path) {
        Some(_) => Err(Error::Request(
            "--predictions writes plain .csv, or .parquet, which is compressed".into(),
        )),
        None => Ok(()),
    }
}

/// Whether `path` is an earlier predictions file.
pub(crate) fn is_at(path: &Path) -> bool {
    let names = || PREDICTIONS_HEADER.trim_end().split(',');
    starts_with(path, PREDICTIONS_HEADER.as_bytes())
        || ParquetFile::columns_at(path).is_some_and(|found| found.iter().eq(names()))
}

pub(crate) fn write(
    path: &Path,
    data: &[Data],
    coordinator: &Coordinator,
    monitor: &Monitor,
) -> Result<()> {
    let blocks: usize = tests(coordinator).map(|(_, test)| test.schedule.blocks()).sum();
    monitor.tell(Progress::Begin(Stage::Writing(path), Some(blocks as u64)));
    WholeFile::tidy_beside(path);
    let mut file = WholeFile::create(path)?;
    let blocks = Blocks { data, coordinator, monitor };
    if extension(path) == "parquet" {
        let mut file = ParquetFile::new(Some(file));
        blocks.each(|rows, cases| rows.batch(cases), |batch| file.write(batch))?;
        file.finish()?.0.map(WholeFile::commit).transpose()?;
    } else {
        file.append(PREDICTIONS_HEADER.as_bytes())?;
        blocks.each(|rows, cases| rows.text(cases), |text| file.append(text))?;
        file.commit()?;
    }
    monitor.tell(Progress::End);
    Ok(())
}

/// Each dataset's test, with its place among the trials.
fn tests(coordinator: &Coordinator) -> impl Iterator<Item = (usize, &Scheduled)> {
    coordinator.work().trials.iter().enumerate().filter(|(_, of)| of.trial.inner.is_none())
}

struct Blocks<'a> {
    data: &'a [Data],
    coordinator: &'a Coordinator,
    monitor: &'a Monitor,
}

impl Blocks<'_> {
    /// Renders blocks in parallel, and takes them in order.
    fn each<T: Send>(
        &self,
        render: impl Fn(&PredictionRows, &[CaseOutcomes]) -> Result<T> + Sync,
        mut take: impl FnMut(&T) -> Result<()>,
    ) -> Result<()> {
        let Self { data, coordinator, monitor } = self;
        for ((place, test), data) in tests(coordinator).zip(*data) {
            let rows = PredictionRows::new(&data.name, &test.trial);
            let blocks = Vec::from_iter(0..test.schedule.blocks());
            for blocks in blocks.chunks(rayon::current_num_threads().min(MOST_BLOCKS)) {
                monitor.check()?;
                let rendered = blocks
                    .par_iter()
                    .map(|&block| render(&rows, &coordinator.outcomes(place, block)?));
                rendered.collect::<Result<Vec<_>>>()?.iter().try_for_each(&mut take)?;
                monitor.tell(Progress::Advance(blocks.len() as u64));
            }
        }
        Ok(())
    }
}
