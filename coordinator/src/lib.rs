//! Splits a plan into tasks, has them run, merges their results, and says what the scores show.

mod local;
mod merge;
mod results;
mod schedule;
mod statistics;
mod verdict;

pub use local::run_locally;
pub use merge::{Merge, OutcomeSink};
pub use results::{Comparison, Effect, Row, Table};
pub use schedule::Schedule;
pub use statistics::TTest;
pub use verdict::Verdict;
