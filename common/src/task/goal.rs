//! What a trial is for: predicting hidden ratings, or listing the best items.

use std::num::NonZeroU32;

use crate::store::{ItemId, UserId};
use crate::{Category, Timestamp, Window};

/// What a trial's tasks work out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Predict the window's hidden ratings.
    Test,
    /// Set the window's hidden ratings aside, and predict the training ratings that the given inner
    /// window hides.
    Validate(Window),
    /// Hide nothing, prune by the plan's one setting, and list each target's best items.
    Recommend(Listing),
}

/// What goes into a user's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Listing {
    /// The most items in a list.
    pub top: NonZeroU32,
    /// Whether there is a list for each of the user's interests, in place of one for all items.
    pub per_category: bool,
    /// The fewest neighbours that a predicted rating in a list may rest on.
    pub min_neighbours: NonZeroU32,
    /// Whether there are enough targets to make indexing the ratings worthwhile. The choice affects
    /// only speed.
    pub is_for_many: bool,
    /// The number of targets whom the dataset lacks. They are numbered after the dataset's users.
    pub unknown_users: u32,
    /// The time from which an age limit counts. `None` stands for the newest row's.
    pub as_of: Option<Timestamp>,
}

/// An item in a user's list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recommendation {
    /// The user whose list holds the item.
    pub user: UserId,
    /// The list's category, if the user has a list for each category.
    pub category: Option<Category>,
    /// What is recommended.
    pub item: ItemId,
    /// The predicted rating, clipped to the scale, or a ranked model's score.
    pub value: f64,
    /// The number of neighbours behind the prediction, or of votes behind the score.
    pub neighbours: u32,
}

impl Recommendation {
    /// Splits recommendations that are in order into their lists.
    pub fn lists(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|a, b| (a.user, a.category) == (b.user, b.category))
    }
}
