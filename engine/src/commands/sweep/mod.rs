//! `raisweep sweep`: from ratings to a verdict.

mod plan_file;
mod swept;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use raisweep_common::{Error, Goal, Holdout, ModelKind, Monitor, Plan, Result, Trial};
use raisweep_coordinator::{Checkpoint, Coordinator, Part, Scheduled, Work};
use raisweep_files::{Privacy, Scratch};
use raisweep_formats::Input;
use raisweep_report::{Forecast, Report, TrialForecast};
use raisweep_worker::{Backend, External, MOST_DENSE_LEVELS, Models};
use rayon::ThreadPool;
use serde_json::{Value, json};

use self::swept::SweptDataset;
use crate::dataset::Dataset;
use crate::output::predictions::Predictions;
use crate::output::run_folder::RunFolder;
use crate::output::{input_paths, privacy_of};
use crate::{Data, Output, Resources, resources};

/// Evaluates every setting of a plan on some datasets.
#[derive(Debug, Clone)]
pub struct Sweep {
    /// The datasets.
    pub data: Vec<Data>,
    /// What to compute.
    pub plan: Plan,
    /// The file that the plan came from, which is an input like any other.
    pub plan_file: Option<PathBuf>,
    /// How to spread the work.
    pub resources: Resources,
    /// Which files to write.
    pub output: Output,
}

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
    /// A sweep on every core that writes no file.
    pub fn new(data: Vec<Data>, plan: Plan) -> Self {
        Self {
            data,
            plan,
            plan_file: None,
            resources: Resources::default(),
            output: Output::default(),
        }
    }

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

    /// The files and folders that the sweep reads: its data, side files and plan.
    pub fn input_paths(&self) -> Vec<&Path> {
        self.data.iter().flat_map(input_paths).chain(self.plan_file.as_deref()).collect()
    }

    /// The limit that the inputs set on who may read the sweep's files.
    pub fn privacy(&self) -> Privacy {
        privacy_of(&self.input_paths())
    }

    /// The sweep, with the holdout `last` if none is set and the output folder holds the same plan
    /// with `last`. A sweep with `--max-age` then resumes, though its default is another holdout.
    fn with_holdout_of_folder(&self, monitor: &Monitor) -> Cow<'_, Self> {
        let plan = Plan { holdout: Some(Holdout::LAST), ..self.plan.clone() };
        let may_differ = self.plan.holdout.is_none() && self.plan.holdout() != Holdout::LAST;
        let folder = self.output.folder.as_deref().filter(|_| may_differ && !self.output.overwrite);
        let Some(folder) = folder.filter(|folder| RunFolder::has_plan(folder, &plan)) else {
            return Cow::Borrowed(self);
        };
        monitor.note(format!(
            "Keeping --holdout last, which {} was made with. With --max-age, a new sweep has \
             --holdout {}",
            folder.display(),
            self.plan.holdout()
        ));
        Cow::Owned(Self { plan, ..self.clone() })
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
        let keep_outcomes = self.output.predictions.is_some() || external.is_some();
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
        let work = Work { trials, checkpoint, keep_outcomes };
        let coordinator = Coordinator::run(work, part, resources, listener, monitor)?;
        Ok(Computed { datasets, coordinator, folder, privacy })
    }

    /// Checks the request, and returns each dataset's files. Any `model` takes the place of the
    /// built-in models.
    fn open(&self, model: Option<ModelKind>) -> Result<Vec<Input>> {
        self.plan.check()?;
        self.resources.check()?;
        if self.data.is_empty() {
            return Err(Error::Request("there is no dataset to sweep; name a ratings file".into()));
        }
        for (at, Data { name, side, .. }) in self.data.iter().enumerate() {
            side.check()?;
            if side.categories.is_some() && side.social.is_none() {
                return Err(Error::Request("in a sweep, --categories needs --social".into()));
            }
            self.plan.check_model(model.unwrap_or(side.model()))?;
            if self.data[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Request(format!(
                    "two datasets are called {name:?}; name them with NAME=PATH"
                )));
            }
        }
        self.data.iter().map(|data| data.open(false)).collect()
    }

    /// Refuses outputs that can't be written, or that would replace an input.
    fn check_output(&self, inputs: &[Input]) -> Result<()> {
        let mut files = Vec::from_iter(
            self.data.iter().zip(inputs).flat_map(|(data, input)| data.files(input)),
        );
        // A folder's own plan may run into that folder again, since that doesn't change it.
        let is_changed =
            |path: &&Path| std::fs::read_to_string(path).ok() != Some(self.to_plan_file());
        files.extend(self.plan_file.as_deref().filter(is_changed));
        self.output.check(&files, &self.resources)
    }

    /// Reads dataset number `place`, and returns its trials with their models fitted.
    fn load(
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
        let levels = trials.iter().fold(0, |most, (trial, _)| most.max(trial.scale.levels));
        if levels > MOST_DENSE_LEVELS.into() {
            monitor.note(format!(
                "The scale has {levels} steps, too many for the fastest kernel. If this is slow, \
                 round the ratings"
            ));
        }
        let fit = |(trial, schedule)| {
            let models = match &mut external {
                Some(fit) => Models::external(&trial, fit(place, &trial)?),
                None => pool.install(|| Models::fit(&trial, Backend::from_env()?, monitor))?,
            };
            Ok(Scheduled { trial, models, file: dataset.file.clone(), schedule })
        };
        trials.into_iter().map(fit).collect()
    }
}
