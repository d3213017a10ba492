//! What a table comes down to.

use crate::{Effect, Row, Table};

/// The answer for one dataset and `k`. Ties go to the mildest setting.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict<'a> {
    /// The `better` setting that lowers the error most.
    pub recommended: Option<&'a Row>,
    /// The `harmless` setting that removes the most ratings, if it removes any.
    pub harmless: Option<&'a Row>,
}

impl Table {
    /// The table's verdict.
    pub fn verdict(&self) -> Verdict<'_> {
        let with = |effect| {
            self.rows.iter().filter(move |row| row.comparison.is_some_and(|c| c.effect == effect))
        };
        let change = |row: &Row| row.comparison.and_then(|c| c.delta_mae).unwrap_or(0.0);
        let removes_some = |row: &&Row| row.ratings_kept < self.full().ratings_kept;
        Verdict {
            recommended: with(Effect::Better).min_by(|a, b| change(a).total_cmp(&change(b))),
            harmless: with(Effect::Harmless)
                .filter(removes_some)
                .min_by_key(|row| row.ratings_kept),
        }
    }
}
