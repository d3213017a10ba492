//! The outcomes of test cases, and their reduction to integer sums that merge in any order.

mod moments;
mod outcome;
mod scorer;
mod sums;

pub use moments::Moments;
pub use outcome::{CaseOutcomes, Outcome, Reason, Run};
pub(crate) use scorer::Scorer;
pub use sums::{Census, Paired, Scores, ScoresAtK, SettingScores};
