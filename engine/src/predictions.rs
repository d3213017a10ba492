//! The predictions file, made from the checkpoint's outcomes a few blocks at a time.

use std::path::Path;

use raisweep_common::{CaseOutcomes, Goal, Monitor, Privacy, Progress, Result, Stage};
use raisweep_coordinator::{Coordinator, Scheduled};
use raisweep_report::PredictionRows;
use rayon::prelude::*;

use crate::Data;
use crate::table_file::TableFile;

/// So many blocks are in memory as rows at once, at most.
const MOST_BLOCKS: usize = 16;

pub(crate) fn write(
    path: &Path,
    privacy: &Privacy,
    data: &[Data],
    coordinator: &Coordinator,
    monitor: &Monitor,
) -> Result<()> {
    let blocks: usize = tests(coordinator).map(|(_, test)| test.schedule.blocks()).sum();
    monitor.tell(Progress::Begin(Stage::Writing(path), Some(blocks as u64)));
    let mut file = TableFile::create(path, &PredictionRows::COLUMNS, privacy)?;
    let blocks = Blocks { data, coordinator, monitor };
    match &mut file {
        TableFile::Csv(file) => {
            blocks.each(|rows, cases| rows.text(cases), |text| file.append(text))
        }
        TableFile::Parquet(file) => {
            blocks.each(|rows, cases| rows.batch(cases), |batch| file.write(batch))
        }
    }?;
    file.commit()?;
    monitor.tell(Progress::End);
    Ok(())
}

/// Each dataset's test, with its place among the trials.
fn tests(coordinator: &Coordinator) -> impl Iterator<Item = (usize, &Scheduled)> {
    coordinator.work().trials.iter().enumerate().filter(|(_, of)| of.trial.goal == Goal::Test)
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
                    .map(|&block| render(&rows, &coordinator.finished(place, block)?.outcomes));
                rendered.collect::<Result<Vec<_>>>()?.iter().try_for_each(&mut take)?;
                monitor.tell(Progress::Advance(blocks.len() as u64));
            }
        }
        Ok(())
    }
}
