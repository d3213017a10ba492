//! Runs tasks of the rating test from start to end.

use raisweep_common::store::{History, UserId};
use raisweep_common::{Result, Target, Task, TaskResult, Trial};

use crate::gather::gather_evidence;
use crate::models::Models;
use crate::shard::Shard;
use crate::shard_cache::ShardCache;
use crate::simd::prefetch;
use crate::team::Team;

/// Returns the result of each of `tasks`. A shard is prepared once for each of the trial's series.
pub fn run<'a>(
    (trial, models): (&'a Trial, &'a Models),
    shards: &ShardCache<'a, Vec<Shard<'a>>>,
    tasks: &[Task],
    team: &Team,
) -> Result<Vec<TaskResult>> {
    let by_task = team.map(tasks, |_, task| load_targets(trial, &task.targets))?;
    let all = Vec::from_iter(by_task.iter().flatten());
    let mut evidence = gather_evidence((trial, models), shards, &all, team)?.into_iter();
    let evidence = by_task.iter().map(|of| Vec::from_iter(evidence.by_ref().take(of.len())));
    team.map(tasks.iter().zip(&by_task).zip(evidence), |_, ((task, targets), evidence)| {
        Ok(TaskResult::Finished(models.finish(trial, targets, evidence, task.keep_outcomes)))
    })
}

fn load_targets<'a>(trial: &'a Trial, users: &[UserId]) -> Result<Vec<Target<'a>>> {
    // The targets' histories are scattered over the store, so prefetching overlaps the misses.
    for &user in users {
        let History { items, levels, times } = trial.store.history(user)?;
        prefetch(items);
        prefetch(levels);
        prefetch(times);
    }
    Target::all(trial, users)
}
