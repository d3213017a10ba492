//! A user in a window of the ranking test.

use std::borrow::Cow;

use raisweep_common::store::UserId;
use raisweep_common::{Grid, Result, Split, Trial};

use super::training::{Label, TrainingSet, UserCut};

/// A target, with their training items and the items that their list should hold.
///
/// The relevant items only tell a model which lists it can skip, since they can't have a hit.
pub struct Case<'a> {
    pub user: UserId,
    pub split: Split<'a>,
    /// The user's training items before any cut, newest first.
    pub history: Cow<'a, [Label]>,
    /// Whether the list may hold the user's own items.
    allows_repeats: bool,
    /// The relevant items that somebody has, sorted.
    pub relevant: Vec<Label>,
    /// The number of all relevant items.
    pub relevant_count: usize,
    /// Whether in some setting a relevant item may be popular enough to be listed without a vote.
    pub may_hit_by_popularity: bool,
}

impl<'a> Case<'a> {
    pub fn new(trial: &'a Trial, set: &'a TrainingSet, user: UserId) -> Result<Self> {
        let split = trial.split(user)?.unwrap_or_default();
        let (history, allows_repeats) = (set.histories.of(user).to_slice(), trial.plan.repeats);
        let seen = if allows_repeats { &[][..] } else { &history };
        let items = trial.relevant(user, split)?;
        let mut relevant = Vec::from_iter(items.iter().filter_map(|&id| set.histories.label(id)));
        relevant.sort_unstable();
        // A list reaches down the popular items as far as its length, plus the seen items on the way.
        let top = trial.plan.top.get() as usize;
        let within = |reach, labels: &[Label]| {
            labels.iter().filter(|&&at| usize::from(set.fewest_ahead[at as usize]) < reach).count()
        };
        let reach = (0..3).fold(top + seen.len(), |reach, _| top + within(reach, seen));
        let may_hit_by_popularity = within(reach, &relevant) > 0;
        let relevant_count = items.len();
        Ok(Self {
            user,
            split,
            history,
            allows_repeats,
            relevant,
            relevant_count,
            may_hit_by_popularity,
        })
    }

    /// The items that the list leaves out.
    #[inline]
    pub fn seen(&self) -> &[Label] {
        if self.allows_repeats { &[] } else { &self.history }
    }

    /// What the settings of a grid keep of the user's items as a query, shortest first.
    pub fn queries(&self, trial: &Trial, grid: &Grid) -> Result<Vec<UserCut>> {
        UserCut::of_query(trial, self.user, self.split, grid)
    }

    #[inline]
    pub fn is_relevant(&self, label: Label) -> bool {
        self.relevant.binary_search(&label).is_ok()
    }
}
