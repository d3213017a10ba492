//! How a table's changes are written for people.

use raisweep_analysis::{Change, ResultTable, TTest};

use crate::number::{p_value, percent, score, signed};

/// Writes changes in MAE as rating points, and changes in NDCG as percentages of the full
/// history's NDCG. Where that is 0 there is no percentage, so the change itself is written.
#[derive(Clone, Copy)]
pub struct ChangeFormat {
    /// The score that counts as 100%, if changes are percentages.
    pub whole: Option<f64>,
}

impl ChangeFormat {
    pub fn of(table: &ResultTable) -> Self {
        Self { whole: table.baseline().filter(|&score| table.is_ranking() && score > 0.0) }
    }

    /// `-0.0195`, or `+23.9%`
    pub fn signed(self, change: f64) -> String {
        match self.whole {
            Some(whole) => format!("{:+.1}%", 100.0 * change / whole),
            None => signed(change),
        }
    }

    /// The size of a change, without its sign.
    pub fn size(self, change: f64) -> String {
        self.whole.map_or_else(|| score(change.abs()), |whole| percent(change.abs() / whole))
    }

    pub fn interval(self, test: TTest) -> String {
        format!("{}..{}", self.signed(test.ci_low), self.signed(test.ci_high))
    }

    /// The cells of a change, its 95% interval and its corrected p-value.
    pub fn cells(self, change: Option<Change>) -> [Option<String>; 3] {
        let test = change.and_then(|change| change.test);
        [
            change.and_then(|change| change.delta).map(|delta| self.signed(delta)),
            test.map(|test| self.interval(test)),
            test.map(|test| p_value(test.p_holm)),
        ]
    }
}
