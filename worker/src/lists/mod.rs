//! Each target's highest predictions, over all items. The histories are already pruned, so there is
//! just one setting.

mod by_history;
mod by_item;
mod hub;
pub mod neighbour_set;

use raisweep_common::store::UserId;
use raisweep_common::{
    Case, Cut, FinishedBlock, Listing, Recommendation, Result, Target, Task, TaskResult, Trial,
};

use self::by_history::TalliesByHistory;
use self::by_item::TalliesByItem;
use self::hub::{Corrections, Hub};
use self::neighbour_set::{ItemTally, NeighbourSet};
use crate::models::{Model, Models, Predictor, by_interest};
use crate::shard::Shard;
use crate::shard_cache::ShardCache;
use crate::simd::Backend;
use crate::team::Team;

/// The number of targets that share one filling of the panels. All their neighbours are in memory
/// at once.
const BATCH: usize = 64;

/// What the lists of one trial share.
pub struct PredictedLists<'a> {
    models: &'a Models,
    listing: Listing,
    /// All users. With several shards, they have no index here.
    everybody: Shard<'a>,
    hub: Option<Hub>,
    shards: ShardCache<'a, Vec<Shard<'a>>>,
}

impl<'a> PredictedLists<'a> {
    pub fn new(
        trial: &'a Trial,
        models: &'a Models,
        listing: Listing,
        shards: ShardCache<'a, Vec<Shard<'a>>>,
    ) -> Result<Self> {
        let (users, pool) = (0..trial.store.summary().users as u32, Some(shards.pool));
        let mut everybody = match shards.is_whole() {
            true => models.prepare(trial, users, pool)?,
            false => {
                Shard::prepare(trial, users, [models.of_series(0).search(trial)], false, pool)?
            }
        };
        let everybody = everybody.remove(0);
        Ok(Self { models, listing, hub: Hub::find(&everybody, listing), everybody, shards })
    }

    /// Makes the lists of each of `tasks`, sorted by user, category and rank.
    pub fn run(&self, tasks: &[Task], team: &Team) -> Result<Vec<TaskResult>> {
        let trial = self.everybody.trial;
        let users = Task::all_targets(tasks);
        let targets = Target::all(trial, &users)?;
        let lists = match self.shards.is_whole() {
            true => self.lists_from_one_shard(&targets, team)?,
            false => self.lists_from_each_shard(&targets, team)?,
        };
        Ok(by_task(trial, tasks, lists.into_iter().flatten()))
    }

    fn lists_from_one_shard(&self, targets: &[Target], team: &Team) -> Result<Vec<UserLists>> {
        let (model, shard) = (self.models.of_series(0), &self.everybody);
        team.map([targets], |buffers, targets| {
            let kernels = &mut buffers.kernels;
            let (mut tallies, mut spare) = (self.tallies(kernels.dense.backend), Vec::new());
            let hub_of = |case: &Case| self.hub.as_ref().filter(|hub| hub.serves(shard, *case));
            let cases = Vec::from_iter(targets.iter().map(Target::any_case));
            let others = Vec::from_iter(cases.iter().copied().filter(|of| hub_of(of).is_none()));
            for cases in others.chunks(BATCH) {
                let mut sets =
                    model.neighbour_sets(kernels, shard, cases, &mut spare, team.monitor)?;
                self.add_lists(&mut sets, &mut tallies, team)?;
                spare.extend(sets.into_iter().map(|set| set.neighbours));
            }
            let (mut others, mut corrections) = (tallies.lists.into_iter(), Corrections::default());
            let lists = |case: &Case| {
                team.monitor.check()?;
                let Some(hub) = hub_of(case) else { return Ok(others.next().unwrap_or_default()) };
                let predicted = hub.tallies(shard, *case, &mut kernels.sparse, &mut corrections)?;
                lists_of_user(model, shard, self.listing, (case.user, &case.cuts[0]), predicted)
            };
            cases.iter().map(lists).collect()
        })
    }

    /// Collects all targets' neighbours shard by shard, and only then makes their lists.
    fn lists_from_each_shard(&self, targets: &[Target], team: &Team) -> Result<Vec<UserLists>> {
        let (model, trial) = (self.models.of_series(0), self.everybody.trial);
        let batches = targets.chunks(targets.len().div_ceil(team.threads).clamp(1, BATCH));
        let mut batches = Vec::from_iter(batches.map(|targets| (targets, Vec::new())));
        self.shards.each(
            |users| self.models.prepare(trial, users, Some(self.shards.pool)),
            |shard, _| {
                let search = team.map(&mut batches, |buffers, (targets, sets)| {
                    let cases = Vec::from_iter(targets.iter().map(Target::any_case));
                    let (kernels, spare) = (&mut buffers.kernels, &mut Vec::new());
                    let found =
                        model.neighbour_sets(kernels, &shard[0], &cases, spare, team.monitor)?;
                    let earlier = std::mem::replace(sets, found);
                    let join =
                        |(set, earlier): (&mut NeighbourSet, _)| set.join(earlier, &shard[0]);
                    sets.iter_mut().zip(earlier).for_each(join);
                    Ok(())
                });
                search.map(drop)
            },
        )?;
        team.map(batches, |buffers, (_, mut sets)| {
            let mut tallies = self.tallies(buffers.kernels.dense.backend);
            self.add_lists(&mut sets, &mut tallies, team).map(|()| tallies.lists)
        })
    }

