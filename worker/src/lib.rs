//! Runs tasks: prunes a shard of candidates, weighs them against a block of targets, and collects
//! each target's neighbours. The tasks come from a coordinator in this process, or over gRPC.

mod cost;
mod dense;
mod kernels;
mod latest;
mod lists;
mod models;
mod neighbourhood;
mod panel_limits;
mod parallel;
mod parts;
mod passes;
mod pool;
mod process;
mod ranking;
mod remote;
mod runner;
mod shard;
mod sharing;
mod shortlist;
mod simd;
mod similarity;
mod sparse;
mod split_tallies;
#[cfg(test)]
mod tests;
mod weighted_neighbour;

pub use lists::neighbour_set::{Contribution, NeighbourSet};
pub use models::{External, Models, Predictor, UserRatings, influencers, influencers_for};
pub use panel_limits::WORD_LEVELS as MOST_DENSE_LEVELS;
pub use parts::{finish_parts, merge_parts};
pub use pool::{TaskSource, WorkerPool, WorkerResources};
pub use process::{cpu_seconds, host_name, process_name};
pub use ranking::{ScoreParts, TrainingSets, UNFADED, fades, score_parts};
pub use remote::work_remotely;
pub use simd::Backend;
pub use weighted_neighbour::WeightedNeighbour;
