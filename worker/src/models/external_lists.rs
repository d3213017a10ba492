//! A ranked model of the caller's own, whose lists are judged before any task runs.

use raisweep_common::{FinishedBlock, RankedCase, Result, Task, TaskResult, Trial};

/// All cases of a trial, in the order of their users.
pub(crate) struct ExternalLists(pub Vec<RankedCase>);

impl ExternalLists {
    /// Adds up the cases of a task's targets.
    pub fn finish(&self, trial: &Trial, task: &Task) -> Result<TaskResult> {
        let case = |&user| self.0[self.0.partition_point(|case| case.user < user)].clone();
        let cases = task.targets.iter().map(case).collect();
        FinishedBlock::of_ranked(trial, cases, task.keep_outcomes).map(TaskResult::Finished)
    }
}
