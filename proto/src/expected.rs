//! The checks that a task's result passes before it is merged.

use raisweep_common::store::Summary;
use raisweep_common::{Span, Task, TaskResult, Trial};

use crate::wire::delivery;

/// The error for a message that can't be right. The text names the faulty part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Invalid(pub &'static str);

pub(crate) fn ensure(holds: bool, part: &'static str) -> Result<(), Invalid> {
    holds.then_some(()).ok_or(Invalid(part))
}

/// What a task's result must fit. A result that passes can be merged without overflow or panic.
/// Only running the task again could show that its numbers are right.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The task's trial.
    pub trial: &'a Trial,
    /// The task.
    pub task: &'a Task,
    /// The number of cases of the task's targets.
    pub cases: usize,
}

impl Expected<'_> {
    /// Decodes a result, and refuses one of the wrong kind or shape, or with numbers out of range.
    pub fn result(&self, result: delivery::Result) -> Result<TaskResult, Invalid> {
        match (result, self.trial.has_several_bands()) {
            (delivery::Result::Examples(all), _) if self.task.is_for_fit => {
                self.examples(&all.examples).map(TaskResult::Examples)
            }
            _ if self.task.is_for_fit => Err(Invalid("kind")),
            (delivery::Result::Finished(block), false) => {
                self.block(block).map(TaskResult::Finished)
            }
            (delivery::Result::Band(band), true) => self.band(&band.cases).map(TaskResult::Band),
            _ => Err(Invalid("kind")),
        }
    }

    pub(crate) fn summary(&self) -> &Summary {
        self.trial.store.summary()
    }
}

/// Returns the span `start..end`, if it is not empty and lies within a grid of size `settings`.
pub(crate) fn span(start: u32, end: u32, settings: u16) -> Result<Span, Invalid> {
    ensure(start < end && end <= settings.into(), "settings")?;
    Ok(Span { start: start as u16, end: end as u16 })
}
