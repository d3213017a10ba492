//! Runs tasks of the ranking test from start to end.

use std::num::NonZeroU32;
use std::ops::Range;

use raisweep_common::{
    Band, FinishedBlock, RankedCase, Ranker, Result, Span, Task, TaskResult, Trial,
};

use super::buffers::Buffers;
use super::case::Case;
use super::items::{ItemBuffers, ItemNeighbours};
use super::judge::Judge;
use super::training::TrainingSet;
use super::users::{Query, UserIndex, cast_votes};
use crate::job::WorkerResources;
use crate::latest::Latest;
use crate::shard_cache::ShardCache;
use crate::team::Team;

/// The most cases in one thread's share of a round.
const LARGEST_SHARE: usize = 2048;

/// What the tasks of one trial share.
pub struct RankingTest<'a> {
    trial: &'a Trial,
    ranker: Ranker,
    set: TrainingSet<'a>,
    /// For `user-knn`, a shard's candidates under each grid.
    shards: ShardCache<'a, Vec<UserIndex>>,
    /// For `item-knn`, the items' neighbours in a band.
    bands: Latest<Band, ItemNeighbours>,
    resources: WorkerResources<'a>,
}

impl<'a> RankingTest<'a> {
    /// Prepares the training rows, in parallel.
    pub fn new(
        trial: &'a Trial,
        ranker: Ranker,
        shards: &'a [Range<u32>],
        resources: WorkerResources<'a>,
    ) -> Result<Self> {
        let set = TrainingSet::new(trial, shards.len())?;
        let shards = ShardCache::new(shards, resources.pool);
        Ok(Self { trial, ranker, set, shards, bands: Latest::default(), resources })
    }

    /// Returns the result of each of `tasks`, which are of one band.
    pub fn run(&self, tasks: &[Task], team: &Team) -> Result<Vec<TaskResult>> {
        let Self { trial, set, resources, .. } = self;
        let mut users = Task::all_targets(tasks);
        let shares = team.map(team.shares(&mut users, LARGEST_SHARE), |_, users| {
            users.iter().map(|&user| Case::new(trial, set, user)).collect::<Result<Vec<_>>>()
        })?;
        let judged = match (self.ranker, tasks[0].band) {
            (Ranker::UserKnn(k) | Ranker::TrendKnn(k), _) => {
                self.judge_by_users(k, &shares, team)?
            }
            (Ranker::ItemKnn(k), Some(band)) => {
                let find =
                    || ItemNeighbours::new(trial, set, band, k, resources.backend, team.monitor);
                let neighbours = self.bands.get_or_make(band, || resources.pool.install(find))?;
                team.map(&shares, |buffers, cases| {
                    self.judge(cases, &mut buffers.ranking, team, |judge, items| {
                        neighbours.cast_votes(trial, judge, items)
                    })
                })?
            }
            _ => team.map(&shares, |buffers, cases| {
                self.judge(cases, &mut buffers.ranking, team, |judge, _| {
                    list_popular_items(judge);
                    Ok(())
                })
            })?,
        };
        let mut judged = judged.into_iter().flatten();
        let cases_of = |task: &Task| Vec::from_iter(judged.by_ref().take(task.targets.len()));
        team.map(tasks.iter().zip(tasks.iter().map(cases_of)), |_, (task, cases)| {
            match trial.has_several_bands() {
                true => Ok(TaskResult::Band(cases)),
                false => FinishedBlock::of_ranked(trial, cases, task.keep_outcomes)
                    .map(TaskResult::Finished),
            }
        })
    }

    /// Finds the voters of each share's cases, shard by shard, and judges their lists.
    fn judge_by_users(
        &self,
        k: NonZeroU32,
        shares: &[Vec<Case>],
        team: &Team,
    ) -> Result<Vec<Vec<RankedCase>>> {
        let (Self { trial, set, .. }, grids) = (self, self.set.grids.len());
        // Each share's cases, with their queries for each grid.
        let mut shares = team.map(shares, |_, cases| {
            let query = |case, grid| Ok(Query::of_case(case, case.queries(trial, grid)?));
            let of_grid = |grid| cases.iter().map(|case| query(case, grid)).collect();
            Ok((cases, trial.grids().map(of_grid).collect::<Result<Vec<Vec<_>>>>()?))
        })?;
        let index = |users: Range<u32>| {
            Ok((0..grids).map(|series| UserIndex::new(trial, set, series, &users, k)).collect())
        };
        let mut judged = Vec::new();
        self.shards.each(index, |indexes: &Vec<UserIndex>, is_last| {
            judged = team.map(&mut shares, |buffers, (cases, by_grid)| {
                let buffers = &mut buffers.ranking;
                let mut voters = vec![Vec::new(); cases.len() * grids];
                for (series, (index, queries)) in indexes.iter().zip(by_grid).enumerate() {
                    let take = |case: usize, found| voters[case * grids + series] = found;
                    let Buffers { users, backend, .. } = buffers;
                    index.search(queries, is_last, (users, *backend), team.monitor, take)?;
                }
                let (cases, mut voters) =
                    (if is_last { &cases[..] } else { &[] }, voters.into_iter());
                self.judge(cases, buffers, team, |judge, _| {
                    cast_votes(trial, judge, &mut voters);
                    Ok(())
                })
            })?;
            Ok(())
        })?;
        Ok(judged)
    }

    fn judge(
        &self,
        cases: &[Case],
        Buffers { backend, votes, items, .. }: &mut Buffers,
        team: &Team,
        mut cast_votes: impl FnMut(&mut Judge, &mut ItemBuffers) -> Result<()>,
    ) -> Result<Vec<RankedCase>> {
        let one = |case| {
            team.monitor.check()?;
            let mut judge = Judge::new(self.trial, &self.set, case, votes, *backend);
            cast_votes(&mut judge, items).map(|()| judge.finish())
        };
        cases.iter().map(one).collect()
    }
}

/// The model `popular`, in which nobody votes.
fn list_popular_items(judge: &mut Judge) {
    if judge.case.may_hit_by_popularity {
        judge.start_list();
        for (series, grid) in judge.set.grids.iter().enumerate() {
            judge.judge_cuts(series, Span { start: 0, end: grid.cuts.settings });
        }
        (0..judge.set.fadings.len()).for_each(|place| judge.judge_fading(place));
    }
}
