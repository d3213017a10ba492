//! One task from start to end: which regime weighs which candidates against which targets.

use raisweep_common::{
    Case, Evidence, FinishedBlock, Goal, Monitor, Result, Scope, Target, Task, TaskResult, Trial,
};

use crate::cost::{self, Extent};
use crate::dense::{Dense, LANES, Lane};
use crate::lists;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::Backend;
use crate::sparse::Sparse;

/// The dense search for non-raters stops this many times, to drop the targets that are settled.
const ROUNDS: usize = 24;

/// Runs tasks on one thread, and keeps its buffers between them.
pub struct Kernels {
    dense: Dense,
    sparse: Sparse,
}

/// Cases with one hidden item, and the cuts in which somebody's rating of it survives.
struct Group<'b, 'a> {
    targets: &'b mut [Neighbourhood<'a>],
    lanes: Vec<Lane>,
}

impl Kernels {
    /// Kernels that use this back end.
    pub fn new(backend: Backend) -> Self {
        Self { dense: Dense::new(backend), sparse: Sparse::default() }
    }

    /// Runs a task on its candidates, as they are prepared for each of the trial's grids.
    pub fn run(
        &mut self,
        trial: &Trial,
        shards: &[Shard],
        task: &Task,
        monitor: &Monitor,
    ) -> Result<TaskResult> {
        let (targets, mut evidence) = (Target::all(trial, &task.targets)?, Vec::new());
        if let Goal::Recommend(listing) = trial.goal {
            let kernels = (&mut self.dense, &mut self.sparse);
            let lists = lists::recommend(kernels, &shards[0], listing, &targets, monitor)?;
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
        Ok(match shards[0].is_whole() {
            true => TaskResult::Finished(FinishedBlock::new(
                trial,
                &targets,
                evidence,
                task.keep_outcomes,
            )),
            false => TaskResult::Partial(evidence),
        })
    }

    /// What the shard says about each case. They are in order of hidden item.
    pub(crate) fn weigh<'a>(
        &mut self,
        shard: &Shard,
        cases: Vec<Case<'a>>,
        monitor: &Monitor,
    ) -> Result<impl Iterator<Item = Evidence> + use<'a>> {
        let mut targets: Vec<_> =
            cases.into_iter().map(|case| Neighbourhood::new(case, shard)).collect();
        if shard.trial.background.network.is_some() {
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

    /// Weighs each target against the raters of its hidden item, in the cheaper regime.
    fn weigh_raters(
        &mut self,
        shard: &Shard,
        targets: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        let mut dense_groups = Vec::new();
        for targets in targets.chunk_by_mut(|a, b| a.case.item == b.case.item) {
            monitor.check()?;
            let item = targets[0].case.item;
            let depth @ 1.. = shard.raters.depth(item) else {
                continue;
            };
            targets.iter_mut().for_each(|target| target.evidence.item_depth = depth);

            let length = |&rater: &u32| shard.candidates.ratings[rater as usize].items.len();
            let raters = shard.raters.candidates(shard.raters.column(item));
            let histories: Extent = raters.iter().map(length).collect();
            let columns: Vec<_> = targets.iter().map(|t| Extent::of_columns(shard, t)).collect();
            let sparse: f64 = columns.iter().map(|&c| cost::sparse(shard, c, histories)).sum();
            // Few raters have many cuts that reach back to a given item.
            let dense = cost::JOB
                + 1.5 * (histories.fill(shard) + histories.panels() * stream_cost(shard, targets));
            if dense < sparse {
                dense_groups.push(Group { targets, lanes: Lane::of_raters(shard, item) });
                continue;
            }
            for (target, columns) in targets.iter_mut().zip(columns) {
                monitor.check()?;
                if columns.walk() < histories.walk() {
                    self.sparse.raters_by_columns(shard, target);
                } else {
                    self.sparse.raters_by_histories(shard, target);
                }
                // At once, so that the next target reuses the memory.
                target.close_totals();
            }
        }

        let shared = take_shared_lanes(shard, &mut dense_groups);
        let mut all = Vec::new();
        for Group { targets, mut lanes } in dense_groups {
            Lane::sort(&mut lanes);
            let from = all.len();
            all.extend(targets);
            self.dense.weigh(shard, &lanes, &mut all[from..], Pass::Raters, monitor)?;
        }
        self.dense.weigh(shard, &shared, &mut all, Pass::Raters, monitor)?;
        targets.iter_mut().for_each(Neighbourhood::close_totals);
        Ok(())
    }

    /// Weighs each target against everybody else, for as long as they could push a rater out.
    fn weigh_others(
        &mut self,
        shard: &Shard,
        targets: &mut [Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        let everybody =
            Extent { lists: shard.candidates.cuts.len(), ratings: shard.raters.total() };
        let (mut dense, mut sparse, mut saved) = (Vec::new(), Vec::new(), 0.0);
        for target in targets {
            let Some(shortlist) = &mut target.shortlist else { continue };
            if shard.is_whole() {
                shortlist.end_raters();
            }
            if shortlist.open_span().is_some() {
                let saving = cost::sparse_others(Extent::of_columns(shard, target), everybody)
                    - everybody.panels() * cost::stream(shard, target);
                saved += saving.max(0.0);
                if saving > 0.0 { &mut dense } else { &mut sparse }.push(target);
            }
        }
        if saved <= everybody.fill(shard) {
            sparse.append(&mut dense);
        }

        for target in sparse {
            monitor.check()?;
            self.sparse.others(shard, target);
        }
        if dense.is_empty() {
            return Ok(());
        }
        let lanes = shard.lanes.get_or_init(|| Lane::of_everybody(shard));
        for lanes in lanes.chunks(lanes.len().div_ceil(ROUNDS).next_multiple_of(LANES)) {
            self.dense.weigh(shard, lanes, &mut dense, Pass::Others, monitor)?;
            dense.retain(|target| {
                target.shortlist.as_ref().is_some_and(|s| s.open_span().is_some())
            });
        }
        Ok(())
    }
}

fn stream_cost(shard: &Shard, targets: &[Neighbourhood]) -> f64 {
    targets.iter().map(|target| cost::stream(shard, target)).sum()
}

/// Takes out of the groups the lanes that are cheaper to fill once, and to stream every group
/// through: long histories, which rated many of the hidden items.
fn take_shared_lanes(shard: &Shard, groups: &mut [Group]) -> Vec<Lane> {
    if groups.len() < 2 {
        return Vec::new();
    }
    let fill = |lane: &Lane| Extent { lists: 1, ratings: lane.length as usize }.fill(shard);
    let (mut cost_apart, mut stream_all) = (vec![0f32; shard.candidates.cuts.len()], 0.0);
    for group in groups.iter() {
        let stream = stream_cost(shard, group.targets) / LANES as f64;
        stream_all += stream;
        group
            .lanes
            .iter()
            .for_each(|lane| cost_apart[lane.place as usize] += (fill(lane) + stream) as f32);
    }
    let mut shared = Vec::new();
    for group in groups {
        let is_shared =
            |lane: &mut Lane| f64::from(cost_apart[lane.place as usize]) > fill(lane) + stream_all;
        shared.extend(group.lanes.extract_if(.., is_shared));
    }
    shared.sort_unstable_by_key(|lane| lane.place);
    shared.dedup();
    Lane::sort(&mut shared);
    shared
}
