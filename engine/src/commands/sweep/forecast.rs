//! `raisweep sweep --dry-run`: the size of a sweep, and an estimate of its time.

use raisweep_common::{Goal, Monitor, Result};
use raisweep_report::{Forecast, TrialForecast};

use crate::{Sweep, resources};

impl Sweep {
    /// Reads the data and times a few tasks. No file is written.
    pub fn forecast(&self, monitor: &Monitor) -> Result<Forecast> {
        let pool = &resources::pool(self.resources.threads)?;
        let resources = resources::worker_resources(pool)?;
        let sweep = self.with_holdout_of_folder(monitor);
        let mut trials = Vec::new();
        for (place, input) in sweep.open(None)?.iter().enumerate() {
            for (scheduled, window) in
                sweep.load(place, input, None, pool, monitor)?.iter().zip(1..)
            {
                let is_validation = scheduled.trial.goal != Goal::Test;
                let is_numbered = !is_validation && sweep.plan.holdout().names_several_windows();
                trials.push(TrialForecast {
                    dataset: self.data[place].name.clone(),
                    window: is_numbered.then_some(window),
                    is_validation,
                    tests: scheduled.schedule.tests() as u64,
                    tasks: scheduled.schedule.tasks() as u64,
                    cpu_seconds: scheduled.estimate(resources, monitor)?.as_secs_f64(),
                });
            }
        }
        Ok(Forecast { plan: sweep.plan.clone(), trials, threads: resources.threads })
    }
}
