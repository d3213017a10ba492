//! The coordinator's own threads, as one more worker.

use std::sync::Condvar;
use std::time::Instant;

use raisweep_common::{Assignment, Monitor, Result, TaskResult};
use raisweep_worker::{TaskSource, WorkerPool, WorkerResources, cpu_seconds, process_name};

use crate::{Coordinator, Scheduled, WorkerRecord};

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
    let trials = work.trials.iter().map(Scheduled::job).collect();
    let source = Local { coordinator, worker, has_others, changed: Condvar::new() };
    let worked = WorkerPool::new(trials, resources).run(
        &source,
        coordinator.task_count(),
        &coordinator.monitor,
    );
    worked.unwrap_or_else(|error| coordinator.abort(error));
    let mut queue = coordinator.queue();
    queue.members[worker].record.cpu_seconds = cpu_seconds() - start;
    queue.leave(worker);
}

struct Local<'a> {
    coordinator: &'a Coordinator,
    worker: usize,
    has_others: bool,
    /// Each thread that stops waiting wakes the next, so all go on soon after a round ends.
    changed: Condvar,
}

impl TaskSource for Local<'_> {
    fn next(&self, thread: u32) -> Result<Option<Assignment>> {
        let mut queue = self.coordinator.queue();
        loop {
            let grant = queue.next(self.worker, thread, Instant::now());
            if grant.is_some() || !(self.has_others || queue.has_free_tasks()) {
                drop(queue);
                self.changed.notify_one();
                return Ok(grant.map(|grant| self.coordinator.assignment(grant)));
            }
            let woken = self.changed.wait_timeout(queue, Monitor::POLL_INTERVAL);
            queue = woken.expect("the queue doesn't panic").0;
            self.coordinator.monitor.check()?;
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
