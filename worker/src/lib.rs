//! Runs tasks: prunes the candidates, weighs them against some targets, and scores the targets'
//! predictions or lists. The tasks come from a coordinator in this process, or over gRPC.

mod batch_log;
mod cost;
mod dense;
mod fit;
mod footprint;
mod gather;
mod job;
mod kernels;
mod latest;
mod lists;
mod models;
mod neighbourhood;
mod panel_limits;
mod parallel;
mod passes;
mod pool;
mod process;
mod ranking;
mod remote;
mod runner;
mod shard;
mod shard_cache;
mod sharing;
mod shortlist;
mod simd;
mod similarity;
mod sparse;
mod split_tallies;
mod team;
#[cfg(test)]
mod tests;
mod weighted_neighbour;

pub use fit::{fit_sample, fitted_models};
pub use footprint::{Footprint, can_be_sharded};
pub use job::{TrialJob, WorkerResources};
pub use lists::neighbour_set::{Contribution, NeighbourSet};
pub use models::{
    External, Models, Predictor, UserRatings, fit_coefficients, influencers, influencers_for,
};
pub use panel_limits::WORD_LEVELS as MOST_DENSE_LEVELS;
pub use pool::{TaskSource, WorkerPool};
pub use process::{cpu_seconds, host_name, process_name};
pub use ranking::{ScoreParts, UNFADED, fades, score_parts};
pub use remote::work_remotely;
pub use simd::Backend;
pub use weighted_neighbour::WeightedNeighbour;
