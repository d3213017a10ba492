//! A sweep's files with rows for each case: `--predictions` and `--ranking-cases`. The rows are read
//! from the checkpoint a few blocks at a time.

use std::path::Path;

use arrow_array::RecordBatch;
use raisweep_common::{
    CaseOutcomes, Monitor, Progress, RankedCase, Result, Stage, TestKind, render_in_order,
};
use raisweep_coordinator::Coordinator;
use raisweep_files::Privacy;
use raisweep_report::{PredictionRows, RankedCaseRows};

use super::table_file::TableFile;

/// About the most rows of ranked cases in a batch.
const BATCH_ROWS: usize = 1 << 16;

/// The cases of one test of a finished sweep that kept its outcomes.
pub(crate) struct Cases<'a> {
    coordinator: &'a Coordinator,
    /// For each dataset, model and window: the trial's place, and how its rows are made.
    trials: Vec<(usize, Rows<'a>)>,
}

enum Rows<'a> {
    Predictions(PredictionRows<'a>),
    Ranked(RankedCaseRows<'a>),
}

impl<'a> Cases<'a> {
    /// `trials` has, for at least one trial, its dataset's name, its window's number and its place.
    pub fn new(
        coordinator: &'a Coordinator,
        trials: impl Iterator<Item = (&'a str, u32, usize)>,
    ) -> Self {
        let rows = |(name, window, place): (&'a str, u32, usize)| {
            let trial = &coordinator.work().trials[place].trial;
            let rows = match trial.plan.test() {
                TestKind::Rating => Rows::Predictions(PredictionRows::new(name, window, trial)),
                TestKind::Ranking => Rows::Ranked(RankedCaseRows::new(name, window, trial)),
            };
            (place, rows)
        };
        Self { coordinator, trials: trials.map(rows).collect() }
    }

    /// The flag that names the file of a test's cases, and the columns that the file starts with.
    pub fn flag_and_columns(test: TestKind) -> (&'static str, &'static [&'static str]) {
        match test {
            TestKind::Rating => ("--predictions", &PredictionRows::COLUMNS),
            TestKind::Ranking => ("--ranking-cases", &RankedCaseRows::COLUMNS),
        }
    }

    /// Writes a CSV or Parquet file, whole or not at all.
    pub fn write(&self, path: &Path, privacy: &Privacy, monitor: &Monitor) -> Result<()> {
        let blocks = self.trials.iter().map(|&(place, _)| self.blocks(place) as u64).sum();
        monitor.tell(Progress::Begin(Stage::Writing(path), Some(blocks)));
        let columns = match &self.trials[0].1 {
            Rows::Predictions(rows) => rows.columns(),
            Rows::Ranked(_) => RankedCaseRows::COLUMNS.into(),
        };
        let mut file = TableFile::create(path, &columns, privacy)?;
        let advance = |blocks| monitor.tell(Progress::Advance(blocks));
        match &mut file {
            TableFile::Csv(file) => {
                let render = (PredictionRows::text, RankedCaseRows::text);
                self.each(render, |text| file.append(&text), advance, monitor)
            }
            TableFile::Parquet(file) => {
                let render = (PredictionRows::batch, RankedCaseRows::batch);
                self.each(render, |batch| file.write(&batch), advance, monitor)
            }
        }?;
        file.commit()?;
        monitor.tell(Progress::End);
        Ok(())
    }

    /// All rows, in order, as Arrow batches.
    pub fn to_batches(&self, monitor: &Monitor) -> Result<Vec<RecordBatch>> {
        let mut batches = Vec::new();
        let take = |batch| {
            batches.push(batch);
            Ok(())
        };
        self.each((PredictionRows::batch, RankedCaseRows::batch), take, drop, monitor)?;
        Ok(batches)
    }

    fn blocks(&self, place: usize) -> usize {
        self.coordinator.work().trials[place].schedule.blocks()
    }

    /// Renders batches of cases in parallel, and calls `take` on the results in order. `advance` is
    /// told how many more blocks are done.
    fn each<T: Send>(
        &self,
        (of_predictions, of_ranked): (
            impl Fn(&PredictionRows<'a>, &[CaseOutcomes]) -> Result<T> + Sync,
            impl Fn(&RankedCaseRows<'a>, &[RankedCase]) -> Result<T> + Sync,
        ),
        mut take: impl FnMut(T) -> Result<()>,
        advance: impl Fn(u64),
        monitor: &Monitor,
    ) -> Result<()> {
        self.trials.iter().try_for_each(|(place, rows)| match rows {
            Rows::Predictions(rows) => self.coordinator.outcomes(*place).each(
                monitor,
                |cases| of_predictions(rows, cases),
                |rendered| take(rendered).map(|()| advance(1)),
            ),
            Rows::Ranked(rows) => {
                let schedule = &self.coordinator.work().trials[*place].schedule;
                let cases = schedule.tests() / schedule.blocks().max(1);
                let render = |block| {
                    let cases = self.coordinator.finished(*place, block)?.ranked_cases;
                    let batches = cases.chunks(BATCH_ROWS.div_ceil(rows.rows_per_case()));
                    batches.map(|cases| of_ranked(rows, cases)).collect::<Result<Vec<_>>>()
                };
                let size = (schedule.blocks(), cases * rows.rows_per_case());
                render_in_order(size, monitor, render, |batches| {
                    batches.into_iter().try_for_each(&mut take).map(|()| advance(1))
                })
            }
        })
    }
}
