//! `raisweep sweep`: from ratings to a verdict.

mod plan_file;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use raisweep_analysis::ResultTable;
use raisweep_common::store::Store;
use raisweep_common::{Error, Goal, Monitor, Plan, Result, Scores, Trial};
use raisweep_coordinator::{Checkpoint, Coordinator, Part, Scheduled, Work};
use raisweep_files::{Privacy, Scratch};
use raisweep_formats::Input;
use raisweep_report::{DatasetReport, Forecast, Reach, Report, Social, TrialForecast};
use raisweep_worker::MOST_DENSE_LEVELS;
use rayon::ThreadPool;
use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::output::run_folder::RunFolder;
use crate::output::{input_paths, predictions, privacy_of};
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

/// A dataset as it was read.
pub(crate) struct Loaded {
    pub store: Arc<Store>,
    pub hash: String,
    pub social: Option<Social>,
}

/// A sweep whose tasks have run.
struct Computed {
    datasets: Vec<Loaded>,
    coordinator: Arc<Coordinator>,
    folder: Option<RunFolder>,
    privacy: Privacy,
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
        let Computed { datasets, coordinator, folder, privacy } =
            self.compute(Part::WHOLE, spool, &pool, monitor)?;

        let report = self.report(datasets, coordinator.scores());
        if let Some(path) = &self.output.predictions {
            pool.install(|| predictions::write(path, &privacy, &self.data, &coordinator, monitor))?;
        }
        if let Some(folder) = folder {
            folder.finish(&report, &coordinator, started, monitor)?;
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
        self.compute(part, None, &resources::pool(self.resources.threads)?, monitor)?;
        monitor
            .note(format!("Part {part} is done. The same command without --part merges the parts"));
        Ok(())
    }

    /// Reads the data and times a few tasks. It writes nothing.
    pub fn forecast(&self, monitor: &Monitor) -> Result<Forecast> {
        let pool = &resources::pool(self.resources.threads)?;
        let resources = resources::worker_resources(pool)?;
        let mut forecast =
            Forecast { plan: self.plan.clone(), trials: Vec::new(), threads: resources.threads };
        for (data, input) in self.data.iter().zip(self.open()?) {
            for scheduled in pool.install(|| self.load(data, &input, monitor))?.1 {
                forecast.trials.push(TrialForecast {
                    dataset: data.name.clone(),
                    is_validation: scheduled.trial.goal != Goal::Test,
                    tests: scheduled.schedule.tests() as u64,
                    tasks: scheduled.schedule.tasks() as u64,
                    cpu_seconds: scheduled.estimate(resources, monitor)?.as_secs_f64(),
                });
            }
        }
        Ok(forecast)
    }

    /// The files and folders that the sweep reads: its data, side files and plan.
    pub fn input_paths(&self) -> Vec<&Path> {
        self.data.iter().flat_map(input_paths).chain(self.plan_file.as_deref()).collect()
    }

    /// The limit that the inputs set on who may read the sweep's files.
    pub fn privacy(&self) -> Privacy {
        privacy_of(&self.input_paths())
    }

