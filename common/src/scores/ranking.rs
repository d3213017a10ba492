//! How good a case's list was in each setting, and the sums of those values.

use derive_more::{AddAssign, SubAssign};

use crate::store::UserId;
use crate::{Moments, Paired, Span};

/// The groups of users by the number of items in their training history: each group's fewest items,
/// and its name.
pub const HISTORY_LENGTHS: [(usize, &str); 3] = [(0, "short"), (5, "middling"), (20, "long")];

/// How good one list is. The values are in units of `1e-9`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ListQuality {
    /// The normalised discounted cumulative gain.
    pub ndcg: u32,
    /// The share of the relevant items that the list holds.
    pub recall: u32,
    /// Whether the list holds any relevant item.
    pub is_hit: bool,
}

impl ListQuality {
    /// The list's NDCG, recall and hit rate, each from 0 to 1.
    pub fn values(self) -> [f64; 3] {
        let value = |units: u32| Moments::value(units.into());
        [value(self.ndcg), value(self.recall), f64::from(self.is_hit)]
    }
}

/// A user in a window of the ranking test, and how good their list was in every setting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RankedCase {
    /// The target.
    pub user: UserId,
    /// For each series, spans that cover the series in order, each with its list's quality.
    pub runs: Vec<Vec<(Span, ListQuality)>>,
}

/// What the ranking test adds to a setting's [`SettingScores`](crate::SettingScores).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign, SubAssign)]
pub struct ListScores {
    /// The cases' recalls.
    pub recall: Moments,
    /// For each case, 1 if its list has a hit, and otherwise 0.
    pub hit_rate: Moments,
    /// The changes in NDCG from `full`, for each of the [`HISTORY_LENGTHS`].
    pub by_length: PairedByLength,
}

/// Paired changes for each of the [`HISTORY_LENGTHS`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, AddAssign, SubAssign)]
pub struct PairedByLength(pub Paired, pub Paired, pub Paired);

impl PairedByLength {
    /// The changes, in the order of the [`HISTORY_LENGTHS`].
    pub fn groups(self) -> [Paired; HISTORY_LENGTHS.len()] {
        [self.0, self.1, self.2]
    }
}
