//! How work is spread out, which changes no result.

use std::num::NonZeroU32;

use raisweep_common::{Error, Result};
use raisweep_coordinator::{Listen, Schedule};
use raisweep_worker::{Backend, Means};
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
    /// The tasks that this process runs at once beside those workers.
    pub local_threads: u32,
}

impl Default for Resources {
    fn default() -> Self {
        Self { threads: None, shards: NonZeroU32::MIN, listen: None, local_threads: 0 }
    }
}

impl Resources {
    /// What this process runs tasks with.
    pub(crate) fn means<'p>(&self, pool: &'p ThreadPool) -> Result<Means<'p>> {
        let threads = if self.listen.is_some() {
            self.local_threads
        } else {
            pool.current_num_threads() as u32
        };
        Ok(Means { threads, pool, backend: Backend::from_env()? })
    }

    pub(crate) fn check(&self) -> Result<()> {
        at_most("--shards", self.shards.get(), Schedule::MOST_SHARDS)?;
        at_most("--local-threads", self.local_threads, MOST_THREADS)
    }
}

/// A pool of so many threads, or of one for each core.
pub(crate) fn pool(threads: Option<NonZeroU32>) -> Result<ThreadPool> {
    let threads = threads.map_or(0, NonZeroU32::get);
    at_most("--threads", threads, MOST_THREADS)?;
    ThreadPoolBuilder::new().num_threads(threads as usize).build().map_err(Error::no_threads)
}

fn at_most(flag: &str, value: u32, most: u32) -> Result<()> {
    match value <= most {
        true => Ok(()),
        false => Err(Error::Request(format!("{flag} may be at most {most}"))),
    }
}
