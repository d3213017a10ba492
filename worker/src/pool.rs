//! Threads that take tasks until there are none, from a coordinator in this process or another.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use raisweep_common::{Band, Error, Goal, Monitor, Result, Task, TaskResult, Trial};
use rayon::ThreadPool;

use crate::kernels::Kernels;
use crate::latest::Latest;
use crate::models::Models;
use crate::ranking::{self, Lister, TrainingSets};
use crate::shard::Shard;
use crate::simd::Backend;

/// Where a worker pool's tasks come from, and where their results go.
pub trait TaskSource: Sync {
    /// The next task for a thread, with its number. `None` when the thread is no longer needed.
    fn next(&self, thread: u32) -> Result<Option<(usize, Task)>>;
    /// Takes a task's result. Returning an error stops all of the pool's threads.
    fn deliver(&self, id: usize, result: Result<TaskResult>) -> Result<()>;
}

/// The threads and CPU instructions that a worker may use.
#[derive(Clone, Copy)]
pub struct WorkerResources<'a> {
    /// The number of tasks to run at once.
    pub threads: u32,
    /// The Rayon pool on which shards are prepared.
    pub pool: &'a ThreadPool,
    /// The instructions of the dense kernel.
    pub backend: Backend,
}

/// A trial's place in the sweep, a range of its users, and a band of its settings.
type ShardKey = (usize, Range<u32>, Option<Band>);

/// What the tasks with one [`ShardKey`] share.
enum Prepared<'a> {
    /// The users as a shard for each of the trial's series.
    Rating(Vec<Shard<'a>>),
    Ranking(ranking::Prepared),
    RankedLists(Box<Lister<'a>>),
}

/// Runs tasks on several threads. The pool caches the latest shard; an older shard lives only while
/// a task uses it.
pub struct WorkerPool<'a> {
    trials: Vec<(&'a Trial, &'a Models)>,
    training_sets: &'a TrainingSets,
    resources: WorkerResources<'a>,
    shards: Latest<ShardKey, Prepared<'a>>,
}

impl<'a> WorkerPool<'a> {
    /// Returns a pool for tasks whose `trial` is an index into `trials`.
    pub fn new(
        trials: Vec<(&'a Trial, &'a Models)>,
        training_sets: &'a TrainingSets,
        resources: WorkerResources<'a>,
    ) -> Self {
        Self { trials, training_sets, resources, shards: Latest::default() }
    }

    /// Runs tasks until `source` has no more. The first error stops all threads and is returned.
    pub fn run(&self, source: &impl TaskSource, monitor: &Monitor) -> Result<()> {
        let monitor = &monitor.child();
        let cause = Mutex::new(None);
        let fail = |error| {
            cause.lock().expect("nothing panics under this lock").get_or_insert(error);
            monitor.stop();
        };
        std::thread::scope(|scope| {
            for thread in 0..self.resources.threads {
                let work = move || self.work(thread, source, monitor).unwrap_or_else(fail);
                if let Err(cause) = std::thread::Builder::new().spawn_scoped(scope, work) {
                    return fail(Error::no_threads(cause));
                }
            }
        });
        cause.into_inner().expect("nothing panics under this lock").map_or(Ok(()), Err)
    }

    fn work(&self, thread: u32, source: &impl TaskSource, monitor: &Monitor) -> Result<()> {
        let backend = self.resources.backend;
        let new_buffers = || (Kernels::new(backend), ranking::Buffers::new(backend));
        let (mut kernels, mut buffers) = new_buffers();
        while let Some((id, task)) = source.next(thread)? {
            let (trial, models) = self.trials[task.trial];
            let run = || match &models.external_lists {
                Some(lists) => lists.finish(trial, &task),
                None => match &*self.prepared(&task, monitor)? {
                    Prepared::Rating(shards) => kernels.run(trial, models, shards, &task, monitor),
                    Prepared::Ranking(shared) => shared.run(trial, &task, &mut buffers, monitor),
                    Prepared::RankedLists(lister) => lister.run(&task, &mut buffers, monitor),
                },
            };
            // The coordinator must hear of a task that crashes, or it would wait for it for ever.
            let result = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
                Err(Error::Cluster("the task crashed, which is a bug in raisweep".into()))
            });
            if result.is_err() {
                (kernels, buffers) = new_buffers();
            }
            monitor.check()?;
            source.deliver(id, result)?;
        }
        Ok(())
    }

    fn prepared(&self, task: &Task, monitor: &Monitor) -> Result<Arc<Prepared<'a>>> {
        let (trial, models) = self.trials[task.trial];
        let prepare = || match (trial.plan.ranker(), trial.goal) {
            (None, _) => models
                .prepare(trial, task.candidates.clone(), Some(self.resources.pool))
                .map(Prepared::Rating),
            (Some(ranker), Goal::Recommend(listing)) => {
                Ok(Prepared::RankedLists(Lister::new(trial, ranker, listing)?.into()))
            }
            (Some(ranker), _) => {
                let (set, backend) = (self.training_sets.of(task, trial)?, self.resources.backend);
                ranking::Prepared::new(trial, ranker, set, task, backend, monitor)
                    .map(Prepared::Ranking)
            }
        };
        let key = (task.trial, task.candidates.clone(), task.band);
        self.shards.get_or_make(key, || self.resources.pool.install(prepare))
    }
}
