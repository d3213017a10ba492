//! The unit of work: a block of targets against a shard of candidates, for all settings.

mod case;
mod evidence;
mod goal;
mod splits;
mod trial;

use std::ops::Range;

pub use self::case::{Case, Target};
pub use self::evidence::{Evidence, Neighbour, Rank, Tally, Weight};
pub use self::goal::{Goal, Listing, Recommendation};
pub use self::splits::{Split, Splits};
pub use self::trial::Trial;
use crate::scores::Scorer;
use crate::store::UserId;
use crate::{CaseOutcomes, Scores};

/// One unit of work. Its result depends on nothing but this, the data and the plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// The trial's place in the sweep.
    pub trial: usize,
    /// The block's users, by their newest hidden item.
    pub targets: Vec<UserId>,
    /// The shard's users.
    pub candidates: Range<u32>,
    /// Whether each case's outcomes are wanted, beside the scores.
    pub keep_outcomes: bool,
}

/// What a task gives.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is one for a whole task")]
pub enum TaskResult {
    /// The shard held every user, so the worker could finish the block.
    Finished(FinishedBlock),
    /// The shard's evidence, to be merged with the other shards': by target, case and grid.
    Partial(Vec<Evidence>),
}

/// A block of cases, predicted and scored, or of users, with their lists.
#[derive(Debug, Clone, PartialEq)]
pub struct FinishedBlock {
    /// The block's scores.
    pub scores: Scores,
    /// Each case's outcomes, if they were wanted.
    pub outcomes: Vec<CaseOutcomes>,
    /// The lists, by user, category and rank.
    pub recommendations: Vec<Recommendation>,
}

impl FinishedBlock {
    /// Predicts and scores the cases from the evidence of all shards.
    pub fn new(
        trial: &Trial,
        targets: &[Target],
        evidence: Vec<Evidence>,
        keep_outcomes: bool,
    ) -> Self {
        let (mut scorer, mut evidence, mut kept) =
            (Scorer::new(trial), evidence.into_iter(), Vec::new());
        for target in targets {
            let outcomes = |case| {
                CaseOutcomes::new(trial, target, case, evidence.by_ref().take(trial.grids.len()))
            };
            let cases: Vec<_> = (0..target.split.hidden.items.len()).map(outcomes).collect();
            scorer.add(target, &cases);
            kept.extend(cases.into_iter().filter(|_| keep_outcomes));
        }
        Self { scores: scorer.finish(), outcomes: kept, recommendations: Vec::new() }
    }

    /// Scores outcomes that come from elsewhere. They go by target, newest case first.
    pub fn of_outcomes(trial: &Trial, targets: &[Target], outcomes: Vec<CaseOutcomes>) -> Self {
        let (mut scorer, mut rest) = (Scorer::new(trial), &outcomes[..]);
        for target in targets {
            let cases = rest.split_off(..target.split.hidden.items.len());
            scorer.add(target, cases.expect("each case has its outcomes"));
        }
        Self { scores: scorer.finish(), outcomes, recommendations: Vec::new() }
    }

    /// A block with lists, and no case.
    pub fn of_lists(trial: &Trial, recommendations: Vec<Recommendation>) -> Self {
        Self { scores: Scores::empty(trial), outcomes: Vec::new(), recommendations }
    }
}
