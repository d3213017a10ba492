//! Threads that take tasks until there are none, from a coordinator in this process or another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use raisweep_common::{Assignment, Error, Goal, Monitor, Result, Task, TaskResult};

use crate::batch_log::logged;
use crate::fit;
use crate::job::{TrialJob, WorkerResources};
use crate::latest::Latest;
use crate::lists::PredictedLists;
use crate::ranking::{Lister, RankingTest};
use crate::runner;
use crate::shard::Shard;
use crate::shard_cache::ShardCache;
use crate::team::{SpareBuffers, Team};

/// Where a worker pool's tasks come from, and where their results go.
pub trait TaskSource: Sync {
    /// The next tasks for a thread, which gives up any that it has delivered nothing for. `None`
    /// when the thread is no longer needed.
    fn next(&self, thread: u32) -> Result<Option<Assignment>>;
    /// Takes a task's result. Returning an error stops all of the pool's threads.
    fn deliver(&self, id: usize, result: Result<TaskResult>) -> Result<()>;
}

/// What the tasks of one trial share.
enum Prepared<'a> {
    /// The drift predictor's fit is a round, which prepares the rest of what it needs itself.
    Fit,
    RatingTest(ShardCache<'a, Vec<Shard<'a>>>),
    PredictedLists(Box<PredictedLists<'a>>),
    RankingTest(Box<RankingTest<'a>>),
    RankedLists(Box<Lister<'a>>),
}

/// Runs tasks on several threads. The pool keeps what it prepared for the latest trial; that of an
/// earlier trial lives only while a task uses it.
pub struct WorkerPool<'a> {
    trials: Vec<TrialJob<'a>>,
    resources: WorkerResources<'a>,
    /// The key is a trial's place, and whether its tasks are for the fit.
    prepared: Latest<(usize, bool), Prepared<'a>>,
    buffers: SpareBuffers,
    /// Held during a round. A worker that was taken for lost may be given a second.
    round: Mutex<()>,
}

impl<'a> WorkerPool<'a> {
    /// Returns a pool for tasks whose `trial` is an index into `trials`.
    pub fn new(trials: Vec<TrialJob<'a>>, resources: WorkerResources<'a>) -> Self {
        let buffers = SpareBuffers::new(resources.backend);
        Self { trials, resources, prepared: Latest::default(), buffers, round: Mutex::default() }
    }

    /// Runs tasks until `source` has no more, on at most `most_threads` threads. The first error
    /// stops all threads and is returned.
    pub fn run(
        &self,
        source: &impl TaskSource,
        most_threads: usize,
        monitor: &Monitor,
    ) -> Result<()> {
        let monitor = &monitor.child();
        let cause = Mutex::new(None);
        let fail = |error| {
            cause.lock().expect("nothing panics under this lock").get_or_insert(error);
            monitor.stop();
        };
        std::thread::scope(|scope| {
            for thread in (0..self.resources.threads).take(most_threads) {
                let work = move || self.work(thread, source, monitor).unwrap_or_else(fail);
                if let Err(cause) = std::thread::Builder::new().spawn_scoped(scope, work) {
                    return fail(Error::no_threads(cause));
                }
            }
        });
        cause.into_inner().expect("nothing panics under this lock").map_or(Ok(()), Err)
    }

    fn work(&self, thread: u32, source: &impl TaskSource, monitor: &Monitor) -> Result<()> {
        while let Some(Assignment { tasks, is_round }) = source.next(thread)? {
            let (ids, tasks): (Vec<_>, Vec<_>) = tasks.into_iter().unzip();
            let _round = is_round.then(|| self.round.lock());
            let threads = if is_round { self.resources.threads as usize } else { 1 };
            let team = Team { threads, buffers: &self.buffers, monitor };
            // The coordinator must hear of a task that crashes, or it would wait for it for ever.
            let compute = || catch_unwind(AssertUnwindSafe(|| self.compute(&tasks, &team)));
            let results = logged(ids[0], compute)?;
            let crash =
                |_| Err(Error::Cluster("the task crashed, which is a bug in raisweep".into()));
            monitor.check()?;
            match results.unwrap_or_else(crash) {
                Ok(results) => {
                    let deliver = |_: &mut _, (id, result)| source.deliver(id, Ok(result));
                    team.map(ids.into_iter().zip(results), deliver)?;
                }
                Err(error) => source.deliver(ids[0], Err(error))?,
            }
        }
        Ok(())
    }

    fn compute(&self, tasks: &[Task], team: &Team) -> Result<Vec<TaskResult>> {
        let Task { trial: place, is_for_fit, coefficients, .. } = tasks[0];
        let job @ TrialJob { trial, models, .. } = self.trials[place];
        if let Some(lists) = &models.external_lists {
            return team.map(tasks, |_, task| lists.finish(trial, task));
        }
        let pool = self.resources.pool;
        let prepare = || pool.install(|| self.prepare(job, is_for_fit));
        let prepared = self.prepared.get_or_make((place, is_for_fit), prepare)?;
        if let Some((drift, coefficients)) = models.drift().zip(coefficients) {
            drift.set_coefficients(coefficients);
        }
        match &*prepared {
            Prepared::Fit => {
                let mut all =
                    fit::examples(job, &Task::all_targets(tasks), pool, team)?.into_iter();
                let of_task = |task: &Task| all.by_ref().take(task.targets.len()).collect();
                Ok(tasks.iter().map(of_task).map(TaskResult::Examples).collect())
            }
            Prepared::RatingTest(shards) => runner::run((trial, models), shards, tasks, team),
            Prepared::PredictedLists(lists) => lists.run(tasks, team),
            Prepared::RankingTest(test) => test.run(tasks, team),
            Prepared::RankedLists(lister) => lister.run(tasks, team),
        }
    }

    fn prepare(&self, job: TrialJob<'a>, is_for_fit: bool) -> Result<Prepared<'a>> {
        let (TrialJob { trial, models, shards }, pool) = (job, self.resources.pool);
        models.build(trial)?;
        Ok(match (trial.plan.ranker(), trial.goal) {
            _ if is_for_fit => Prepared::Fit,
            (None, Goal::Recommend(listing)) => {
                let shards = ShardCache::new(shards, pool);
                Prepared::PredictedLists(
                    PredictedLists::new(trial, models, listing, shards)?.into(),
                )
            }
            (None, _) => Prepared::RatingTest(ShardCache::new(shards, pool)),
            (Some(ranker), Goal::Recommend(listing)) => {
                let shards = ShardCache::new(shards, pool);
                Prepared::RankedLists(Lister::new(trial, ranker, listing, shards)?.into())
            }
            (Some(ranker), _) => Prepared::RankingTest(
                RankingTest::new(trial, ranker, shards, self.resources)?.into(),
            ),
        })
    }
}
