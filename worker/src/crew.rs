//! Threads that take tasks until there are none, from a coordinator in this process or another.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use raisweep_common::{Error, Monitor, Result, Task, TaskResult, Trial};
use rayon::ThreadPool;

use crate::kernels::Kernels;
use crate::shard::Shard;
use crate::simd::Backend;

/// Where a crew's tasks come from, and their results go.
pub trait TaskSource: Sync {
    /// The next task for a thread, with its number. `None` when the thread is no longer needed.
    fn next(&self, thread: u32) -> Result<Option<(usize, Task)>>;
    /// Takes what came of a task. An error stops the whole crew.
    fn deliver(&self, id: usize, result: Result<TaskResult>) -> Result<()>;
}

/// What a crew works with.
#[derive(Clone, Copy)]
pub struct WorkerResources<'a> {
    /// The number of tasks to run at once.
    pub threads: u32,
    /// Prepares shards.
    pub pool: &'a ThreadPool,
    /// The instructions of the dense kernel.
    pub backend: Backend,
}

/// A trial's place in the sweep, and a range of its users.
type ShardKey = (usize, Range<u32>);

/// A shard, for each of its trial's grids.
type Prepared<'a> = Arc<[Shard<'a>]>;

/// Runs a source's tasks. It keeps one shard at a time, and older ones only while tasks use them.
pub struct WorkerPool<'a> {
    trials: &'a [&'a Trial],
    means: WorkerResources<'a>,
    latest: Mutex<Option<(ShardKey, Prepared<'a>)>>,
}

impl<'a> WorkerPool<'a> {
    /// A crew for a sweep of these trials.
    pub fn new(trials: &'a [&'a Trial], means: WorkerResources<'a>) -> Self {
        Self { trials, means, latest: Mutex::default() }
    }

    /// Returns when every thread is done, with the error that stopped them, if one did.
    pub fn run(&self, source: &impl TaskSource, monitor: &Monitor) -> Result<()> {
        let monitor = &monitor.child();
        let cause = Mutex::new(None);
        let fail = |error| {
            cause.lock().expect("nothing panics under this lock").get_or_insert(error);
            monitor.stop();
        };
        std::thread::scope(|scope| {
            for thread in 0..self.means.threads {
                let work = move || self.work(thread, source, monitor).unwrap_or_else(fail);
                if let Err(cause) = std::thread::Builder::new().spawn_scoped(scope, work) {
                    return fail(Error::no_threads(cause));
                }
            }
        });
        cause.into_inner().expect("nothing panics under this lock").map_or(Ok(()), Err)
    }

    fn work(&self, thread: u32, source: &impl TaskSource, monitor: &Monitor) -> Result<()> {
        let mut kernels = Kernels::new(self.means.backend);
        while let Some((id, task)) = source.next(thread)? {
            let run = || kernels.run(self.trials[task.trial], &self.shard(&task)?, &task, monitor);
            // The coordinator must hear of a task that crashes, or it would wait for it for ever.
            let result = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
                kernels = Kernels::new(self.means.backend);
                Err(Error::Cluster("the task crashed, which is a bug in raisweep".into()))
            });
            monitor.check()?;
            source.deliver(id, result)?;
        }
        Ok(())
    }

    fn shard(&self, task: &Task) -> Result<Prepared<'a>> {
        let key = (task.trial, task.candidates.clone());
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let shard = match latest.take().filter(|(held, _)| *held == key) {
            Some((_, shard)) => shard,
            None => {
                let prepare = || Shard::prepare(self.trials[key.0], key.1.clone());
                self.means.pool.install(prepare)?.into()
            }
        };
        *latest = Some((key, Arc::clone(&shard)));
        Ok(shard)
    }
}
