//! Workers, joining, failures and checkpoints.

mod bad_workers;
mod checkpoint;
mod failures;
mod joining;
mod lists;
pub mod same_answer;
mod splitting;
