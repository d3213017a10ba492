//! How work is spread out, which changes no result.

use std::num::NonZeroU32;

use raisweep_common::{Error, Result};
use raisweep_coordinator::{Listen, Listener, Schedule};
use raisweep_worker::{Backend, WorkerResources};
use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: u32 = 1024;

/// How work is spread out. No result depends on it.
#[derive(Debug, Clone)]
pub struct Resources {
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
    /// The number of parts into which the candidate neighbours are split.
    pub shards: NonZeroU32,
    /// With this, workers run the tasks.
    pub listen: Option<Listen>,
}

impl Default for Resources {
    fn default() -> Self {
        Self { threads: None, shards: NonZeroU32::MIN, listen: None }
    }
}

impl Resources {
    pub(crate) fn check(&self) -> Result<()> {
        at_most("--shards", self.shards.get(), Schedule::MOST_SHARDS)?;
        let local_threads = self.listen.as_ref().map_or(0, |listen| listen.local_threads);
        at_most("--local-threads", local_threads, MOST_THREADS)
    }

    /// Takes the port, if workers are wanted. This comes before the reading, or they might take an
    /// earlier run's join file for this one's.
    pub(crate) fn listener(&self) -> Result<Option<Listener>> {
        self.listen.clone().map(Listener::bind).transpose()
    }
}

/// A pool of so many threads, or of one for each core.
pub(crate) fn pool(threads: Option<NonZeroU32>) -> Result<ThreadPool> {
    let threads = threads.map_or(0, NonZeroU32::get);
    at_most("--threads", threads, MOST_THREADS)?;
    ThreadPoolBuilder::new().num_threads(threads as usize).build().map_err(Error::no_threads)
}

/// For running a task on each of a pool's threads.
pub(crate) fn worker_resources(pool: &ThreadPool) -> Result<WorkerResources<'_>> {
    Ok(WorkerResources {
        threads: pool.current_num_threads() as u32,
        pool,
        backend: Backend::from_env()?,
    })
}

fn at_most(flag: &str, value: u32, most: u32) -> Result<()> {
    match value <= most {
        true => Ok(()),
        false => Err(Error::Request(format!("{flag} may be at most {most}"))),
    }
}
