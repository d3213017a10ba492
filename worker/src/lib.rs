//! Runs tasks: prunes a shard of candidates, weighs them against a block of targets, and collects
//! each target's neighbours. The tasks come from a coordinator in this process, or over gRPC.

mod cost;
mod crew;
mod dense;
mod fit;
mod kernels;
mod limbs;
mod lists;
mod neighbourhood;
mod passes;
mod process;
mod raters;
mod remote;
mod shard;
mod sharing;
mod shortlist;
mod simd;
mod similarity;
mod slots;
mod sparse;
#[cfg(test)]
mod tests;

pub use crew::{TaskSource, WorkerPool, WorkerResources};
pub use dense::WORD_LEVELS as MOST_DENSE_LEVELS;
pub use fit::fit_drift;
pub use lists::{Contribution, NeighbourSet, WeightedNeighbour};
pub use process::{cpu_seconds, host_name, process_name};
pub use remote::work_remotely;
pub use simd::Backend;
