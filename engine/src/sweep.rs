//! `raisweep sweep`: from ratings to a verdict.

use std::path::Path;

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Plan, Progress, Result, Stage};
use raisweep_coordinator::{Merge, OutcomeSink, Schedule, Table, run_locally};
use raisweep_report::{DatasetReport, PredictionsFile, Report};
use raisweep_worker::Backend;

use crate::{Data, Output, Resources, data};

/// Evaluates every setting of a plan on some datasets.
#[derive(Debug, Clone)]
pub struct Sweep {
    /// The datasets.
    pub data: Vec<Data>,
    /// What to compute.
    pub plan: Plan,
    /// How to spread the work.
    pub resources: Resources,
    /// Which files to write.
    pub output: Output,
}

/// A dataset that is loaded, and known to suit the plan.
struct Ready<'a> {
    name: &'a str,
    store: Store,
    schedule: Schedule,
}

impl Sweep {
    /// A sweep on every core that writes no file.
    pub fn new(data: Vec<Data>, plan: Plan) -> Self {
        Self { data, plan, resources: Resources::default(), output: Output::default() }
    }

    /// Runs the sweep. Whatever can be refused is refused before the long work starts, and no file
    /// appears before all of it is done.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        self.check()?;
        let backend = Backend::from_env()?;
        let inputs: Vec<&Path> = self.data.iter().map(|data| data.path.as_path()).collect();
        let predictions = self.output.start_predictions(&inputs)?;
        self.resources.run(|| {
            let ready = self.data.iter().map(|data| self.load(data, monitor));
            let ready = ready.collect::<Result<Vec<_>>>()?;
            let hashes =
                ready.iter().map(|data| Ok((data.name.into(), data.store.content_hash()?)));
            let folder = self.output.start_folder(&inputs, &self.plan, hashes)?;

            let sweep = |data| self.sweep(data, backend, predictions.as_ref(), monitor);
            let datasets = ready.into_iter().map(sweep).collect::<Result<_>>()?;
            let report = Report { plan: self.plan.clone(), datasets };
            monitor.check()?;
            predictions.map(PredictionsFile::commit).transpose()?;
            folder.map(|folder| folder.commit(&report)).transpose()?;
            for path in [&self.output.predictions, &self.output.folder].into_iter().flatten() {
                monitor.tell(Progress::Note(&format!("Wrote {}", path.display())));
            }
            Ok(report)
        })
    }

    fn check(&self) -> Result<()> {
        self.plan.check()?;
        if self.data.is_empty() {
            return Err(Error::Request("there is no dataset to sweep".into()));
        }
        for (at, Data { name, path }) in self.data.iter().enumerate() {
            data::check_exists(path)?;
            if self.data[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Request(format!(
                    "two datasets are called {name:?}; name them with NAME=PATH"
                )));
            }
        }
        Ok(())
    }

    fn load<'a>(&self, data: &'a Data, monitor: &Monitor) -> Result<Ready<'a>> {
        let store = data::load(&[&data.path], monitor)?;
        let schedule = (self.plan.check_scale(&store.summary().scale))
            .and_then(|()| Schedule::new(&store, &self.plan, self.resources.shards))
            .map_err(|error| match error {
                Error::Request(problem) => Error::Data { path: data.path.clone(), problem },
                other => other,
            })?;
        Ok(Ready { name: &data.name, store, schedule })
    }

    fn sweep(
        &self,
        Ready { name, store, schedule }: Ready,
        backend: Backend,
        predictions: Option<&PredictionsFile>,
        monitor: &Monitor,
    ) -> Result<DatasetReport> {
        monitor.tell(Progress::Begin(Stage::Sweeping(name), Some(schedule.tasks() as u64)));
        let sink = predictions.map(|file| file.dataset(name, &store, &self.plan));
        let merge = Merge::new(
            &store,
            &self.plan,
            &schedule,
            sink.as_ref().map(|sink| sink as OutcomeSink),
        );
        run_locally(&merge, backend, monitor)?;
        monitor.tell(Progress::End);
        let scores = merge.into_scores();
        Ok(DatasetReport {
            name: name.into(),
            summary: *store.summary(),
            within_hour: scores.within_hour,
            tables: Table::all(&self.plan, &scores),
        })
    }
}
