//! Goes through a trial's shards, with one in memory at a time.

use std::ops::Range;

use raisweep_common::Result;
use rayon::ThreadPool;

use crate::latest::Latest;

/// What was prepared from the latest shard. With only one shard, all tasks share it.
pub struct ShardCache<'a, T> {
    shards: &'a [Range<u32>],
    pub pool: &'a ThreadPool,
    latest: Latest<Range<u32>, T>,
}

impl<'a, T: Send> ShardCache<'a, T> {
    /// Returns an empty cache. The shards will be prepared on `pool`.
    pub fn new(shards: &'a [Range<u32>], pool: &'a ThreadPool) -> Self {
        Self { shards, pool, latest: Latest::default() }
    }

    /// The number of shards.
    pub fn count(&self) -> usize {
        self.shards.len()
    }

    /// Whether there is just one shard.
    pub fn is_whole(&self) -> bool {
        self.shards.len() == 1
    }

    /// Calls `visit` with what `prepare` makes of each shard's users, and whether it is the last.
    pub fn each(
        &self,
        prepare: impl Fn(Range<u32>) -> Result<T> + Sync,
        mut visit: impl FnMut(&T, bool) -> Result<()>,
    ) -> Result<()> {
        self.shards.iter().zip(1..).try_for_each(|(users, number)| {
            let make = || self.pool.install(|| prepare(users.clone()));
            visit(&*self.latest.get_or_make(users.clone(), make)?, number == self.shards.len())
        })
    }
}
