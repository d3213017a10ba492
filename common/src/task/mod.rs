//! The unit of work: some targets against all candidates, for all settings.

mod band;
mod case;
mod evidence;
mod fit;
mod goal;
mod ranking;
mod splits;
mod trial;
mod vote;

pub use self::band::Band;
pub use self::case::{Case, Target};
pub use self::evidence::{Evidence, Neighbour, Rank, Tally, Weight};
pub use self::fit::{Coefficients, Example, Features, TERMS};
pub use self::goal::{Goal, Listing, Recommendation};
pub use self::splits::{Split, Splits};
pub use self::trial::Trial;
pub use self::vote::{Vote, VoteSource, Voter};
use crate::store::UserId;
use crate::{CaseOutcomes, RankedCase, Scores};

/// The work for some consecutive users of a block. The result depends on nothing but the task, the
/// data and the plan.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    /// The trial's place in the sweep.
    pub trial: usize,
    /// The users. In the rating test, they are ordered by their newest hidden item.
    pub targets: Vec<UserId>,
    /// For `item-knn`, the settings to evaluate. Other models evaluate all settings in each task.
    pub band: Option<Band>,
    /// Whether each case's outcomes are wanted, beside the scores.
    pub keep_outcomes: bool,
    /// Whether the targets are part of the sample on which the drift predictor is fitted. Otherwise
    /// they are part of a block.
    pub is_for_fit: bool,
    /// The drift predictor's coefficients, if the trial has any and they are fitted.
    pub coefficients: Option<Coefficients>,
}

impl Task {
    /// The targets of some tasks, end to end.
    pub fn all_targets(tasks: &[Self]) -> Vec<UserId> {
        tasks.iter().flat_map(|task| &task.targets).copied().collect()
    }
}

/// The tasks that a worker's thread is given at once. They are of one trial and band.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// Each task with the number under which its result is delivered. There is at least one.
    pub tasks: Vec<(usize, Task)>,
    /// Whether the tasks are a *round*, which all of the worker's threads compute together.
    pub is_round: bool,
}

/// What a task gives.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is one for a whole task")]
pub enum TaskResult {
    /// The task's targets are finished.
    Finished(FinishedBlock),
    /// The task had one of several bands. Each case has its runs with a hit in that band.
    Band(Vec<RankedCase>),
    /// The task was for the drift predictor's fit. There is an example for each target.
    Examples(Vec<Example>),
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

    /// Adds the results of the users who come next in the block.
    pub fn append(&mut self, later: Self) {
        self.scores.merge(&later.scores);
        self.outcomes.extend(later.outcomes);
        self.ranked_cases.extend(later.ranked_cases);
        self.recommendations.extend(later.recommendations);
    }
}
