//! The outcomes of test cases, and their reduction to integer sums that merge in any order.

mod list_scorer;
mod metric;
mod moments;
mod outcome;
mod ranking;
mod reason_counts;
mod scorer;
mod sums;

pub use metric::{Average, Direction, Metric, MetricRange, MissingOutcome};
pub use moments::Moments;
pub use outcome::{CaseOutcomes, Outcome, Reason, Run};
pub use ranking::{HISTORY_LENGTHS, ListQuality, RankedCase};
pub use reason_counts::ReasonCounts;
pub use scorer::Scorer;
pub use sums::{
    ByLength, Census, GroupScores, ListScores, Paired, Scores, ScoresAtK, SettingScores,
};
