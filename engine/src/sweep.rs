//! `raisweep sweep`: from ratings to a verdict.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Plan, Progress, Result, Stage, WholeFile};
use raisweep_coordinator::{
    Checkpoint, Coordinator, Dataset, Listener, Part, Schedule, Table, Work,
};
use raisweep_report::{DatasetReport, PREDICTIONS_HEADER, PredictionRows, Report};
use raisweep_worker::{Backend, MOST_DENSE_LEVELS, Means};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::run_folder::RunFolder;
use crate::{Data, Output, Resources, data, resources};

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

impl Sweep {
    /// A sweep on every core that writes no file.
    pub fn new(data: Vec<Data>, plan: Plan) -> Self {
        Self { data, plan, resources: Resources::default(), output: Output::default() }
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
            pool.install(|| self.write_predictions(path, &coordinator, monitor))?;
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
        self.check()?;
        let listener = listen.clone().map(Listener::bind).transpose()?;

        let (coordinator, folder) = pool.install(|| {
            let datasets = self.data.iter().map(|data| self.load(data, monitor));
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

    fn check(&self) -> Result<()> {
        self.plan.check()?;
        self.resources.check()?;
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
        let inputs: Vec<_> = self.data.iter().map(|data| data.path.as_path()).collect();
        self.output.check(&inputs, self.resources.listen.as_ref().map(|listen| &*listen.join_file))
    }

    fn load(&self, Data { path, .. }: &Data, monitor: &Monitor) -> Result<Dataset> {
        let store = data::load(&[path], monitor)?;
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
        Ok(Dataset { store, schedule, file: Store::is_at(path).then(|| path.clone()) })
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

    /// Turns the checkpoint's outcomes into rows, a few blocks at a time.
    fn write_predictions(
        &self,
        path: &Path,
        coordinator: &Coordinator,
        monitor: &Monitor,
    ) -> Result<()> {
        let datasets = &coordinator.work().datasets;
        let blocks: usize = datasets.iter().map(|dataset| dataset.schedule.blocks()).sum();
        monitor.tell(Progress::Begin(Stage::Writing(path), Some(blocks as u64)));
        WholeFile::tidy_beside(path);
        let mut file = WholeFile::create(path)?;
        file.append(PREDICTIONS_HEADER.as_bytes())?;
        for (place, Dataset { store, schedule, .. }) in datasets.iter().enumerate() {
            let rows = PredictionRows::new(&self.data[place].name, store, &self.plan);
            for blocks in
                Vec::from_iter(0..schedule.blocks()).chunks(rayon::current_num_threads().min(16))
            {
                monitor.check()?;
                let texts =
                    blocks.par_iter().map(|&block| rows.of(&coordinator.outcomes(place, block)?));
                texts.collect::<Result<Vec<_>>>()?.iter().try_for_each(|text| file.append(text))?;
                monitor.tell(Progress::Advance(blocks.len() as u64));
            }
        }
        monitor.tell(Progress::End);
        file.commit()
    }
}
