//! The rating test of a caller's model.

mod score_check;
mod train_test;

use raisweep_common::{Monitor, Result, TestKind};
use raisweep_coordinator::{Part, Scheduled};
use raisweep_files::Scratch;
use raisweep_worker::{External, Models, UserRatings};

use self::score_check::ScoreCheck;
pub use self::train_test::TrainTest;
use super::comparison::Comparison;
use crate::Sweep;
use crate::commands::sweep::model_source::ModelSource;
use crate::output::spooled;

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
        self.check_for_own_model(TestKind::Rating)?;
        let (pool, spool) = (&self.pool()?, Scratch::create()?);
        let mut started = self.start(ModelSource::ExternalPredictor, pool, monitor)?;
        let mut checks = vec![ScoreCheck::default(); self.data.len()];
        for (dataset, (swept, check)) in started.datasets.iter().zip(&mut checks).enumerate() {
            for Scheduled { trial, models, .. } in &mut started.trials[swept.models[0].trials()] {
                let mut predict = |setting, kept: &UserRatings, hidden: &UserRatings| {
                    let question = TrainTest::new(dataset, setting, trial, kept, hidden)?;
                    let pairs = question.test.num_rows();
                    // A window may have no case, and a model may not cope with that.
                    let values = if pairs > 0 { model(question)? } else { Vec::new() };
                    check.accept(&values, pairs, trial.bounds(), setting).map(|()| values)
                };
                *models =
                    Models::external(trial, External::fit(trial, &mut predict, pool, monitor)?);
            }
        }
        let computed = started.compute(Part::WHOLE, Some(spooled(&spool)?), pool, monitor)?;

        let mut report = computed.report(pool)?;
        for (dataset, check) in report.datasets.iter_mut().zip(checks) {
            (dataset.model, dataset.clipping) = (Some(name.into()), check.clipping());
            if let Some(clipping) = dataset.clipping {
                monitor.warn(format!("{}: {clipping}", dataset.name));
            }
        }
        let predictions = pool.install(|| computed.cases(TestKind::Rating).to_batches(monitor))?;
        Ok(Comparison { report, predictions, ranking_cases: Vec::new() })
    }
}
