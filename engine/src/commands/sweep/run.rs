//! Runs a sweep: reads its datasets, computes their trials, and writes the results.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use raisweep_common::{Error, Goal, ModelKind, Monitor, Result, Trial};
use raisweep_coordinator::{Checkpoint, Coordinator, Part, Scheduled, Work};
use raisweep_files::{Privacy, Scratch};
use raisweep_formats::Input;
use raisweep_report::Report;
use raisweep_worker::{Backend, External, MOST_DENSE_LEVELS, Models};
use rayon::ThreadPool;
use serde_json::{Value, json};

use super::swept::SweptDataset;
use crate::dataset::Dataset;
use crate::output::predictions::Predictions;
use crate::output::run_folder::RunFolder;
use crate::{Sweep, resources};

/// Fits a caller's own model to a trial of a dataset, which is given by its place in the sweep.
type FitExternal<'a> = dyn FnMut(usize, &Trial) -> Result<External> + 'a;

/// A sweep whose tasks have run.
pub(crate) struct Computed<'a> {
    datasets: Vec<SweptDataset<'a>>,
    coordinator: Arc<Coordinator>,
    folder: Option<RunFolder>,
    privacy: Privacy,
}

impl Computed<'_> {
    pub fn report(&self) -> Report {
        let plan = &self.coordinator.work().trials[0].trial.plan;
        let scores = Vec::from_iter(self.coordinator.scores());
        Report { datasets: self.datasets.iter().map(|of| of.report(plan, &scores)).collect() }
    }

    pub fn predictions(&self) -> Predictions<'_> {
        let datasets = self.datasets.iter().map(|of| (of.data.name.as_str(), of.tests.clone()));
        Predictions::new(&self.coordinator, datasets)
    }
}

impl Sweep {
    /// Computes whatever the output folder's checkpoint lacks, and writes the results. What can be
    /// refused is refused before the long work starts.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        let (started, pool) = (Instant::now(), resources::pool(self.resources.threads)?);
        // Predictions wait on disk until all are in, in a checkpoint of their own if need be.
        let needs_spool = self.output.predictions.is_some() && self.output.folder.is_none();
        let spool = needs_spool.then(Scratch::create).transpose()?;
        let spool = spool.as_ref().map(Scratch::path);
        let sweep = self.with_holdout_of_folder(monitor);
        let computed = sweep.compute(Part::WHOLE, spool, None, &pool, monitor)?;

        let report = computed.report();
        if let Some(path) = &self.output.predictions {
            pool.install(|| computed.predictions().write(path, &computed.privacy, monitor))?;
        }
        if let Some(folder) = computed.folder {
            folder.finish(&report, &computed.coordinator, started, monitor)?;
        }
        for path in [&self.output.predictions, &self.output.folder].into_iter().flatten() {
            monitor.note(format!("Wrote {}", path.display()));
        }
        Ok(report)
    }

    /// Computes a share of the sweep into the output folder's checkpoint, beside any other parts.
    pub fn run_part(&self, part: Part, monitor: &Monitor) -> Result<()> {
        if self.output.folder.is_none() {
            return Err(Error::Request("--part needs --out, where the parts meet".into()));
        }
        let pool = &resources::pool(self.resources.threads)?;
        self.with_holdout_of_folder(monitor).compute(part, None, None, pool, monitor)?;
        monitor
            .note(format!("Part {part} is done. The same command without --part merges the parts"));
        Ok(())
    }

    /// Runs the tasks of a part. Without an output folder, the finished blocks go to any `spool`.
    pub(crate) fn compute(
        &self,
        part: Part,
        spool: Option<&Path>,
        mut external: Option<&mut FitExternal>,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<Computed<'_>> {
        let resources = resources::worker_resources(pool)?;
        let inputs = self.open(external.as_ref().map(|_| ModelKind::External))?;
        self.check_output(&inputs)?;
        let privacy = self.privacy();
        let listener = self.resources.listener()?;

        let (mut datasets, mut trials) = (Vec::new(), Vec::new());
        for (place, input) in inputs.into_iter().enumerate() {
            let (data, first) = (&self.data[place], trials.len());
            trials.extend(self.load(place, &input, external.as_deref_mut(), pool, monitor)?);
            datasets.push(pool.install(|| SweptDataset::new(data, first, &trials[first..]))?);
        }
        let claim = |folder| {
            let identity = json!({
                "version": env!("CARGO_PKG_VERSION"),
                "plan": self.plan,
                "datasets": datasets.iter().map(SweptDataset::identity).collect::<Value>(),
            });
            let stores = Vec::from_iter(datasets.iter().map(|dataset| &*dataset.store));
            let (plan_file, overwrite) = (self.to_plan_file(), self.output.overwrite);
            RunFolder::claim(folder, identity, &stores, plan_file, overwrite, privacy.clone())
        };
        let folder = self.output.folder.as_deref().map(claim).transpose()?;
        let checkpoint = match &folder {
            Some(folder) => Some(folder.checkpoint()?),
            None => {
                spool.map(|spool| Checkpoint::open(spool, &Privacy::owner_only())).transpose()?
            }
        };
        let work = Work { trials, checkpoint };
        let coordinator = Coordinator::run(work, part, resources, listener, monitor)?;
        Ok(Computed { datasets, coordinator, folder, privacy })
    }

    /// Reads dataset number `place`, and returns its trials with their models fitted.
    pub(super) fn load(
        &self,
        place: usize,
        input: &Input,
        mut external: Option<&mut FitExternal>,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<Vec<Scheduled>> {
        let Self { plan, data, resources, .. } = self;
        let model = if external.is_some() { ModelKind::External } else { data[place].side.model() };
        let dataset = pool.install(|| Dataset::load(&data[place], input, plan, monitor))?;
        let trials = pool.install(|| dataset.trials(plan, model, resources.shards))?;
        let levels = trials.iter().fold(0, |most, (trial, _)| most.max(trial.scale().levels));
        if levels > MOST_DENSE_LEVELS.into() {
            monitor.note(format!(
                "The scale has {levels} steps, too many for the fastest kernel. If this is slow, \
                 round the ratings"
            ));
        }
        let is_kept = self.output.predictions.is_some() || external.is_some();
        let fit = |(trial, schedule): (Trial, _)| {
            let keep_outcomes = is_kept && trial.goal == Goal::Test;
            let models = match &mut external {
                Some(fit) => Models::external(&trial, fit(place, &trial)?),
                None => pool.install(|| Models::fit(&trial, Backend::from_env()?, monitor))?,
            };
            Ok(Scheduled { trial, models, file: dataset.file.clone(), schedule, keep_outcomes })
        };
        trials.into_iter().map(fit).collect()
    }
}
