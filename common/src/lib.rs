//! What raisweep's coordinator and workers must agree on: the column store, the plan, and how a
//! task's result becomes predictions and scores.

mod background;
mod case;
mod choices;
pub mod decimal;
mod error;
mod evidence;
mod goal;
mod grid;
mod holdout;
mod influence;
mod interval;
mod moments;
mod monitor;
mod outcome;
mod plan;
mod pruning;
mod rating;
mod scorer;
mod scores;
mod setting;
pub mod store;
mod task;
mod trial;
mod whole_file;

pub use background::{Background, Category, Lists, Network, Tie};
pub use case::{Case, Target};
pub use choices::{K, Scope, Tolerance};
pub use error::{Error, Result, StoreFault};
pub use evidence::{Evidence, Neighbour, Rank, Tally, Weight};
pub use goal::{Goal, Listing, Recommendation};
pub use grid::{Grid, Span};
pub use holdout::{Holdout, Split};
pub use influence::{Influence, Influencer};
pub use interval::{GAP_BINS, Interval, Timestamp};
pub use moments::Moments;
pub use monitor::{Monitor, Progress, Stage};
pub use outcome::{CaseOutcomes, Outcome, Reason, Run};
pub use plan::Plan;
pub use pruning::{Cut, Pruner};
pub use rating::{Bounds, Level, Rating, Scale};
pub use scores::{Census, Paired, Scores, ScoresAtK, SettingScores};
pub use setting::{Kind, Setting};
pub use task::{FinishedBlock, Task, TaskResult};
pub use trial::Trial;
pub use whole_file::WholeFile;
