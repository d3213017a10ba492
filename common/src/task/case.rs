//! The users of a block, and their hidden ratings as cases to predict.

use crate::store::{History, ItemId, UserId};
use crate::{Cut, Result, Series, Split, Trial};

/// A user of a block. In a window of time, the user may have no hidden rating.
#[derive(Debug, Clone)]
pub struct Target<'a> {
    /// The user.
    pub user: UserId,
    /// The user's training and hidden ratings.
    pub split: Split<'a>,
    /// For each series, the cuts of the training ratings, shortest first.
    pub(crate) cuts: Vec<Vec<Cut>>,
}

/// A hidden rating to predict over one grid. A case holds neither the rating's value nor its time,
/// so no model can see them.
#[derive(Debug, Clone, Copy)]
pub struct Case<'a> {
    /// The target.
    pub user: UserId,
    /// The hidden rating's item.
    pub item: ItemId,
    /// The target's training ratings.
    pub history: History<'a>,
    /// The cuts of `history`, shortest first.
    pub cuts: &'a [Cut],
}

impl<'a> Target<'a> {
    /// Returns a target for each of `users`, in the same order.
    pub fn all(trial: &'a Trial, users: &[UserId]) -> Result<Vec<Self>> {
        let one = |&user: &UserId| {
            let split = trial.split(user)?.unwrap_or_default();
            let cuts = |series: &Series| Ok(trial.cuts(user, split, series.grid())?.collect());
            Ok(Self { user, split, cuts: trial.series.iter().map(cuts).collect::<Result<_>>()? })
        };
        users.iter().map(one).collect()
    }

    /// The user as a case of the first series, for work that is about no item in particular.
    pub fn any_case(&self) -> Case<'_> {
        Case { user: self.user, item: ItemId(0), history: self.split.training, cuts: &self.cuts[0] }
    }

    /// The number of the user's cases.
    pub fn case_count(&self) -> usize {
        self.split.hidden.items.len()
    }

    /// The user's case at a place among their hidden ratings, for the series at a place in the trial.
    #[inline]
    pub fn case(&self, place: usize, series: usize) -> Case<'_> {
        Case { item: self.split.hidden.items[place], cuts: &self.cuts[series], ..self.any_case() }
    }

    /// All the user's cases, newest first, for the series at a place in the trial.
    pub fn cases(&self, series: usize) -> impl Iterator<Item = Case<'_>> {
        (0..self.case_count()).map(move |place| self.case(place, series))
    }
}
