//! How work is spread out, which changes no result.

use std::num::NonZeroU32;

use raisweep_common::{Error, Result};
use raisweep_coordinator::Schedule;

/// How work is spread out. No result depends on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Resources {
    /// `None` uses every core.
    pub threads: Option<NonZeroU32>,
    /// The number of parts into which the candidate neighbours are split.
    pub shards: NonZeroU32,
}

impl Default for Resources {
    fn default() -> Self {
        Self { threads: None, shards: NonZeroU32::MIN }
    }
}

impl Resources {
    const MOST_THREADS: u32 = 1024;

    /// Runs `work` on a pool of threads of its own.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads = self.threads.map_or(0, NonZeroU32::get);
        let limits = [
            ("--threads", threads, Self::MOST_THREADS),
            ("--shards", self.shards.get(), Schedule::MOST_SHARDS),
        ];
        if let Some((flag, _, most)) = limits.into_iter().find(|(_, value, most)| value > most) {
            return Err(Error::Request(format!("{flag} may be at most {most}")));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build();
        pool.map_err(|cause| {
            Error::Request(format!("cannot start threads ({cause}); lower --threads"))
        })?
        .install(work)
    }
}
