//! The phrases that depend on a metric, or on a kind of cut.

use raisweep_common::{Direction, Kind, Metric};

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

/// The name of a change for the better: `MAE reduction`.
pub fn gain_name(metric: Metric) -> String {
    format!("{} {}", metric.label, by_direction(metric, ["reduction", "gain"]))
}

/// A kind of cut in a legend.
pub fn short_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Rai | Kind::Control => "cut at a pause (rai)",
        Kind::Last => "last items (last)",
        Kind::Share => "newest share (share)",
        Kind::Window => "user's newest period (window)",
        Kind::Age => "age limit (age)",
        Kind::Factor => "cut at an unusual pause (factor)",
    }
}

/// What a kind of cut does.
pub fn long_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Rai | Kind::Control => "dropping what came before a long pause",
        Kind::Last => "keeping each user's last items",
        Kind::Share => "keeping the newest share of each user's items",
        Kind::Window => "keeping a period before each user's newest row",
        Kind::Age => "dropping rows above an age",
        Kind::Factor => "dropping what came before an unusually long pause",
    }
}
