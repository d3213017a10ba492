//! The phrases that depend on a metric's direction, and on whether it has coverage.

use raisweep_common::{Direction, Metric};

/// Picks the word that is true of `metric`: the first if lower is better, else the second.
pub fn by_direction(metric: Metric, [lower, higher]: [&'static str; 2]) -> &'static str {
    match metric.better {
        Direction::Lower => lower,
        Direction::Higher => higher,
    }
}

/// The headings of the columns that hold a setting's own scores: `covered and MAE`.
pub fn score_headings(metric: Metric) -> String {
    format!("{}{}", if metric.has_coverage() { "covered and " } else { "" }, metric.label)
}
