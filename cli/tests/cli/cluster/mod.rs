//! Workers, joining, failures and checkpoints.

mod checkpoint;
mod failures;
pub mod joining;
mod mock_worker;
pub mod same_answer;
