//! The unit of work: a block of targets against a shard of candidates, for all settings.

mod case;
mod evidence;
mod goal;
mod partial;
mod ranking;
mod splits;
mod trial;
mod vote;

use std::ops::Range;

pub use self::case::{Case, Target};
pub use self::evidence::{Evidence, Neighbour, Rank, Tally, Weight};
pub use self::goal::{Goal, Listing, Recommendation};
pub use self::partial::{Band, PartialBlock, Voter};
pub use self::splits::{Split, Splits};
pub use self::trial::Trial;
pub use self::vote::{Vote, VoteSource};
use crate::store::UserId;
use crate::{CaseOutcomes, RankedCase, Scores};

/// One unit of work. A task's result depends on nothing but the task, the data and the plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// The trial's place in the sweep.
    pub trial: usize,
    /// The block's users. In the rating test, they are ordered by their newest hidden item.
    pub targets: Vec<UserId>,
    /// The shard's users.
    pub candidates: Range<u32>,
    /// For `item-knn`, the settings to evaluate. Other models evaluate all settings in each task.
    pub band: Option<Band>,
    /// Whether each case's outcomes are wanted, beside the scores.
    pub keep_outcomes: bool,
}

impl Task {
    /// Whether the task is all of its block's work, so that the worker finishes the block.
    pub fn is_whole(&self, trial: &Trial) -> bool {
        self.candidates.len() as u64 == trial.store.summary().users && trial.bands().len() <= 1
    }
}

/// What a task gives.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is one for a whole task")]
pub enum TaskResult {
    /// The task was all of its block's work.
    Finished(FinishedBlock),
    /// The task had one of several shards or bands.
    Partial(PartialBlock),
}

/// A block of cases, predicted and scored, or of users, with their lists.
#[derive(Debug, Clone, PartialEq)]
pub struct FinishedBlock {
    /// The block's scores.
    pub scores: Scores,
    /// Each case's outcomes, if the task has [`Task::keep_outcomes`].
    pub outcomes: Vec<CaseOutcomes>,
    /// In the ranking test, the cases by user, if the task has [`Task::keep_outcomes`].
    pub ranked_cases: Vec<RankedCase>,
    /// The lists, by user, category and rank.
    pub recommendations: Vec<Recommendation>,
}

impl FinishedBlock {
    /// A block without cases or lists.
    pub fn empty(trial: &Trial) -> Self {
        let scores = Scores::empty(trial);
        Self { scores, outcomes: Vec::new(), ranked_cases: Vec::new(), recommendations: Vec::new() }
    }
}
