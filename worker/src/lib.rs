//! Runs one task: prunes a shard of candidates, weighs them against a block of targets, and
//! collects each target's neighbours.

mod block;
mod cost;
mod dense;
mod neighbourhood;
mod raters;
mod shard;
mod shortlist;
mod simd;
mod similarity;
mod sparse;
#[cfg(test)]
mod tests;

pub use block::Worker;
pub use shard::Shard;
pub use simd::Backend;
