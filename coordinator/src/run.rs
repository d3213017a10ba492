//! Runs a sweep's tasks to the end, on local threads and on the workers that join.

use std::sync::Arc;

use raisweep_common::{Error, Goal, Monitor, Progress, Result, Stage};
use raisweep_worker::WorkerResources;

use crate::{Coordinator, Listener, Part, Work, local};

impl Coordinator {
    /// Computes the blocks of `part` that the checkpoint lacks. Without a listener, the threads of
    /// `resources` run the tasks. With a listener, its local threads and the workers that join do.
    pub fn run(
        work: Work,
        part: Part,
        resources: WorkerResources,
        listener: Option<Listener>,
        monitor: &Monitor,
    ) -> Result<Arc<Self>> {
        let new = || Self::new(work, part, listener.is_some(), monitor);
        let coordinator = Arc::new(resources.pool.install(new)?);
        coordinator.run_tasks(resources, listener)?;
        Ok(coordinator)
    }

    fn run_tasks(
        self: &Arc<Self>,
        resources: WorkerResources,
        listener: Option<Listener>,
    ) -> Result<()> {
        if self.is_done() {
            return listener.map_or(Ok(()), |listener| listener.close());
        }
        let stage = match self.work().trials[0].trial.goal {
            Goal::Recommend(_) => Stage::Recommending,
            _ => Stage::Sweeping,
        };
        self.monitor.tell(Progress::Begin(stage, Some(self.task_count() as u64)));
        let has_others = listener.is_some();
        let threads = listener.as_ref().map_or(resources.threads, Listener::local_threads);
        let resources = WorkerResources { threads, ..resources };
        std::thread::scope(|scope| {
            if threads > 0 {
                let worker = local::join(self, resources);
                scope.spawn(move || local::work(self, worker, resources, has_others));
            }
            if let Some(listener) = listener {
                listener.serve(self).unwrap_or_else(|error| self.abort(error));
            }
        });
        self.monitor.tell(Progress::End);
        match self.failure().take() {
            Some(error) => Err(error),
            None if self.is_done() => Ok(()),
            None => Err(Error::Interrupted),
        }
    }
}
