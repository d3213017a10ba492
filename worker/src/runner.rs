//! Runs one task from start to end.

use raisweep_common::store::History;
use raisweep_common::{
    Case, Evidence, FinishedBlock, Goal, Monitor, Result, Scope, Target, Task, TaskResult, Trial,
};

use crate::kernels::Kernels;
use crate::lists;
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;
use crate::simd::prefetch;

impl Kernels {
    /// Runs a task. `shards` holds the task's candidates, once for each of the trial's grids.
    pub fn run(
        &mut self,
        trial: &Trial,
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
            let lists = lists::recommend(self, &shards[0], listing, &targets, monitor)?;
            return Ok(TaskResult::Finished(FinishedBlock::of_lists(trial, lists)));
        }
        for (grid, shard) in shards.iter().enumerate() {
            let cases = targets.iter().flat_map(|target| target.cases(grid));
            let mut cases: Vec<_> = cases.zip((grid..).step_by(shards.len())).collect();
            cases.sort_by_key(|(case, _)| case.item);
            evidence.resize(cases.len() * shards.len(), Evidence::default());
            let (cases, places): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
            for (found, place) in self.weigh(shard, cases, monitor)?.zip(places) {
                evidence[place] = found;
            }
        }
        if !shards[0].is_whole() {
            return Ok(TaskResult::Partial(evidence));
        }
        Ok(TaskResult::Finished(FinishedBlock::new(trial, &targets, evidence, task.keep_outcomes)))
    }

    /// Returns each case's evidence from the shard's candidates. `cases` must be sorted by hidden
    /// item.
    pub fn weigh<'a>(
        &mut self,
        shard: &Shard,
        cases: Vec<Case<'a>>,
        monitor: &Monitor,
    ) -> Result<impl Iterator<Item = Evidence> + use<'a>> {
        let mut targets: Vec<_> =
            cases.into_iter().map(|case| Neighbourhood::new(case, shard)).collect();
        if shard.trial.side_data.network.is_some() {
            for target in &mut targets {
                monitor.check()?;
                self.sparse.influencers(shard, target)?;
            }
        } else {
            self.weigh_raters(shard, &mut targets, monitor)?;
        }
        if shard.plan.scope == Scope::Global {
            self.weigh_others(shard, &mut targets, monitor)?;
        }
        Ok(targets.into_iter().map(Neighbourhood::into_evidence))
    }
}
