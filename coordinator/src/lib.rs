//! Splits a plan into tasks, hands them to workers here or over gRPC, and merges and checkpoints
//! their results.

mod backlog;
mod blocks;
mod checkpoint;
mod coordinator;
mod drift_fit;
mod estimate;
mod fits;
mod local;
mod merge;
mod outcomes;
mod part;
mod remote;
mod run;
mod schedule;
mod task_queue;
mod work;

pub use checkpoint::Checkpoint;
pub use coordinator::Coordinator;
pub use fits::{FinishedFit, FitKey};
pub use outcomes::Outcomes;
pub use part::Part;
pub use remote::{Listen, Listener};
pub use schedule::Schedule;
pub use task_queue::WorkerRecord;
pub use work::{Scheduled, Work};
