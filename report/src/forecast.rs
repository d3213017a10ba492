//! What a sweep would do, for `--dry-run`.

use std::fmt;

use raisweep_common::{K, NamedModel, Plan, Ranker, Series};
use serde_json::{Value, json};

use crate::number::{counted, grouped, size};
use crate::table::draw;
use crate::text::{paragraph, printable};

/// The most settings of a grid that are listed.
const LISTED: usize = 12;

/// One window of one dataset, with one model.
#[derive(Debug, Clone)]
pub struct TrialForecast {
    /// The dataset's name.
    pub dataset: String,
    /// The ranked model. `None` in the rating test.
    pub ranker: Option<Ranker>,
    /// The window's number from 1, if the plan names several.
    pub window: Option<u32>,
    /// Whether this is the inner holdout.
    pub is_validation: bool,
    /// The number of test cases.
    pub tests: u64,
    /// The number of tasks.
    pub tasks: u64,
    /// The number of shards.
    pub shards: u32,
    /// A worker's estimated memory, beside any store that it maps.
    pub worker_bytes: u64,
    /// The tasks' estimated CPU time.
    pub cpu_seconds: f64,
}

/// What a sweep would do.
#[derive(Debug, Clone)]
pub struct Forecast {
    /// The plan of each model that the sweep would test, of which there is at least one.
    pub plans: Vec<Plan>,
    /// The size of the job for each dataset, model and window.
    pub trials: Vec<TrialForecast>,
    /// The number of threads that would do the work.
    pub threads: u32,
}

impl Forecast {
    fn cpu_seconds(&self) -> f64 {
        self.trials.iter().map(|trial| trial.cpu_seconds).sum()
    }

    fn worker_bytes(&self) -> u64 {
        self.trials.iter().fold(0, |most, trial| most.max(trial.worker_bytes))
    }

    /// The forecast as one JSON object. Its `plan` and `settings` are those of the first model.
    pub fn to_json(&self) -> String {
        let trial = |trial: &TrialForecast| {
            json!({
                "dataset": trial.dataset,
                "model": model_name(trial.ranker),
                "window": trial.window,
                "validation": trial.is_validation,
                "tests": trial.tests,
                "tasks": trial.tasks,
                "estimated_cpu_seconds": trial.cpu_seconds,
                "shards": trial.shards,
                "estimated_worker_bytes": trial.worker_bytes,
            })
        };
        let model = |plan: &Plan| json!({ "model": model_name(plan.ranker()), "plan": plan, "settings": settings(plan) });
        let object = json!({
            "plan": self.plans[0],
            "settings": settings(&self.plans[0]),
            "models": self.plans.iter().map(model).collect::<Value>(),
            "trials": self.trials.iter().map(trial).collect::<Value>(),
            "estimated_cpu_seconds": self.cpu_seconds(),
            "estimated_worker_bytes": self.worker_bytes(),
        });
        format!("{object:#}\n")
    }
}

/// What `--model` calls a ranked model, or else the rating test's.
fn model_name(ranker: Option<Ranker>) -> String {
    ranker.map_or(NamedModel::Pearson, NamedModel::Ranker).to_string()
}

/// The labels of all of a plan's settings.
fn settings(plan: &Plan) -> Vec<String> {
    ["full".into()].into_iter().chain(plan.series().iter().flat_map(labels)).collect()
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

/// Writes what one test would compare. `plans` differ only in their ranked model.
fn write_test(f: &mut fmt::Formatter<'_>, plans: &[Plan]) -> fmt::Result {
    let plan = &plans[0];
    let models = match plan.ranker() {
        None => format!("at k={}", Vec::from_iter(plan.ks.iter().map(K::to_string)).join(",")),
        Some(_) => {
            let names = Vec::from_iter(plans.iter().map(|plan| model_name(plan.ranker())));
            format!("of {}, top {}", names.join(", "), plan.top)
        }
    };
    let count = counted(settings(plan).len() as u64, "setting");
    let horizon = plan.horizon.map_or(String::new(), |time| format!(", horizon {time}"));
    let heading = format!(
        "A dry run of the {}: {count} {models}, holdout {}{horizon}",
        plan.test(),
        plan.holdout()
    );
    writeln!(f, "{}\n\nfull", paragraph(&heading))?;
    for series in &plan.series() {
        let mut labels = Vec::from_iter(labels(series));
        if let Some(hidden @ 2..) = labels.len().checked_sub(LISTED) {
            let more = format!("({} more)", grouped(hidden as u64));
            labels.splice(LISTED / 2..LISTED / 2 + hidden, [more]);
        }
        if !labels.is_empty() {
            writeln!(f, "{}", paragraph(&labels.join(", ")))?;
        }
    }
    writeln!(f)
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for plans in self.plans.chunk_by(|a, b| a.test() == b.test()) {
            write_test(f, plans)?;
        }
        let row = |trial: &TrialForecast| {
            let window = match trial.window {
                _ if trial.is_validation => "validation".into(),
                window => window.map_or("all".into(), |number| number.to_string()),
            };
            let (name, model) = (printable(&trial.dataset), model_name(trial.ranker));
            let time = roughly(trial.cpu_seconds);
            let [cases, tasks, shards] =
                [trial.tests, trial.tasks, trial.shards.into()].map(grouped);
            [name, model, window, cases, tasks, shards, size(trial.worker_bytes as f64), time]
        };
        let header =
            ["dataset", "model", "window", "cases", "tasks", "shards", "memory", "CPU time"];
        writeln!(f, "{}\n", draw(header, 5, self.trials.iter().map(row)))?;
        let wall = roughly(self.cpu_seconds() / f64::from(self.threads));
        let threads = counted(self.threads.into(), "thread");
        writeln!(
            f,
            "Expect about {wall} on {threads} after the reading, to judge by a few tasks."
        )?;
        let memory = size(self.worker_bytes() as f64);
        writeln!(
            f,
            "A worker with as many threads needs about {memory}, beside any store that it maps."
        )
    }
}
