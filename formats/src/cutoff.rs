//! A place in one user's rows, which says of any row of theirs whether it lies before.

use raisweep_common::Timestamp;
use raisweep_common::store::hash_of_pair;

use crate::Row;

/// The newest row that a user loses. All that come before it in their history go too.
#[derive(Debug, Clone, Copy)]
pub struct Cutoff<'a> {
    /// The row's time.
    pub time: Timestamp,
    /// The row's item, if other rows of the same time may stay.
    pub item: Option<&'a [u8]>,
}

impl Cutoff<'_> {
    /// Whether a row of the user is newer than the cutoff, in the order of a history.
    #[inline]
    pub fn keeps(&self, row: Row) -> bool {
        let rank = |item| (hash_of_pair(row.user, item), item);
        row.time > self.time
            || (row.time == self.time && self.item.is_some_and(|item| rank(row.item) > rank(item)))
    }
}
