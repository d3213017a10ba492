//! One row of a dataset.

use raisweep_common::{Rating, Timestamp};

/// One rating, as a file has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row<'a> {
    /// Who rated.
    pub user: &'a [u8],
    /// What was rated.
    pub item: &'a [u8],
    /// How. `None` in every row of a log.
    pub rating: Option<Rating>,
    /// When.
    pub time: Timestamp,
}
