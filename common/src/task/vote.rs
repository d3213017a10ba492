//! Who votes in a ranked model, and the parts of a score as `explain` shows them.

use crate::store::{ItemId, UserId};
use crate::{Interval, Rank, Span, Weight};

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

/// Who casts a vote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VoteSource {
    /// In `user-knn`, a neighbour.
    User(UserId),
    /// In `item-knn`, one of the user's own items.
    Item(ItemId),
}

/// One voter's part in an item's score. What depends on the item is `None` if no item was named.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Vote {
    /// The voter.
    pub source: VoteSource,
    /// The number of items that a neighbour shares with the user.
    pub overlap: Option<u32>,
    /// The similarity of a neighbour to the user, or of an own item to the named item.
    pub weight: Option<f64>,
    /// The age of the event behind the vote.
    pub age: Option<Interval>,
    /// What is left of the weight at that age, from 0 to 1.
    pub fade: Option<f64>,
    /// The weight times the fade, rounded down as in the score.
    pub value: Option<f64>,
}
