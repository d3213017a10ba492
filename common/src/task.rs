//! The unit of work: a block of targets against a shard of candidates, for the whole grid.

use std::ops::Range;

use crate::scores::Scorer;
use crate::store::UserId;
use crate::{Case, CaseOutcomes, Evidence, Plan, Scale, Scores};

/// One unit of work. Its result depends on nothing but this, the data and the plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// The dataset's place in the sweep.
    pub dataset: usize,
    /// The block's users, by hidden item.
    pub targets: Vec<UserId>,
    /// The shard's users.
    pub candidates: Range<u32>,
    /// Whether each case's outcomes are wanted, beside the scores.
    pub keep_outcomes: bool,
}

/// What a task gives.
#[derive(Debug, Clone, PartialEq)]
pub enum TaskResult {
    /// The shard held every user, so the worker could finish the block.
    Finished(FinishedBlock),
    /// The shard's evidence on each of the block's cases, to be merged with the other shards'.
    Partial(Vec<Evidence>),
}

/// A block of cases, predicted and scored.
#[derive(Debug, Clone, PartialEq)]
pub struct FinishedBlock {
    /// The block's scores.
    pub scores: Scores,
    /// Each case's outcomes, if they were wanted.
    pub outcomes: Vec<CaseOutcomes>,
}

impl FinishedBlock {
    /// Predicts and scores the cases from the evidence of all shards.
    pub fn new(
        cases: &[Case],
        evidence: Vec<Evidence>,
        plan: &Plan,
        scale: &Scale,
        keep_outcomes: bool,
    ) -> Self {
        let mut scorer = Scorer::new(plan);
        let mut kept = Vec::new();
        for (case, evidence) in cases.iter().zip(evidence) {
            let outcomes = CaseOutcomes::new(case, evidence, plan, scale);
            scorer.add(case, &outcomes);
            kept.extend(keep_outcomes.then_some(outcomes));
        }
        Self { scores: scorer.finish(), outcomes: kept }
    }
}
