//! One row of a dataset.

use raisweep_common::{Rating, Timestamp};

/// One event or rating, as a file has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row<'a> {
    /// The user's id.
    pub user: &'a [u8],
    /// The item's id.
    pub item: &'a [u8],
    /// The rating, which is `None` in every row of a log.
    pub rating: Option<Rating>,
    /// The time of the event or rating.
    pub time: Timestamp,
}
