//! For the coordinator: joins the parts of a block that several tasks computed.

use raisweep_common::{FinishedBlock, PartialBlock, Result, Target, Task, Trial};

use crate::models::Models;
use crate::ranking::{self, TrainingSets};

/// Adds one part of a block to another. The order of the parts changes no result.
pub fn merge_parts(trial: &Trial, ours: &mut PartialBlock, theirs: PartialBlock) {
    match (ours, theirs) {
        (PartialBlock::Evidence(ours), PartialBlock::Evidence(theirs)) => {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.merge(theirs));
        }
        (PartialBlock::Voters(ours), PartialBlock::Voters(theirs)) => {
            ranking::merge_voters(trial, ours, theirs);
        }
        (PartialBlock::Band(ours), PartialBlock::Band(theirs)) => {
            for (ours, theirs) in ours.iter_mut().zip(theirs) {
                ours.runs.iter_mut().zip(theirs.runs).for_each(|(ours, more)| ours.extend(more));
            }
        }
        _ => unreachable!("all parts of a block are of one kind"),
    }
}

/// Scores the block of `task`, given all of its parts, merged.
pub fn finish_parts(
    trial: &Trial,
    models: &Models,
    training_sets: &TrainingSets,
    task: &Task,
    parts: PartialBlock,
) -> Result<FinishedBlock> {
    let cases = match parts {
        PartialBlock::Evidence(evidence) => {
            let targets = Target::all(trial, &task.targets)?;
            return Ok(models.finish(trial, &targets, evidence, task.keep_outcomes));
        }
        PartialBlock::Voters(voters) => {
            ranking::judge_voters(trial, &*training_sets.of(task, trial)?, task, voters)?
        }
        PartialBlock::Band(cases) => cases,
    };
    FinishedBlock::of_ranked(trial, cases, task.keep_outcomes)
}
