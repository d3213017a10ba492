//! What a task gives when it does only a part of a block's work.

use crate::store::UserId;
use crate::{Evidence, Rank, RankedCase, Span, Weight};

/// A part of a block's results, to be merged with the block's other parts.
#[derive(Debug, Clone, PartialEq)]
pub enum PartialBlock {
    /// In the rating test, one shard's evidence: by target, case and series.
    Evidence(Vec<Evidence>),
    /// For `user-knn`, one shard's voters: by case and grid.
    Voters(Vec<Vec<Voter>>),
    /// For `item-knn`, each case's runs with a hit in one [`Band`].
    Band(Vec<RankedCase>),
}

/// A user who may be among a target's best neighbours, over settings in which neither's cut
/// changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Voter {
    /// The voter.
    pub user: UserId,
    /// The similarity to the target, which is the size of each vote.
    pub weight: Weight,
    /// The number of items that the voter shares with the target.
    pub overlap: u32,
    /// The settings in which the weight holds.
    pub span: Span,
    /// `false` if the voter is known to have none of the target's relevant items.
    pub may_have_relevant: bool,
}

impl Voter {
    /// The voter's standing among the target's neighbours.
    #[inline]
    pub fn rank(&self) -> Rank {
        Rank::new(self.weight, self.overlap, self.user)
    }
}

/// The settings of one `item-knn` task. Each item has its own neighbours in each setting, so a
/// worker can hold them for only a few settings at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Band {
    /// The series' place in the trial.
    pub series: usize,
    /// The settings of the series' grid.
    pub span: Span,
}

impl Band {
    /// The most settings in a band.
    pub const WIDEST: u16 = 16;

    /// Whether the band is a trial's first, which also evaluates the half-lives.
    pub fn is_first(self) -> bool {
        self.series == 0 && self.span.start == 0
    }
}
