//! `user-knn` and `trend-knn`: each case's best neighbours in every setting, and their votes.
//!
//! Each cut of each candidate is a *lane*, so one pass over the lanes serves the whole grid. The
//! search keeps a pool of lanes for each cut of the target. A target with popular items goes through
//! all lanes, 512 at a time (`dense.rs`). Any other walks its items' lists of lanes (`sparse.rs`).

mod bit_counts;
mod dense;
mod electorate;
mod index;
mod lanes;
mod pool;
mod prospects;
mod rivals;
mod search;
mod sparse;
mod voting;
mod zones;

pub use index::{COMMON, UserIndex};
pub use search::{Query, UserBuffers};
pub use voting::cast_votes;
