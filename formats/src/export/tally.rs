//! What a second reading saw, for comparing with the first.

use std::num::Wrapping;

use derive_more::AddAssign;
use raisweep_common::Timestamp;

use crate::Row;
use crate::decode::Decoded;

/// The count and the sum of some times, which show nearly any change to a file's rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign)]
pub struct Fingerprint(u64, Wrapping<i64>);

impl Fingerprint {
    /// Adds a row's time.
    #[inline]
    pub fn push(&mut self, time: Timestamp) {
        *self += Self(1, Wrapping(time.0));
    }
}

/// The rows that were judged.
#[derive(Debug, Clone, Copy, Default, AddAssign)]
pub struct Tally {
    /// The fingerprint of all those rows.
    pub seen: Fingerprint,
    /// The number of rows that were not kept.
    pub dropped: u64,
}

impl Tally {
    /// Whether a record is kept. Only a row is judged, by `keeps`, and counted.
    #[inline(always)]
    pub(super) fn judge(&mut self, decoded: Decoded, keeps: impl Fn(Row) -> bool) -> bool {
        let Decoded::Row(row) = decoded else { return true };
        let is_kept = keeps(row);
        self.seen.push(row.time);
        self.dropped += u64::from(!is_kept);
        is_kept
    }
}
