//! Says what scores show: paired tests, their corrections, effects and verdicts, and the statistics
//! of a survey. Nothing here reads a file or uses the network.

mod outlook;
pub mod repeated_measures;
mod results;
mod row;
mod stored;
mod t_test;
mod verdict;

pub use results::{PauseScore, ResultTable};
pub use row::{AgainstFull, Change, Effect, Row, tolerance_for};
pub use t_test::{SIGNIFICANCE, TTest};
pub use verdict::Verdict;
