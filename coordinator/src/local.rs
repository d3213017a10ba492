//! The coordinator's own threads, as one more worker.

use std::time::Instant;

use raisweep_common::{Monitor, Result, Task, TaskResult};
use raisweep_worker::{TaskSource, WorkerPool, WorkerResources, cpu_seconds, process_name};

use crate::{Coordinator, WorkerRecord};

/// Registers the coordinator's own threads as a worker, and returns the worker's number.
pub fn join(coordinator: &Coordinator, resources: WorkerResources) -> usize {
    let (name, backend) = (process_name(), resources.backend.to_string());
    let record =
        WorkerRecord { name, backend, threads: resources.threads, ..WorkerRecord::default() };
    coordinator.queue().join(record, None)
}

/// Runs tasks on the coordinator's own threads. With `has_others`, idle threads wait until the
/// sweep ends, since a remote worker's tasks may be released.
pub fn work(
    coordinator: &Coordinator,
    worker: usize,
    resources: WorkerResources,
    has_others: bool,
) {
    let (work, start) = (coordinator.work(), cpu_seconds());
    let trials = work.trials.iter().map(|of| (&of.trial, &of.models)).collect();
    let source = Local { coordinator, worker, has_others };
    let worked = WorkerPool::new(trials, coordinator.training_sets(), resources)
        .run(&source, &coordinator.monitor);
    worked.unwrap_or_else(|error| coordinator.abort(error));
    let mut queue = coordinator.queue();
    queue.members[worker].record.cpu_seconds = cpu_seconds() - start;
    queue.leave(worker);
}

struct Local<'a> {
    coordinator: &'a Coordinator,
    worker: usize,
    has_others: bool,
}

impl TaskSource for Local<'_> {
    fn next(&self, thread: u32) -> Result<Option<(usize, Task)>> {
        loop {
            let id = self.coordinator.queue().next(self.worker, thread, Instant::now());
            if id.is_some() || !self.has_others {
                return Ok(id.map(|id| (id, self.coordinator.task(id))));
            }
            self.coordinator.monitor.sleep(Monitor::POLL_INTERVAL)?;
        }
    }

    fn deliver(&self, id: usize, result: Result<TaskResult>) -> Result<()> {
        match result {
            Ok(result) => self.coordinator.accept(self.worker, id, result),
            Err(error) => self.coordinator.abort(error),
        }
        self.coordinator.monitor.check()
    }
}