    fn tallies(&self, backend: Backend) -> Tallies<'_> {
        let least = self.listing.min_neighbours.get() as usize;
        let by_item = TalliesByItem::new(&self.everybody, backend, least);
        Tallies { by_item, by_history: None, lists: Vec::new() }
    }

    fn add_lists<'s>(
        &'s self,
        sets: &mut [NeighbourSet],
        Tallies { by_item, by_history, lists }: &mut Tallies<'s>,
        team: &Team,
    ) -> Result<()> {
        let (model, shard, listing) = (self.models.of_series(0), &self.everybody, self.listing);
        for sets in sets.chunks_mut(by_item::USERS) {
            team.monitor.check()?;
            if by_item.is_faster_for(sets) {
                for (set, predicted) in sets.iter().zip(by_item.of(sets)?) {
                    lists.push(lists_of_user(
                        model,
                        shard,
                        listing,
                        (set.user, &set.cut),
                        predicted,
                    )?);
                }
                continue;
            }
            let by_history = by_history
                .get_or_insert_with(|| TalliesByHistory::new(shard, listing.min_neighbours));
            for set in sets {
                let predicted = by_history.of(set)?;
                lists.push(lists_of_user(model, shard, listing, (set.user, &set.cut), predicted)?);
            }
        }
        Ok(())
    }
}

/// For each of some users, their recommendations.
pub type UserLists = Vec<Vec<Recommendation>>;

/// One thread's two ways to sum the neighbours' ratings, and its lists so far.
struct Tallies<'s> {
    by_item: TalliesByItem<'s>,
    by_history: Option<TalliesByHistory<'s>>,
    lists: UserLists,
}

/// The results of `tasks`, given the recommendations for each of their targets in turn.
pub fn by_task(
    trial: &Trial,
    tasks: &[Task],
    mut lists: impl Iterator<Item = Vec<Recommendation>>,
) -> Vec<TaskResult> {
    let finish = |task: &Task| {
        let recommendations = Vec::from_iter(lists.by_ref().take(task.targets.len())).concat();
        TaskResult::Finished(FinishedBlock { recommendations, ..FinishedBlock::empty(trial) })
    };
    tasks.iter().map(finish).collect()
}

/// One user's list, or their list for each interest.
fn lists_of_user(
    model: &dyn Model,
    shard: &Shard,
    listing: Listing,
    (user, cut): (UserId, &Cut),
    mut predicted: Vec<ItemTally>,
) -> Result<Vec<Recommendation>> {
    let training = shard.trial.split(user)?.unwrap_or_default().training;
    let excluded = shard.trial.side_data.excluded_for(user);
    if !excluded.is_empty() {
        predicted.retain(|(item, _)| excluded.binary_search(item).is_err());
    }
    let (predictor, mut lists) = (model.predictor(user, training, cut), Vec::new());
    let mut add = |category, mut items: Vec<ItemTally>| {
        keep_best(&mut items, &predictor, listing.top.get() as usize);
        lists.extend(items.iter().map(|&(item, tally)| Recommendation {
            user,
            category,
            item,
            value: shard.trial.rating(predictor.level(item, &tally)),
            neighbours: tally.neighbours as u32,
        }));
    };
    if listing.per_category {
        by_interest(shard.trial, user, &predicted, |&(item, _)| item)?
            .into_iter()
            .for_each(|(one, items)| add(Some(one), items));
    } else {
        add(None, predicted);
    }
    Ok(lists)
}

/// Keeps the best `top` items, in the order of a list.
fn keep_best(items: &mut Vec<ItemTally>, predictor: &Predictor, top: usize) {
    // A first pass in floating point spares most items the slow exact division.
    if items.len() > top {
        let rough = Vec::from_iter(items.iter().map(|(item, tally)| predictor.level(*item, tally)));
        let least = *rough.clone().select_nth_unstable_by(top - 1, |a, b| b.total_cmp(a)).1;
        let mut rough = rough.into_iter();
        items.retain(|_| rough.next() >= Some(least - 1e-6));
    }
    items.sort_by_cached_key(|(item, tally)| predictor.place_in_list(*item, tally));
    items.truncate(top);
}
