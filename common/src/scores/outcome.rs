//! What came of each case in each setting.

use std::fmt;

use crate::store::{ItemId, UserId};
use crate::{Rating, Span};

/// Why there is no prediction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The user has no training rating.
    NoHistory,
    /// Nobody else has a surviving rating of the item.
    UnseenItem,
    /// In a social network: the user has no influencer for the item.
    NoInfluencer,
    /// No usable neighbour rated the item.
    NoNeighbour,
}

impl Reason {
    /// Every reason. A case gets the first that applies, and the last applies to any case.
    pub const ALL: [Self; 4] =
        [Self::NoHistory, Self::UnseenItem, Self::NoInfluencer, Self::NoNeighbour];

    /// The reason as a predictions file spells it, and as the name of the column that counts it.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::NoHistory => ["no-history", "no_history"],
            Self::UnseenItem => ["unseen-item", "unseen_item"],
            Self::NoInfluencer => ["no-influencer", "no_influencer"],
            Self::NoNeighbour => ["no-neighbour", "no_neighbour"],
        }
    }

    /// The name of the column that counts the reason's cases.
    pub fn column(self) -> &'static str {
        self.words()[1]
    }

    /// The first reason that holds for a case. Outside a social network, `has_influencer` is true.
    #[inline]
    pub fn first(has_history: bool, is_item_rated: bool, has_influencer: bool) -> Self {
        match (has_history, is_item_rated, has_influencer) {
            (false, ..) => Self::NoHistory,
            (_, false, _) => Self::UnseenItem,
            (.., false) => Self::NoInfluencer,
            _ => Self::NoNeighbour,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words()[0])
    }
}

/// What came of a case in one setting.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    /// A prediction.
    Predicted {
        /// The predicted rating, clipped to the scale.
        value: f64,
        /// The number of neighbours behind the prediction.
        neighbours: u32,
    },
    /// No prediction, and why.
    Missing(Reason),
}

/// Consecutive settings with one outcome.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    /// The settings.
    pub span: Span,
    /// The outcome in each of the settings.
    pub outcome: Outcome,
}

/// What came of a case in every setting and for every `k`.
#[derive(Debug, Clone, PartialEq)]
pub struct CaseOutcomes {
    /// The target.
    pub user: UserId,
    /// The hidden rating's item.
    pub item: ItemId,
    /// The hidden rating.
    pub rating: Rating,
    /// For each of the plan's `k` and each series, runs that cover the series in order.
    pub runs: Vec<Vec<Vec<Run>>>,
}
