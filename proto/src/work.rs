//! Plans, tasks and results, to messages and back.

use raisweep_common::store::{Store, Summary, UserId};
use raisweep_common::{Plan, Span, Task, TaskResult};

use crate::wire::{self, delivery};

/// The part of a message that can't be right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Invalid(pub &'static str);

pub(crate) fn ensure(holds: bool, part: &'static str) -> Result<(), Invalid> {
    holds.then_some(()).ok_or(Invalid(part))
}

impl From<&Plan> for wire::Plan {
    fn from(plan: &Plan) -> Self {
        let Plan { grid, ks, scope, min_ratings, min_overlap, scale, tolerance } = plan;
        Self {
            grid: grid.to_string(),
            ks: ks.iter().map(ToString::to_string).collect(),
            scope: scope.to_string(),
            min_ratings: min_ratings.get(),
            min_overlap: min_overlap.get(),
            scale: scale.map(|bounds| bounds.to_string()),
            tolerance: tolerance.to_string(),
        }
    }
}

impl wire::Plan {
    /// The plan, if it is a valid one.
    pub fn checked(&self) -> Result<Plan, Invalid> {
        let parse = || {
            Some(Plan {
                grid: self.grid.parse().ok()?,
                ks: self.ks.iter().map(|k| k.parse().ok()).collect::<Option<_>>()?,
                scope: self.scope.parse().ok()?,
                min_ratings: self.min_ratings.try_into().ok()?,
                min_overlap: self.min_overlap.try_into().ok()?,
                scale: self.scale.as_deref().map(str::parse).transpose().ok()?,
                tolerance: self.tolerance.parse().ok()?,
            })
        };
        parse().filter(|plan| plan.check().is_ok()).ok_or(Invalid("plan"))
    }
}

impl wire::Task {
    /// The message for the task with this number.
    pub fn new(id: usize, task: &Task) -> Self {
        Self {
            id: id as u64,
            dataset: task.dataset as u32,
            targets: task.targets.iter().map(|user| user.0).collect(),
            first_candidate: task.candidates.start,
            end_of_candidates: task.candidates.end,
            keep_outcomes: task.keep_outcomes,
        }
    }

    /// The task, if its dataset and users exist.
    pub fn checked(self, stores: &[Store]) -> Result<Task, Invalid> {
        let users =
            stores.get(self.dataset as usize).ok_or(Invalid("dataset"))?.summary().users as u32;
        let candidates = self.first_candidate..self.end_of_candidates;
        ensure(!candidates.is_empty() && candidates.end <= users, "shard")?;
        ensure(self.targets.iter().all(|&user| user < users), "targets")?;
        let targets = self.targets.into_iter().map(UserId).collect();
        Ok(Task {
            dataset: self.dataset as usize,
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
#[derive(Debug, Clone, Copy)]
pub struct Expected<'a> {
    /// The sweep's plan.
    pub plan: &'a Plan,
    /// The task's dataset.
    pub summary: &'a Summary,
    /// The task.
    pub task: &'a Task,
}

impl Expected<'_> {
    /// The result, if it is of the right kind and shape, and its numbers are in range.
    pub fn result(&self, result: delivery::Result) -> Result<TaskResult, Invalid> {
        let is_whole = self.task.candidates.len() as u64 == self.summary.users;
        match result {
            delivery::Result::Finished(block) if is_whole => {
                self.block(block).map(TaskResult::Finished)
            }
            delivery::Result::Partial(wire::PartialBlock { evidence }) if !is_whole => {
                ensure(evidence.len() == self.task.targets.len(), "number of cases")?;
                let checked = evidence.into_iter().map(|evidence| self.evidence(evidence));
                checked.collect::<Result<_, _>>().map(TaskResult::Partial)
            }
            _ => Err(Invalid("kind")),
        }
    }

    pub(crate) fn span(&self, start: u32, end: u32) -> Result<Span, Invalid> {
        ensure(start < end && end <= self.plan.grid.size().into(), "settings")?;
        Ok(Span { start: start as u16, end: end as u16 })
    }
}

pub(crate) fn wide(value: i128) -> Option<wire::Wide> {
    Some(wire::Wide { high: (value >> 64) as i64, low: value as u64 })
}

pub(crate) fn narrow(value: Option<wire::Wide>) -> i128 {
    value.map_or(0, |wide| i128::from(wide.high) << 64 | i128::from(wide.low))
}
