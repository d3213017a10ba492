//! The users of a block, and their hidden ratings as cases to predict.

use crate::store::{History, ItemId, UserId};
use crate::{Activity, Cut, Evidence, Example, Result, Split, Trial};

/// A user of a block. With a split at a date, they may have no hidden rating.
#[derive(Debug, Clone)]
pub struct Target<'a> {
    pub(crate) user: UserId,
    pub(crate) split: Split<'a>,
    /// The times of the training rows.
    pub(crate) activity: Activity<'a>,
    /// For each grid, the cuts of the training ratings, shortest first.
    pub(crate) cuts: Vec<Vec<Cut>>,
}

/// A hidden rating to predict over one grid. It has no trace of the rating's value or time.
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
    /// These users, in their order.
    pub fn all(trial: &'a Trial, users: &[UserId]) -> Result<Vec<Self>> {
        let one = |&user: &UserId| {
            let split = trial.split(user)?.unwrap_or_default();
            let cuts = trial.grids.iter().map(|grid| Ok(trial.cuts(user, split, grid)?.collect()));
            Ok(Self { user, split, activity: split.activity(), cuts: cuts.collect::<Result<_>>()? })
        };
        users.iter().map(one).collect()
    }

    /// The user as a case of the first grid, for work that is about no item in particular.
    pub fn any_case(&self) -> Case<'_> {
        Case { user: self.user, item: ItemId(0), history: self.split.training, cuts: &self.cuts[0] }
    }

    /// In the trial that fits the drift predictor: the user's one case, with the evidence on it.
    pub fn example(&self, trial: &Trial, evidence: &Evidence) -> Option<Example> {
        let (drift, Split { training, hidden, .. }) = (trial.drift.as_ref()?, self.split);
        let (item, level) = (*hidden.items.first()?, hidden.levels[0]);
        let rating = trial.scale.rating(level);
        Some(Example {
            features: drift.features(
                drift.profile(self.user, training),
                item,
                &evidence.first_tally(),
            ),
            target: f64::from(level) - drift.mean,
            is_at_end: [rating <= trial.bounds.low, rating >= trial.bounds.high],
        })
    }

    /// The user's cases, newest first, for the grid at this place in the trial.
    pub fn cases(&self, grid: usize) -> impl Iterator<Item = Case<'_>> {
        let (user, history, cuts) = (self.user, self.split.training, &self.cuts[grid]);
        self.split.hidden.items.iter().map(move |&item| Case { user, item, history, cuts })
    }
}
