//! Runs a sweep: reads its datasets, computes their trials, and writes the results.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use raisweep_common::{Error, Monitor, Result, TestKind};
use raisweep_coordinator::{Checkpoint, Coordinator, Listener, Part, Scheduled, Work};
use raisweep_files::{Privacy, Scratch};
use raisweep_report::{DatasetReport, Report};
use rayon::ThreadPool;

use super::model_source::ModelSource;
use super::swept::{SweptDataset, distinct_plans};
use crate::output::run_folder::RunFolder;
use crate::output::run_identity::RunIdentity;
use crate::output::{Cases, spooled};
use crate::{Output, Sweep, resources};

/// A sweep whose tasks are ready to run.
pub(crate) struct Started<'a> {
    pub datasets: Vec<SweptDataset<'a>>,
    pub trials: Vec<Scheduled>,
    pub folder: Option<RunFolder>,
    privacy: Privacy,
    listener: Option<Listener>,
    threads: Option<NonZeroU32>,
}

impl<'a> Started<'a> {
    /// Runs the tasks of a part that `checkpoint` lacks.
    pub fn compute(
        self,
        part: Part,
        checkpoint: Option<Checkpoint>,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<Computed<'a>> {
        let Self { datasets, trials, folder, privacy, listener, threads } = self;
        let (work, resources) =
            (Work { trials, checkpoint }, resources::worker_resources(pool, threads)?);
        let coordinator = Coordinator::run(work, part, resources, listener, monitor)?;
        Ok(Computed { datasets, coordinator, folder, privacy })
    }
}

/// A sweep whose tasks have run.
pub(crate) struct Computed<'a> {
    datasets: Vec<SweptDataset<'a>>,
    coordinator: Arc<Coordinator>,
    folder: Option<RunFolder>,
    privacy: Privacy,
}

impl Computed<'_> {
    /// The results. The advised cuts' savings are counted on the threads of `pool`.
    pub fn report(&self, pool: &ThreadPool) -> Result<Report> {
        let scores = Vec::from_iter(self.coordinator.scores());
        let with_savings = |dataset: &SweptDataset| {
            let report = dataset.report(&scores);
            Ok(DatasetReport { savings: pool.install(|| dataset.savings(&report))?, ..report })
        };
        Ok(Report { datasets: self.datasets.iter().map(with_savings).collect::<Result<_>>()? })
    }

    /// The cases of a test that some dataset had.
    pub fn cases(&self, test: TestKind) -> Cases<'_> {
        let trials = self.datasets.iter().flat_map(|dataset| {
            let name = dataset.data.name.as_str();
            let tests = dataset.models_in(test).flat_map(|model| model.tests().zip(1..));
            tests.map(move |(place, window)| (name, window, place))
        });
        Cases::new(&self.coordinator, trials)
    }

    /// Writes the files that `output` asks for.
    pub fn write(
        self,
        report: &Report,
        output: &Output,
        started: Instant,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<()> {
        for (test, path) in output.cases_files() {
            pool.install(|| self.cases(test).write(path, &self.privacy, monitor))?;
        }
        if let Some(folder) = self.folder {
            folder.finish(report, &self.coordinator, started, monitor)?;
        }
        for path in output.cases_files().map(|(_, path)| path).chain(output.folder.as_deref()) {
            monitor.note(format!("Wrote {}", path.display()));
        }
        Ok(())
    }
}

impl Sweep {
    /// Computes whatever the output folder's checkpoint lacks, and writes the results. What can be
    /// refused is refused before the long work starts.
    pub fn run(&self, monitor: &Monitor) -> Result<Report> {
        let (started, pool) = (Instant::now(), self.pool()?);
        let (output, sweep) = (&self.output, self.with_holdout_of_folder(monitor)?);
        // The cases wait on disk until all are in, in a checkpoint of their own if need be.
        let needs_spool = output.cases_files().next().is_some() && output.folder.is_none();
        let spool = needs_spool.then(Scratch::create).transpose()?;
        let computed = sweep.compute(Part::WHOLE, spool.as_ref(), &pool, monitor)?;
        let report = computed.report(&pool)?;
        computed.write(&report, output, started, &pool, monitor).map(|()| report)
    }

    /// Computes a share of the sweep into the output folder's checkpoint, beside any other parts.
    pub fn run_part(&self, part: Part, monitor: &Monitor) -> Result<()> {
        if self.output.folder.is_none() {
            return Err(Error::Request("--part needs --out, where the parts meet".into()));
        }
        let pool = &self.pool()?;
        self.with_holdout_of_folder(monitor)?.compute(part, None, pool, monitor)?;
        monitor.note(part.done());
        Ok(())
    }

    /// Runs the built-in models' tasks of a part. Without an output folder, the finished blocks go
    /// to any `spool`.
    fn compute(
        &self,
        part: Part,
        spool: Option<&Scratch>,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<Computed<'_>> {
        let started = self.start(ModelSource::BuiltIn, pool, monitor)?;
        let checkpoint = match &started.folder {
            Some(folder) => Some(folder.checkpoint()?),
            None => spool.map(spooled).transpose()?,
        };
        started.compute(part, checkpoint, pool, monitor)
    }

    /// Checks the request, reads the data, and claims any output folder.
    pub(crate) fn start(
        &self,
        model_source: ModelSource,
        pool: &ThreadPool,
        monitor: &Monitor,
    ) -> Result<Started<'_>> {
        let inputs = self.open(model_source)?;
        self.check_output(&inputs, model_source)?;
        let privacy = self.privacy();
        let listener = self.resources.listener()?;

        let (datasets, trials) = self.load(inputs, model_source, pool, monitor)?;
        let claim = |folder| {
            let described = datasets.iter().map(|dataset| (dataset.identity(), &*dataset.store));
            let identity = RunIdentity::new(&distinct_plans(&datasets), described.collect());
            let plan_file = (!self.repeats_plan_file_of_folder()).then(|| self.to_plan_file());
            RunFolder::claim(folder, &identity, plan_file, self.output.overwrite, privacy.clone())
        };
        let folder = self.output.folder.as_deref().map(claim).transpose()?;
        Ok(Started { datasets, trials, folder, privacy, listener, threads: self.resources.threads })
    }
}
