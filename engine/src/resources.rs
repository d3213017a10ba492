//! How work is spread out, which changes no result.

use std::num::NonZeroU32;

use raisweep_common::{Error, Result};
use raisweep_coordinator::{Listen, Listener, Schedule};
use raisweep_worker::{Backend, WorkerResources};
use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: u32 = 1024;

/// How work is spread out. No result depends on these choices.
#[derive(Debug, Clone)]
pub struct Resources {
    /// The number of threads. `None` uses every core.
    pub threads: Option<NonZeroU32>,
    /// The number of parts into which the candidate neighbours are split.
    pub shards: NonZeroU32,
    /// How to listen for workers. `None` runs all tasks in this process.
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
        Backend::from_env()?;
        let local_threads = self.listen.as_ref().map_or(0, |listen| listen.local_threads);
        at_most("--local-threads", local_threads, MOST_THREADS)
    }

    /// Binds the port, if workers are wanted. Call it before reading the data, or workers might
    /// mistake an earlier run's join file for the current one.
    pub(crate) fn listener(&self) -> Result<Option<Listener>> {
        self.listen.clone().map(Listener::bind).transpose()
    }
}

/// Builds a pool of `threads` threads. With `None`, the pool has a thread for each core.
pub(crate) fn pool(threads: Option<NonZeroU32>) -> Result<ThreadPool> {
    let threads = threads.map_or(0, NonZeroU32::get);
    at_most("--threads", threads, MOST_THREADS)?;
    ThreadPoolBuilder::new().num_threads(threads as usize).build().map_err(Error::no_threads)
}

/// The resources for running as many tasks at once as `pool` has threads.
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
