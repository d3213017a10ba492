//! A rule for `prune`, and what the rule removes from a whole dataset.

use std::num::NonZeroU32;

use raisweep_common::{Kind, Timestamp};
use serde::{Deserialize, Serialize};

use super::source::{Source, SourceKind};
use crate::number::{counted, grouped, percent, size};

/// A cut as it was tested, in the terms of `prune`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PruneRule {
    /// The kind of cut.
    pub kind: Kind,
    /// The cut's value.
    pub value: u64,
    /// No history is cut below this many items.
    pub keep_at_least: u32,
    /// Users with fewer items were not tested, and keep all their rows.
    pub min_ratings: NonZeroU32,
}

impl PruneRule {
    /// Whether ages count from the newest row of the users who have `min_ratings` items, as in the
    /// test, where `prune` would by default count from anybody's newest.
    pub fn ages_from_eligible_users(self) -> bool {
        self.kind == Kind::Age && self.min_ratings.get() > 1
    }
}

/// What `prune` would remove from a whole dataset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saving {
    /// The rule that removes the rows.
    pub rule: PruneRule,
    /// The time from which ages count, if `prune` would refuse the newest row's as a stray one.
    pub as_of: Option<Timestamp>,
    /// All rows of the input, with those that the sweep didn't read.
    pub rows: u64,
    /// The rows that are dropped.
    pub rows_dropped: u64,
    /// The users who lose a row.
    pub users_cut: u64,
    /// The users who lose every row.
    pub users_emptied: u64,
}

impl Saving {
    /// The saving in sentences. The bytes are the dropped rows' share of the input's size.
    pub(super) fn in_words(&self, source: &Source, users: u64) -> String {
        let share = self.rows_dropped as f64 / self.rows as f64;
        let bytes = source.bytes.map(|bytes| size(share * bytes as f64));
        let bytes = bytes.map_or(String::new(), |bytes| match source.kind {
            SourceKind::Store => format!(", about {bytes} of the store"),
            _ if source.is_compressed() => format!(", up to about {bytes}"),
            _ => format!(", about {bytes}"),
        });
        let emptied = match self.users_emptied {
            0 => String::new(),
            users => format!(", and leaves {} with nothing", grouped(users)),
        };
        let anchor = self.as_of.map_or(String::new(), |time| {
            format!(" The newest time in the data looks wrong, so ages count from {time}.")
        });
        format!(
            "On all the data, it drops {} of {} ({}{bytes}) from {} of {}{emptied}.{anchor}",
            grouped(self.rows_dropped),
            counted(self.rows, "row"),
            percent(share),
            grouped(self.users_cut),
            counted(users, "user"),
        )
    }
}
