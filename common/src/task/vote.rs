//! The parts of a ranked model's score, as `explain` shows them.

use crate::Interval;
use crate::store::{ItemId, UserId};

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