    fn compute(
        &self,
        part: Part,
        spool: Option<&Path>,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<Computed> {
        let resources = resources::worker_resources(pool)?;
        let inputs = self.open()?;
        self.check_output(&inputs)?;
        let privacy = self.privacy();
        let listener = self.resources.listener()?;

        let load = |(data, input)| pool.install(|| self.load(data, &input, monitor));
        let loaded = self.data.iter().zip(inputs).map(load);
        let (datasets, trials): (Vec<_>, Vec<_>) = loaded.collect::<Result<_>>()?;
        let claim = |folder| {
            let (identity, overwrite) = (identity(self, &datasets), self.output.overwrite);
            let stores = Vec::from_iter(datasets.iter().map(|dataset| &*dataset.store));
            RunFolder::claim(
                folder,
                identity,
                &stores,
                self.to_plan_file(),
                overwrite,
                privacy.clone(),
            )
        };
        let folder = self.output.folder.as_deref().map(claim).transpose()?;
        let checkpoint = match &folder {
            Some(folder) => Some(folder.checkpoint()?),
            None => {
                spool.map(|spool| Checkpoint::open(spool, &Privacy::owner_only())).transpose()?
            }
        };
        let work = Work {
            trials: trials.into_iter().flatten().collect(),
            checkpoint,
            keep_outcomes: self.output.predictions.is_some(),
        };
        let coordinator = Coordinator::run(work, part, resources, listener, monitor)?;
        Ok(Computed { datasets, coordinator, folder, privacy })
    }

    /// Checks the request, and returns each dataset's files.
    pub(crate) fn open(&self) -> Result<Vec<Input>> {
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
            self.plan.check_social(side.social.is_some(), side.categories.is_some())?;
            if self.data[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Request(format!(
                    "two datasets are called {name:?}; name them with NAME=PATH"
                )));
            }
        }
        self.data.iter().map(|data| data.open(false)).collect()
    }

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

    pub(crate) fn load(
        &self,
        data: &Data,
        input: &Input,
        monitor: &Monitor,
    ) -> Result<(Loaded, Vec<Scheduled>)> {
        let dataset = Dataset::load(data, input, &self.plan, monitor)?;
        let (store, hash) = (Arc::clone(&dataset.store), dataset.store.content_hash()?.to_string());
        let trials = dataset.into_trials(&self.plan, self.resources.shards)?;
        let social = social(&trials[0].trial)?;
        let levels = trials[0].trial.scale.levels;
        if levels > MOST_DENSE_LEVELS.into() {
            monitor.note(format!(
                "The scale has {levels} steps, too many for the fastest kernel. If this is slow, round \
                 the ratings"
            ));
        }
        Ok((Loaded { store, hash, social }, trials))
    }

    /// `scores` are those of each trial.
    pub(crate) fn report(
        &self,
        datasets: Vec<Loaded>,
        mut scores: impl Iterator<Item = Scores>,
    ) -> Report {
        let dataset = |(data, Loaded { store, hash, social }): (&Data, Loaded)| {
            let test = scores.next().expect("each dataset has its test");
            let validation = self.plan.validate.then(|| scores.next()).flatten();
            let reading = data.entries(file_name).into_iter();
            DatasetReport {
                name: data.name.clone(),
                file: file_name(&data.path),
                reading: reading.map(|(key, text)| (key.into(), text)).collect(),
                hash,
                version: env!("CARGO_PKG_VERSION").into(),
                plan: self.plan.clone(),
                summary: *store.summary(),
                census: test.census,
                tables: ResultTable::all(&self.plan, &test, validation.as_ref()),
                windows: Vec::new(),
                social,
                model: None,
                clipping: None,
            }
        };
        Report { datasets: self.data.iter().zip(datasets).map(dataset).collect() }
    }
}

/// Returns the part of `run.json` that tells this sweep from any other.
fn identity(sweep: &Sweep, datasets: &[Loaded]) -> Value {
    let dataset = |(data, of): (&Data, &Loaded)| {
        let mut dataset = json!({ "name": data.name, "hash": of.hash });
        if let Some(social) = &of.social {
            dataset["social_hash"] = json!(social.hash);
        }
        dataset
    };
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "plan": sweep.plan,
        "datasets": sweep.data.iter().zip(datasets).map(dataset).collect::<Value>(),
    })
}

/// A report gets shared, so it names no folder.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(".".as_ref()).to_string_lossy().into()
}

fn social(test: &Trial) -> Result<Option<Social>> {
    let Some(hash) = test.side_data.hash() else { return Ok(None) };
    let tested = test.each(|user, split| Ok(split.hidden.items.first().map(|_| user)))?;
    let reach = Reach::of(test, &Vec::from_iter(tested.into_iter().flatten()))?;
    Ok(Some(Social { hash, reach }))
}
