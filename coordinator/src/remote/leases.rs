//! Drops silent workers, and fails the sweep if it has had no workers for too long.

use std::time::{Duration, Instant};

use raisweep_common::{Error, Monitor, Progress, Result};

use crate::{Coordinator, Listen};

/// Checks the workers' leases until the sweep ends.
pub async fn watch(coordinator: &Coordinator, options: &Listen) -> Result<()> {
    let (monitor, wait) = (&coordinator.monitor, options.wait.as_secs_f64());
    let (mut workers, mut since) = (None, Instant::now());
    while monitor.check().is_ok() {
        let present = drop_silent(coordinator, options.lease)?;
        if workers.replace(present) != Some(present) {
            monitor.tell(Progress::Workers(present));
            since = Instant::now();
            if present == 0 {
                monitor.note(format!("There are no workers; waiting up to {wait}s for one"));
            }
        }
        if present == 0 && since.elapsed() >= options.wait {
            return Err(Error::Cluster(format!(
                "gave up after {wait}s without workers; start some, or raise --wait"
            )));
        }
        tokio::time::sleep(2 * Monitor::POLL_INTERVAL).await;
    }
    Ok(())
}

/// Drops the workers that have been silent for longer than `lease`, and returns how many are left.
fn drop_silent(coordinator: &Coordinator, lease: Duration) -> Result<usize> {
    let (mut queue, seconds) = (coordinator.queue(), lease.as_secs_f64());
    for worker in queue.silent(lease, Instant::now()) {
        let name = queue.members[worker].record.name.clone();
        coordinator.monitor.note(format!("Worker {name} is lost: it was silent for {seconds}s"));
        queue.lose(worker).map_err(|(task, losses)| {
            Error::Cluster(format!(
                "{losses} workers were lost while they ran task {task}, the last {name}; \
                 if they ran out of memory, raise --shards"
            ))
        })?;
    }
    Ok(queue.present())
}
