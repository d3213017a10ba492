//! Runs all tasks in this process, one on each of rayon's threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use raisweep_common::{Monitor, Progress, Result};
use raisweep_worker::{Backend, Shard, Worker};

use crate::Merge;

/// Runs the merge's tasks, and hands it their results.
pub fn run_locally(merge: &Merge, backend: Backend, monitor: &Monitor) -> Result<()> {
    let Merge { store, plan, schedule, .. } = *merge;
    let prepare = |users| monitor.check().and_then(|()| Shard::prepare(store, plan, users));
    let shards = schedule.shards().iter().cloned().map(prepare).collect::<Result<Vec<_>>>()?;

    // Tasks start in order, so that few blocks are open at once.
    let (next, tasks) = (AtomicUsize::new(0), schedule.tasks());
    let work = || {
        let mut worker = Worker::new(backend);
        while let task = next.fetch_add(1, Ordering::Relaxed)
            && task < tasks
        {
            let (_, shard) = schedule.place(task);
            merge.accept(task, worker.run(&shards[shard], &merge.task(task), monitor)?)?;
            monitor.tell(Progress::Advance(1));
        }
        Ok(())
    };
    let results =
        rayon::broadcast(|_| work().inspect_err(|_| next.store(tasks, Ordering::Relaxed)));
    results.into_iter().collect()
}
