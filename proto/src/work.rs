//! Plans, tasks and results, to messages and back.

use raisweep_common::store::{Summary, UserId};
use raisweep_common::{Coefficients, Grid, Plan, Span, Task, TaskResult, Trial};

use crate::wire::{self, delivery};

/// The part of a message that can't be right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Invalid(pub &'static str);

pub(crate) fn ensure(holds: bool, part: &'static str) -> Result<(), Invalid> {
    holds.then_some(()).ok_or(Invalid(part))
}

impl From<&Plan> for wire::Plan {
    fn from(plan: &Plan) -> Self {
        Self { options: plan.clone().into() }
    }
}

impl wire::Plan {
    /// The plan, if it is a valid one.
    pub fn checked(&self) -> Result<Plan, Invalid> {
        self.options.clone().try_into().map_err(|_| Invalid("plan"))
    }
}

impl wire::Trial {
    /// The drift predictor's coefficients, if there are as many as it needs.
    pub fn checked_coefficients(&self) -> Result<Coefficients, Invalid> {
        match self.coefficients.as_chunks() {
            (&[timed, untimed], []) => Ok(Coefficients { timed, untimed }),
            _ => Err(Invalid("coefficients")),
        }
    }
}

impl wire::Task {
    /// The message for the task with this number.
    pub fn new(id: usize, task: &Task) -> Self {
        Self {
            id: id as u64,
            trial: task.trial as u32,
            targets: task.targets.iter().map(|user| user.0).collect(),
            first_candidate: task.candidates.start,
            end_of_candidates: task.candidates.end,
            keep_outcomes: task.keep_outcomes,
        }
    }

    /// The task, if its trial and users exist.
    pub fn checked(self, trials: &[Trial]) -> Result<Task, Invalid> {
        let users =
            trials.get(self.trial as usize).ok_or(Invalid("trial"))?.store.summary().users as u32;
        let candidates = self.first_candidate..self.end_of_candidates;
        ensure(!candidates.is_empty() && candidates.end <= users, "shard")?;
        ensure(self.targets.iter().all(|&user| user < users), "targets")?;
        let targets = self.targets.into_iter().map(UserId).collect();
        Ok(Task {
            trial: self.trial as usize,
            targets,
            candidates,
            keep_outcomes: self.keep_outcomes,
        })
    }
}

impl From<&TaskResult> for delivery::Result {
    fn from(result: &TaskResult) -> Self {
        match result {
            TaskResult::Finished(block) => Self::Finished(block.into()),
            TaskResult::Partial(evidence) => Self::Partial(wire::PartialBlock {
                evidence: evidence.iter().map(Into::into).collect(),
            }),
        }
    }
}

/// What a task's result must fit. One that passes can be merged without overflow or panic; whether
/// its numbers are the right ones, only running the task again could tell.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The task's trial.
    pub trial: &'a Trial,
    /// The task.
    pub task: &'a Task,
    /// The number of its targets' cases.
    pub cases: usize,
}

impl Expected<'_> {
    /// The result, if it is of the right kind and shape, and its numbers are in range.
    pub fn result(&self, result: delivery::Result) -> Result<TaskResult, Invalid> {
        let is_whole = self.task.candidates.len() as u64 == self.summary().users;
        match result {
            delivery::Result::Finished(block) if is_whole => {
                self.block(block).map(TaskResult::Finished)
            }
            delivery::Result::Partial(wire::PartialBlock { evidence }) if !is_whole => {
                let grids = &self.trial.grids;
                ensure(evidence.len() == self.cases * grids.len(), "number of cases")?;
                let cases_of = |&user: &UserId| {
                    let cases =
                        self.trial.split(user).ok().flatten().unwrap_or_default().hidden.items;
                    cases.iter().flat_map(move |_| grids.iter().map(move |grid| (user, grid)))
                };
                let checked =
                    (evidence.into_iter().zip(self.task.targets.iter().flat_map(cases_of)))
                        .map(|(evidence, (user, grid))| self.evidence(user, evidence, grid));
                checked.collect::<Result<_, _>>().map(TaskResult::Partial)
            }
            _ => Err(Invalid("kind")),
        }
    }

    pub(crate) fn summary(&self) -> &Summary {
        self.trial.store.summary()
    }
}

pub(crate) fn span(start: u32, end: u32, grid: &Grid) -> Result<Span, Invalid> {
    ensure(start < end && end <= grid.size().into(), "settings")?;
    Ok(Span { start: start as u16, end: end as u16 })
}

pub(crate) fn wide(value: i128) -> Option<wire::Wide> {
    Some(wire::Wide { high: (value >> 64) as i64, low: value as u64 })
}

pub(crate) fn narrow(value: Option<wire::Wide>) -> i128 {
    value.map_or(0, |wide| i128::from(wide.high) << 64 | i128::from(wide.low))
}
