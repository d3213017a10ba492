//! What a worker has to work with: its resources, and each trial's data.

use std::ops::Range;

use raisweep_common::Trial;
use rayon::ThreadPool;

use crate::models::Models;
use crate::simd::Backend;

/// The threads and CPU instructions that a worker may use.
#[derive(Clone, Copy)]
pub struct WorkerResources<'a> {
    /// The number of tasks to run at once.
    pub threads: u32,
    /// The Rayon pool on which shards are prepared.
    pub pool: &'a ThreadPool,
    /// The instructions of the dense kernel.
    pub backend: Backend,
}

/// What a worker needs to run one trial's tasks.
#[derive(Clone, Copy)]
pub struct TrialJob<'a> {
    /// One window of one dataset.
    pub trial: &'a Trial,
    /// The models that predict in the trial.
    pub models: &'a Models,
    /// The candidates of each shard.
    pub shards: &'a [Range<u32>],
}
