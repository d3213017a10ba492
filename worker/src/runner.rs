//! Runs one task of the rating test, or of its lists, from start to end.

use raisweep_common::store::History;
use raisweep_common::{
    Evidence, FinishedBlock, Goal, Monitor, PartialBlock, Result, Target, Task, TaskResult, Trial,
};

use crate::kernels::Kernels;
use crate::lists;
use crate::models::Models;
use crate::shard::Shard;
use crate::simd::prefetch;

impl Kernels {
    /// Runs a task. `shards` holds the task's candidates, once for each of the trial's series.
    pub fn run(
        &mut self,
        trial: &Trial,
        models: &Models,
        shards: &[Shard],
        task: &Task,
        monitor: &Monitor,
    ) -> Result<TaskResult> {
        // The targets' histories are scattered over the store, so prefetching overlaps the misses.
        for &user in &task.targets {
            let History { items, levels, times } = trial.store.history(user)?;
            prefetch(items);
            prefetch(levels);
            prefetch(times);
        }
        let (targets, mut evidence) = (Target::all(trial, &task.targets)?, Vec::new());
        if let Goal::Recommend(listing) = trial.goal {
            let lists = lists::recommend(
                models.of_series(0),
                self,
                &shards[0],
                listing,
                &targets,
                monitor,
            )?;
            return Ok(TaskResult::Finished(FinishedBlock {
                recommendations: lists,
                ..FinishedBlock::empty(trial)
            }));
        }
        for (series, shard) in shards.iter().enumerate() {
            let cases = targets.iter().flat_map(|target| target.cases(series));
            let mut cases: Vec<_> = cases.zip((series..).step_by(shards.len())).collect();
            cases.sort_by_key(|(case, _)| case.item);
            evidence.resize(cases.len() * shards.len(), Evidence::default());
            let (cases, places): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
            let found = models.of_series(series).evidence(self, shard, cases, monitor)?;
            for (found, place) in found.zip(places) {
                evidence[place] = found;
            }
        }
        if !shards[0].is_whole() {
            return Ok(TaskResult::Partial(PartialBlock::Evidence(evidence)));
        }
        Ok(TaskResult::Finished(models.finish(trial, &targets, evidence, task.keep_outcomes)))
    }
}
