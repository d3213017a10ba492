//! `raisweep worker`: runs another process's tasks.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use raisweep_common::{Monitor, Result};
use raisweep_worker::work_remotely;

use crate::resources;

/// Works for a sweep that listens for workers.
#[derive(Debug, Clone)]
pub struct Worker {
    /// The join file that the sweep has written, or will write.
    pub join_file: PathBuf,
    /// The number of threads. `None` uses every core.
    pub threads: Option<NonZeroU32>,
    /// The folder in which data fetched from the coordinator is kept permanently. With `None`, the
    /// data is kept in a private temporary folder, and only while a worker on this node uses it.
    pub cache: Option<PathBuf>,
    /// How long to go on without a coordinator.
    pub wait: Duration,
}

impl Worker {
    /// Joins the sweep, and runs its tasks until it is done.
    pub fn run(&self, monitor: &Monitor) -> Result<()> {
        let pool = resources::pool(self.threads, None)?;
        let resources = resources::worker_resources(&pool, self.threads)?;
        work_remotely(&self.join_file, self.cache.as_deref(), self.wait, resources, monitor)
    }
}
