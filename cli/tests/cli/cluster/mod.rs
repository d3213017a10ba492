//! Workers, joining, failures and checkpoints.

mod bad_workers;
mod checkpoint;
mod failures;
mod joining;
pub mod same_answer;
