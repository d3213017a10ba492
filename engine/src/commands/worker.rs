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
    /// The file that the sweep writes, or will write.
    pub join_file: PathBuf,
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
    /// Where streamed data is kept for good. With `None`, it is kept in a private folder for
    /// temporary files, and only while a worker on this node uses it.
    pub cache: Option<PathBuf>,
    /// How long to go on without a coordinator.
    pub wait: Duration,
}

impl Worker {
    /// Returns when the sweep is done.
    pub fn run(&self, monitor: &Monitor) -> Result<()> {
        let pool = resources::pool(self.threads)?;
        let resources = resources::worker_resources(&pool)?;
        work_remotely(&self.join_file, self.cache.as_deref(), self.wait, resources, monitor)
    }
}
