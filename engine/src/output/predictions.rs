//! The predictions file, made from the checkpoint's outcomes a few blocks at a time.

use std::path::Path;

use raisweep_common::{Goal, Monitor, Progress, Result, Stage};
use raisweep_coordinator::{Coordinator, Scheduled};
use raisweep_files::Privacy;
use raisweep_report::PredictionRows;

use super::table_file::TableFile;
use crate::Data;

pub(crate) fn write(
    path: &Path,
    privacy: &Privacy,
    data: &[Data],
    coordinator: &Coordinator,
    monitor: &Monitor,
) -> Result<()> {
    let blocks: usize = tests(coordinator).map(|(_, test)| test.schedule.blocks()).sum();
    monitor.tell(Progress::Begin(Stage::Writing(path), Some(blocks as u64)));
    let advance = |()| monitor.tell(Progress::Advance(1));
    let mut file = TableFile::create(path, &PredictionRows::COLUMNS, privacy)?;
    for ((place, test), data) in tests(coordinator).zip(data) {
        let (rows, outcomes) =
            (PredictionRows::new(&data.name, &test.trial), coordinator.outcomes(place));
        match &mut file {
            TableFile::Csv(file) => outcomes.each(
                monitor,
                |cases| rows.text(cases),
                |text| file.append(&text).map(advance),
            ),
            TableFile::Parquet(file) => outcomes.each(
                monitor,
                |cases| rows.batch(cases),
                |batch| file.write(&batch).map(advance),
            ),
        }?;
    }
    file.commit()?;
    monitor.tell(Progress::End);
    Ok(())
}

/// Each dataset's test, with its place among the trials.
fn tests(coordinator: &Coordinator) -> impl Iterator<Item = (usize, &Scheduled)> {
    coordinator.work().trials.iter().enumerate().filter(|(_, of)| of.trial.goal == Goal::Test)
}
