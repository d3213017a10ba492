//! What a sweep would do, for `--dry-run`.

use std::fmt;

use raisweep_common::{Plan, Series};
use serde_json::{Value, json};

use crate::number::{counted, grouped};
use crate::table::draw;
use crate::text::{paragraph, printable};

/// The most settings of a grid that are listed.
const LISTED: usize = 12;

/// One holdout of one dataset.
#[derive(Debug, Clone)]
pub struct TrialForecast {
    /// The dataset's name.
    pub dataset: String,
    /// The window's number from 1, if the plan names several.
    pub window: Option<u32>,
    /// Whether this is the inner holdout.
    pub is_validation: bool,
    /// The number of test cases.
    pub tests: u64,
    /// The number of tasks.
    pub tasks: u64,
    /// The tasks' estimated CPU time.
    pub cpu_seconds: f64,
}

/// What a sweep would do.
#[derive(Debug, Clone)]
pub struct Forecast {
    /// The plan that the sweep would compute.
    pub plan: Plan,
    /// The size of the job for each dataset and holdout.
    pub trials: Vec<TrialForecast>,
    /// The number of threads that would do the work.
    pub threads: u32,
}

impl Forecast {
    fn cpu_seconds(&self) -> f64 {
        self.trials.iter().map(|trial| trial.cpu_seconds).sum()
    }

    /// The forecast as one JSON object.
    pub fn to_json(&self) -> String {
        let trial = |trial: &TrialForecast| {
            json!({
                "dataset": trial.dataset,
                "window": trial.window,
                "validation": trial.is_validation,
                "tests": trial.tests,
                "tasks": trial.tasks,
                "estimated_cpu_seconds": trial.cpu_seconds,
            })
        };
        let all = self.plan.series();
        let settings = ["full".into()].into_iter().chain(all.iter().flat_map(labels));
        let object = json!({
            "plan": self.plan,
            "settings": settings.collect::<Value>(),
            "trials": self.trials.iter().map(trial).collect::<Value>(),
            "estimated_cpu_seconds": self.cpu_seconds(),
        });
        format!("{object:#}\n")
    }
}

fn labels(series: &Series) -> impl Iterator<Item = String> {
    series.treatments().skip(1).map(|setting| setting.to_string())
}

fn roughly(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.1} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7_200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3_600.0),
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.plan.series();
        let count = 1 + all.iter().map(|of| u64::from(of.size()) - 1).sum::<u64>();
        let ks = Vec::from_iter(self.plan.ks.iter().map(ToString::to_string)).join(",");
        let (settings, holdout) = (counted(count, "setting"), self.plan.holdout());
        let horizon = self.plan.horizon.map_or(String::new(), |time| format!(", horizon {time}"));
        writeln!(f, "A dry run: {settings} at k={ks}, holdout {holdout}{horizon}\n\nfull")?;
        for series in &all {
            let mut labels = Vec::from_iter(labels(series));
            if let Some(hidden @ 2..) = labels.len().checked_sub(LISTED) {
                let more = format!("({} more)", grouped(hidden as u64));
                labels.splice(LISTED / 2..LISTED / 2 + hidden, [more]);
            }
            if !labels.is_empty() {
                writeln!(f, "{}", paragraph(&labels.join(", ")))?;
            }
        }
        let row = |trial: &TrialForecast| {
            let note = match trial.window {
                Some(window) => format!(" (window {window})"),
                None if trial.is_validation => " (validation)".into(),
                None => String::new(),
            };
            let name = format!("{}{note}", printable(&trial.dataset));
            [name, grouped(trial.tests), grouped(trial.tasks), roughly(trial.cpu_seconds)]
        };
        let table = draw(["dataset", "tests", "tasks", "CPU time"], 3, self.trials.iter().map(row));
        writeln!(f, "\n{table}\n")?;
        let wall = roughly(self.cpu_seconds() / f64::from(self.threads));
        let threads = counted(self.threads.into(), "thread");
        writeln!(f, "Expect about {wall} on {threads} after the reading, to judge by a few tasks.")
    }
}
