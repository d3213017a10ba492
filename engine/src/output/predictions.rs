//! A sweep's predictions, read from the checkpoint's outcomes a few blocks at a time.

use std::ops::Range;
use std::path::Path;

use arrow_array::RecordBatch;
use raisweep_common::{Monitor, Progress, Result, Stage};
use raisweep_coordinator::{Coordinator, Outcomes};
use raisweep_files::Privacy;
use raisweep_report::PredictionRows;

use super::table_file::TableFile;

/// The predictions of a finished sweep that kept its outcomes.
pub(crate) struct Predictions<'a> {
    /// For each dataset and window: how its rows are made, and from what.
    tests: Vec<(PredictionRows<'a>, Outcomes<'a>)>,
}

impl<'a> Predictions<'a> {
    /// `datasets` has each dataset's name, and the places of its tests among the trials.
    pub fn new(
        coordinator: &'a Coordinator,
        datasets: impl Iterator<Item = (&'a str, Range<usize>)>,
    ) -> Self {
        let of_dataset = |(name, places): (&'a str, Range<usize>)| {
            places.zip(1..).map(move |(place, window)| {
                let trial = &coordinator.work().trials[place].trial;
                (PredictionRows::new(name, window, trial), coordinator.outcomes(place))
            })
        };
        Self { tests: datasets.flat_map(of_dataset).collect() }
    }

    /// Writes a CSV or Parquet file, whole or not at all.
    pub fn write(&self, path: &Path, privacy: &Privacy, monitor: &Monitor) -> Result<()> {
        let blocks: usize = self.tests.iter().map(|(_, outcomes)| outcomes.batches()).sum();
        monitor.tell(Progress::Begin(Stage::Writing(path), Some(blocks as u64)));
        let advance = |()| monitor.tell(Progress::Advance(1));
        let mut file = TableFile::create(path, &self.tests[0].0.columns(), privacy)?;
        match &mut file {
            TableFile::Csv(file) => self.tests.iter().try_for_each(|(rows, outcomes)| {
                let append = |text: Vec<u8>| file.append(&text).map(advance);
                outcomes.each(monitor, |cases| rows.text(cases), append)
            }),
            TableFile::Parquet(file) => {
                self.each_batch(monitor, |batch| file.write(&batch).map(advance))
            }
        }?;
        file.commit()?;
        monitor.tell(Progress::End);
        Ok(())
    }

    /// Hands the rows to `take` in order, as Arrow batches.
    pub fn each_batch(
        &self,
        monitor: &Monitor,
        mut take: impl FnMut(RecordBatch) -> Result<()>,
    ) -> Result<()> {
        self.tests.iter().try_for_each(|(rows, outcomes)| {
            outcomes.each(monitor, |cases| rows.batch(cases), &mut take)
        })
    }
}
