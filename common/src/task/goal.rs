//! What a trial is for: predicting hidden ratings, or listing the best items.

use std::num::NonZeroU32;

use crate::store::{ItemId, UserId};
use crate::{Category, Holdout, Plan};

/// What a trial's tasks work out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Predict the plan's hidden ratings.
    Test,
    /// Set those aside, and predict the ones that this hides of the others.
    Validate(Holdout),
    /// Hide nothing, prune by the plan's one setting, and list each target's highest predictions.
    Recommend(Listing),
}

impl Goal {
    /// What hides the ratings that are predicted, if any are.
    pub fn holdout(self, plan: &Plan) -> Option<Holdout> {
        match self {
            Self::Test => Some(plan.holdout),
            Self::Validate(inner) => Some(inner),
            Self::Recommend(_) => None,
        }
    }
}

/// What goes into a user's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Listing {
    /// The most items in it.
    pub top: NonZeroU32,
    /// Whether there is a list for each of the user's interests, in place of one for all items.
    pub per_category: bool,
    /// An item needs at least this many neighbours behind its prediction.
    pub min_neighbours: NonZeroU32,
    /// Whether the targets are enough to repay an index of the ratings. No result depends on it.
    pub is_for_many: bool,
}

/// An item in a user's list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recommendation {
    /// Whose list.
    pub user: UserId,
    /// Which of their lists, if they have one for each category.
    pub category: Option<Category>,
    /// What is recommended.
    pub item: ItemId,
    /// The predicted rating, clipped to the scale.
    pub value: f64,
    /// The number of neighbours behind it.
    pub neighbours: u32,
}
