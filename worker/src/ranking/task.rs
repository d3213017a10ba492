//! Runs one task of the ranking test from start to end.

use std::sync::Arc;

use raisweep_common::{
    FinishedBlock, Monitor, PartialBlock, RankedCase, Ranker, Result, Span, Task, TaskResult,
    Trial, Voter,
};

use super::buffers::Buffers;
use super::case::Case;
use super::items::ItemNeighbours;
use super::judge::Judge;
use super::training::TrainingSet;
use super::users::{Query, UserIndex, cast_votes};
use super::votes::Votes;
use crate::simd::Backend;

/// What the tasks of one trial, shard and band share.
pub struct Prepared {
    set: Arc<TrainingSet>,
    model: Model,
}

enum Model {
    /// The shard's candidates, for each grid.
    UserKnn(Vec<UserIndex>),
    ItemKnn(ItemNeighbours),
    Popular,
}

impl Prepared {
    /// Prepares the shard or band of `task`, in parallel.
    pub fn new(
        trial: &Trial,
        ranker: Ranker,
        set: Arc<TrainingSet>,
        task: &Task,
        backend: Backend,
        monitor: &Monitor,
    ) -> Result<Self> {
        let model = match (ranker, task.band) {
            (Ranker::UserKnn(k) | Ranker::TrendKnn(k), _) => {
                let index = |series| UserIndex::new(trial, &set, series, &task.candidates, k);
                Model::UserKnn((0..set.grids.len()).map(index).collect())
            }
            (Ranker::ItemKnn(k), Some(band)) => {
                Model::ItemKnn(ItemNeighbours::new(trial, &set, band, k, backend, monitor)?)
            }
            _ => Model::Popular,
        };
        Ok(Self { set, model })
    }

    pub fn run(
        &self,
        trial: &Trial,
        task: &Task,
        buffers: &mut Buffers,
        monitor: &Monitor,
    ) -> Result<TaskResult> {
        let (set, is_whole) = (&*self.set, task.is_whole(trial));
        let Buffers { backend, votes, users, items, .. } = buffers;
        let cases = cases(trial, set, task)?;
        let mut voters = Vec::new();
        if let Model::UserKnn(indexes) = &self.model {
            voters.resize(cases.len() * indexes.len(), Vec::new());
            for (series, (index, grid)) in indexes.iter().zip(trial.grids()).enumerate() {
                let query = |case @ &Case { user, history, .. }| {
                    let cuts = case.queries(trial, grid)?;
                    Ok(Query { user, history, unlabelled: 0, cuts, case: Some(case) })
                };
                let queries = cases.iter().map(query).collect::<Result<Vec<_>>>()?;
                let take = |case: usize, found| voters[case * indexes.len() + series] = found;
                index.search(&queries, users, *backend, monitor, take)?;
            }
            if !is_whole {
                return Ok(TaskResult::Partial(PartialBlock::Voters(voters)));
            }
        }
        let mut voters = voters.into_iter();
        let cases = judge_each(trial, set, &cases, votes, *backend, |judge| {
            monitor.check()?;
            match &self.model {
                Model::UserKnn(_) => cast_votes(trial, judge, &mut voters),
                Model::ItemKnn(neighbours) => neighbours.cast_votes(trial, judge, items),
                Model::Popular => {
                    list_popular_items(judge);
                    Ok(())
                }
            }
        })?;
        Ok(match is_whole {
            true => {
                TaskResult::Finished(FinishedBlock::of_ranked(trial, cases, task.keep_outcomes)?)
            }
            false => TaskResult::Partial(PartialBlock::Band(cases)),
        })
    }
}

/// Judges the cases of `task`, given the voters of all shards by case and grid.
pub fn judge_voters(
    trial: &Trial,
    set: &TrainingSet,
    task: &Task,
    voters: Vec<Vec<Voter>>,
) -> Result<Vec<RankedCase>> {
    let (cases, mut voters) = (cases(trial, set, task)?, voters.into_iter());
    let cast = |judge: &mut Judge| cast_votes(trial, judge, &mut voters);
    judge_each(trial, set, &cases, &mut Votes::default(), Backend::from_env()?, cast)
}

fn cases<'a>(trial: &'a Trial, set: &'a TrainingSet, task: &Task) -> Result<Vec<Case<'a>>> {
    task.targets.iter().map(|&user| Case::new(trial, set, user)).collect()
}

fn judge_each(
    trial: &Trial,
    set: &TrainingSet,
    cases: &[Case],
    votes: &mut Votes,
    backend: Backend,
    mut cast_votes: impl FnMut(&mut Judge) -> Result<()>,
) -> Result<Vec<RankedCase>> {
    let one = |case| {
        let mut judge = Judge::new(trial, set, case, votes, backend);
        cast_votes(&mut judge).map(|()| judge.finish())
    };
    cases.iter().map(one).collect()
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
