//! `raisweep sweep`: from ratings to a verdict.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use raisweep_common::{Error, Monitor, Plan, Result};
use raisweep_coordinator::{
    Checkpoint, Coordinator, Dataset, Listener, Part, Schedule, Table, Work,
};
use raisweep_formats::{Input, Options};
use raisweep_report::{DatasetReport, Report};
use raisweep_worker::{Backend, MOST_DENSE_LEVELS, Means};
use rayon::ThreadPool;

use crate::run_folder::RunFolder;
use crate::{Data, Output, Resources, data, predictions, resources};

/// Evaluates every setting of a plan on some datasets.
#[derive(Debug, Clone)]
pub struct Sweep {
    /// The datasets.
    pub data: Vec<Data>,
    /// How to read them.
    pub options: Options,
    /// What to compute.
    pub plan: Plan,
    /// How to spread the work.
    pub resources: Resources,
    /// Which files to write.
    pub output: Output,
}

impl Sweep {
    /// A sweep on every core that writes no file.
    pub fn new(data: Vec<Data>, plan: Plan) -> Self {
        Self {
            data,
            options: Options::default(),
            plan,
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
        let spool = needs_spool.then(data::scratch_folder).transpose()?;
        let spool = spool.as_ref().map(AsRef::as_ref);
        let (coordinator, folder) = self.compute(Part::WHOLE, spool, &pool, monitor)?;

        let report = self.report(&coordinator);
        if let Some(path) = &self.output.predictions {
            pool.install(|| predictions::write(path, &self.data, &coordinator, monitor))?;
        }
        folder.map(|folder| folder.finish(&report, &coordinator, started)).transpose()?;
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

    fn compute(
        &self,
        part: Part,
        spool: Option<&Path>,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<(Arc<Coordinator>, Option<RunFolder>)> {
        let Resources { listen, local_threads, .. } = &self.resources;
        let threads =
            if listen.is_some() { *local_threads } else { pool.current_num_threads() as u32 };
        let means = Means { threads, pool, backend: Backend::from_env()? };
        let inputs = self.check()?;
        let listener = listen.clone().map(Listener::bind).transpose()?;

        let (coordinator, folder) = pool.install(|| {
            let datasets =
                self.data.iter().zip(inputs).map(|(data, input)| self.load(data, &input, monitor));
            let datasets = datasets.collect::<Result<Vec<_>>>()?;
            let folder = self.claim_folder(&datasets)?;
            let checkpoint =
                folder.as_ref().map(RunFolder::checkpoint).or(spool.map(Checkpoint::open));
            let (plan, keep_outcomes) = (self.plan.clone(), self.output.predictions.is_some());
            let work = Work { plan, datasets, checkpoint: checkpoint.transpose()?, keep_outcomes };
            Ok::<_, Error>((Coordinator::new(work, part, monitor)?, folder))
        })?;
        coordinator.run(means, listener)?;
        Ok((coordinator, folder))
    }

    /// Returns each dataset's files.
    fn check(&self) -> Result<Vec<Input>> {
        self.plan.check()?;
        self.resources.check()?;
        if self.data.is_empty() {
            return Err(Error::Request("there is no dataset to sweep".into()));
        }
        for (at, Data { name, .. }) in self.data.iter().enumerate() {
            if self.data[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Request(format!(
                    "two datasets are called {name:?}; name them with NAME=PATH"
                )));
            }
        }
        let paths: Vec<_> = self.data.iter().map(|data| data.path.as_path()).collect();
        let inputs =
            paths.iter().map(|path| Input::open(&[path], false)).collect::<Result<Vec<_>>>()?;
        let join_file = self.resources.listen.as_ref().map(|listen| &*listen.join_file);
        self.output.check(&data::files(&paths, &inputs), join_file)?;
        Ok(inputs)
    }

    fn load(&self, Data { path, .. }: &Data, input: &Input, monitor: &Monitor) -> Result<Dataset> {
        let (store, _) = data::load(input, &self.options, monitor)?;
        let schedule = (self.plan.check_scale(&store.summary().scale))
            .and_then(|()| Schedule::new(&store, &self.plan, self.resources.shards))
            .map_err(|error| match error {
                Error::Request(problem) => Error::Data { path: path.clone(), problem },
                other => other,
            })?;
        if let levels = store.summary().scale.levels
            && levels > MOST_DENSE_LEVELS.into()
        {
            monitor.note(format!("The scale has {levels} steps, too many for the fastest kernel. If this is slow, round the ratings"));
        }
        Ok(Dataset { store, schedule, file: input.store()?.map(Path::to_owned) })
    }

    fn claim_folder(&self, datasets: &[Dataset]) -> Result<Option<RunFolder>> {
        let Some(folder) = &self.output.folder else { return Ok(None) };
        let names = self.data.iter().map(|data| data.name.as_str());
        let hashes = names.zip(datasets).map(|(name, data)| Ok((name, data.store.content_hash()?)));
        let hashes = hashes.collect::<Result<Vec<_>>>()?;
        RunFolder::claim(folder, &self.plan, &hashes, self.output.overwrite).map(Some)
    }

    fn report(&self, coordinator: &Coordinator) -> Report {
        let dataset = |(place, dataset): (usize, &Dataset)| {
            let scores = coordinator.scores(place);
            DatasetReport {
                name: self.data[place].name.clone(),
                summary: *dataset.store.summary(),
                within_hour: scores.within_hour,
                tables: Table::all(&self.plan, &scores),
            }
        };
        let datasets = coordinator.work().datasets.iter().enumerate().map(dataset).collect();
        Report { plan: self.plan.clone(), datasets }
    }
}
