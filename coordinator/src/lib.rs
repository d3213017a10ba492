//! Splits a plan into tasks, hands them to workers here or over gRPC, merges and checkpoints their
//! results, and says what the scores show.

mod board;
mod checkpoint;
mod coordinator;
mod estimate;
mod local;
mod merge;
mod outcomes;
mod part;
mod remote;
mod results;
mod schedule;
mod statistics;
mod verdict;
mod work;

pub use board::Record;
pub use checkpoint::Checkpoint;
pub use coordinator::Coordinator;
pub use outcomes::Outcomes;
pub use part::Part;
pub use remote::{Listen, Listener};
pub use results::{Change, Comparison, Effect, PauseError, ResultTable, Row};
pub use schedule::Schedule;
pub use statistics::TTest;
pub use verdict::Verdict;
pub use work::{Scheduled, Work};
