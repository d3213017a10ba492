//! A sweep in which the caller's own model predicts. The holdout, the cuts, the statistics and the
//! report are those of any other sweep.

mod score_check;
mod train_test;

use arrow_array::RecordBatch;
use raisweep_common::{Error, Monitor, Result, TestKind, Trial};
use raisweep_coordinator::Part;
use raisweep_files::Scratch;
use raisweep_formats::SideFiles;
use raisweep_report::Report;
use raisweep_worker::{External, UserRatings};

use self::score_check::ScoreCheck;
pub use self::train_test::TrainTest;
use crate::{Sweep, resources};

/// The results of [`Sweep::compare`].
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The results.
    pub report: Report,
    /// The rows of a predictions file, in order.
    pub predictions: Vec<RecordBatch>,
}

impl Sweep {
    /// Sweeps with `model`, which gives a prediction, or NaN, for each test pair. Settings of one
    /// kind that keep the same ratings share a call. No file is left behind. Predictions are
    /// clipped to the scale, and refused if most lie outside it.
    pub fn compare(
        &self,
        name: &str,
        mut model: impl FnMut(TrainTest) -> Result<Vec<f64>>,
        monitor: &Monitor,
    ) -> Result<Comparison> {
        self.check_for_own_model()?;
        let (pool, spool) = (&resources::pool(self.resources.threads)?, Scratch::create()?);
        let mut checks = vec![ScoreCheck::default(); self.data.len()];
        let mut fit = |dataset: usize, trial: &Trial| {
            let mut predict = |setting, kept: &UserRatings, hidden: &UserRatings| {
                let question = TrainTest::new(dataset, setting, trial, kept, hidden)?;
                let pairs = question.test.num_rows();
                // A window may have no case, and a model may not cope with that.
                let values = if pairs > 0 { model(question)? } else { Vec::new() };
                checks[dataset].accept(&values, pairs, trial.bounds(), setting).map(|()| values)
            };
            External::fit(trial, &mut predict, pool, monitor)
        };
        let computed =
            self.compute(Part::WHOLE, Some(spool.path()), Some(&mut fit), pool, monitor)?;

        let mut report = computed.report(pool)?;
        for (dataset, check) in report.datasets.iter_mut().zip(checks) {
            (dataset.model, dataset.clipping) = (Some(name.into()), check.clipping());
            if let Some(clipping) = dataset.clipping {
                monitor.warn(format!("{}: {clipping}", dataset.name));
            }
        }
        let predictions = pool.install(|| computed.cases(TestKind::Rating).to_batches(monitor))?;
        Ok(Comparison { report, predictions })
    }

    /// Refuses the side files, models, workers and outputs that a caller's model can't use. The plan's
    /// options are checked as in any other sweep.
    fn check_for_own_model(&self) -> Result<()> {
        let Self { output, resources, data, plan, .. } = self;
        let problem = if data.iter().any(|data| data.side != SideFiles::default()) {
            "--social and --categories don't apply"
        } else if plan.models.is_some() || output.ranking_cases.is_some() {
            "--model and --ranking-cases don't apply"
        } else if resources.listen.is_some() {
            "--listen doesn't apply"
        } else if output.folder.is_some() || output.predictions.is_some() {
            "--out and --predictions don't apply; save the result"
        } else {
            return Ok(());
        };
        Err(Error::Request(format!("with a model of your own, {problem}")))
    }
}
