//! How work is spread out, which changes no result.

use std::num::NonZeroU32;

use bytesize::ByteSize;
use raisweep_common::{Error, Result};
use raisweep_coordinator::{Listen, Listener, Schedule};
use raisweep_worker::{Backend, WorkerResources};
use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: u32 = 1024;

/// The most threads of a Rayon pool. Each idle one looks for work at every other, so the cost of
/// waking a pool grows with the square of its size.
const LARGEST_POOL: u32 = 128;

/// However small the input, a pool may have so many threads.
const SMALL_POOL: u32 = 8;

/// A larger pool has a thread for each so many bytes of input, at most.
const BYTES_PER_THREAD: u64 = 512 << 10;

/// How work is spread out. No result depends on these choices.
#[derive(Debug, Clone)]
pub struct Resources {
    /// The number of threads. `None` uses every core.
    pub threads: Option<NonZeroU32>,
    /// The number of parts into which the candidate neighbours are split.
    pub shards: NonZeroU32,
    /// The bytes that a worker should stay within, for which it may get more than `shards`.
    pub memory: Option<u64>,
    /// How to listen for workers. `None` runs all tasks in this process.
    pub listen: Option<Listen>,
}

impl Default for Resources {
    fn default() -> Self {
        Self { threads: None, shards: NonZeroU32::MIN, memory: None, listen: None }
    }
}

impl Resources {
    /// Parses the size of some [memory](Self::memory), such as `16G` or `1.5GiB`.
    pub fn parse_memory(text: &str) -> Result<u64, String> {
        let size = text.parse::<ByteSize>().ok().filter(|_| text.ends_with(char::is_alphabetic));
        size.map(|size| size.as_u64())
            .ok_or("write a size with its unit, such as 500M or 16G".into())
    }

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

/// Builds the pool that reads and prepares an input of so many `bytes`, if its size is known. The
/// pool has `threads` threads, or with `None` one for each core, unless so many would only cost time.
pub(crate) fn pool(threads: Option<NonZeroU32>, bytes: Option<u64>) -> Result<ThreadPool> {
    at_most("--threads", threads.map_or(0, NonZeroU32::get), MOST_THREADS)?;
    let useful = bytes.unwrap_or(u64::MAX) / BYTES_PER_THREAD;
    let useful = useful.clamp(SMALL_POOL.into(), LARGEST_POOL.into()) as u32;
    let size = thread_count(threads).min(useful) as usize;
    ThreadPoolBuilder::new().num_threads(size).build().map_err(Error::no_threads)
}

/// The resources for running `threads` tasks at once, or with `None`, one for each core.
pub(crate) fn worker_resources(
    pool: &ThreadPool,
    threads: Option<NonZeroU32>,
) -> Result<WorkerResources<'_>> {
    Ok(WorkerResources { threads: thread_count(threads), pool, backend: Backend::from_env()? })
}

pub(crate) fn thread_count(threads: Option<NonZeroU32>) -> u32 {
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    threads.map_or_else(cores, NonZeroU32::get)
}

fn at_most(flag: &str, value: u32, most: u32) -> Result<()> {
    match value <= most {
        true => Ok(()),
        false => Err(Error::Request(format!("{flag} may be at most {most}"))),
    }
}
