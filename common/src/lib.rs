//! What raisweep's coordinator and workers must agree on: the column store, the plan, and how a
//! task's result becomes predictions and scores.

mod case;
pub mod decimal;
mod error;
mod evidence;
mod grid;
mod interval;
mod monitor;
mod outcome;
mod plan;
mod pruning;
mod rating;
mod scores;
pub mod store;
mod task;
mod whole_file;

pub use case::{Case, Training};
pub use error::{Error, Result, StoreFault};
pub use evidence::{Evidence, Neighbour, Rank, Tally, Weight};
pub use grid::{Grid, Setting, Span};
pub use interval::{Interval, Timestamp};
pub use monitor::{Monitor, Progress, Stage};
pub use outcome::{CaseOutcomes, Outcome, Reason, Run};
pub use plan::{K, Plan, Scope, Tolerance};
pub use pruning::{Cut, cuts, kept};
pub use rating::{Bounds, Level, Rating, Scale};
pub use scores::{Moments, Scores, SettingScores};
pub use task::{FinishedBlock, Task, TaskResult};
pub use whole_file::WholeFile;
