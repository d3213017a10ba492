//! `raisweep sweep --dry-run`: the size of a sweep, and an estimate of its time.

use raisweep_common::{Goal, Monitor, Result};
use raisweep_report::{Forecast, TrialForecast};

use super::model_source::ModelSource::BuiltIn;
use super::swept::distinct_plans;
use crate::{Sweep, resources};

impl Sweep {
    /// Reads the data and times a few tasks. No file is written.
    pub fn forecast(&self, monitor: &Monitor) -> Result<Forecast> {
        let pool = &self.pool()?;
        let resources = resources::worker_resources(pool, self.resources.threads)?;
        let sweep = self.with_holdout_of_folder(monitor)?;
        let (datasets, scheduled) = sweep.load(sweep.open(BuiltIn)?, BuiltIn, pool, monitor)?;
        let (mut trials, data_bytes) = (Vec::new(), self.resources.data_bytes(&scheduled));
        for dataset in &datasets {
            for words in &dataset.left_out {
                monitor.note(format!("{}: {words}", dataset.data.name));
            }
            let numbered = dataset.models.iter().flat_map(|model| model.trials().zip(1..));
            for (scheduled, window) in numbered.map(|(place, window)| (&scheduled[place], window)) {
                let (plan, is_validation) =
                    (&scheduled.trial.plan, scheduled.trial.goal != Goal::Test);
                let is_numbered = !is_validation && plan.holdout().names_several_windows();
                trials.push(TrialForecast {
                    dataset: dataset.data.name.clone(),
                    ranker: plan.ranker(),
                    window: is_numbered.then_some(window),
                    is_validation,
                    tests: scheduled.schedule.tests() as u64,
                    tasks: scheduled.schedule.tasks() as u64,
                    shards: scheduled.schedule.shards().len() as u32,
                    worker_bytes: data_bytes + self.resources.trial_bytes(scheduled)?,
                    cpu_seconds: scheduled.estimate(resources, monitor)?.as_secs_f64(),
                });
            }
        }
        let plans = distinct_plans(&datasets).into_iter().cloned().collect();
        Ok(Forecast { plans, trials, threads: resources.threads })
    }
}
