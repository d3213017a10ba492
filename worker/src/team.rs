//! The threads that compute one assignment: a single thread, or in a round, all of a worker's.

use std::sync::{Mutex, MutexGuard, PoisonError};

use raisweep_common::{Error, Monitor, Result};

use crate::kernels::Kernels;
use crate::ranking;
use crate::simd::Backend;

/// The fewest items in a share, below which handing it out costs too much.
const SMALLEST_SHARE: usize = 48;

/// The memory that a thread reuses from task to task.
pub struct Buffers {
    pub kernels: Kernels,
    pub ranking: ranking::Buffers,
}

/// The buffers that no thread is using.
pub struct SpareBuffers {
    backend: Backend,
    spare: Mutex<Vec<Buffers>>,
}

impl SpareBuffers {
    pub fn new(backend: Backend) -> Self {
        Self { backend, spare: Mutex::default() }
    }

    /// Lends buffers to `work`. They are dropped if it fails, since it may have left them untidy.
    fn lend<T>(&self, work: impl FnOnce(&mut Buffers) -> Result<T>) -> Result<T> {
        let (backend, spare) = (self.backend, lock(&self.spare).pop());
        let mut buffers = spare.unwrap_or_else(|| Buffers {
            kernels: Kernels::new(backend),
            ranking: ranking::Buffers::new(backend),
        });
        work(&mut buffers).inspect(|_| lock(&self.spare).push(buffers))
    }
}

/// Some threads, with the buffers that they use.
///
/// They are not Rayon's, because they wait for indexes that are built on Rayon's pool.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    pub threads: usize,
    pub buffers: &'a SpareBuffers,
    pub monitor: &'a Monitor,
}

impl Team<'_> {
    /// Calls `work` on each of `items`, which the threads take in order, and returns the results.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(&mut Buffers, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let items = Vec::from_iter(items);
        let (threads, items) =
            (self.threads.min(items.len()), Mutex::new(items.into_iter().zip(0..)));
        let work_through = || {
            self.buffers.lend(|buffers| {
                let next = std::iter::from_fn(|| lock(&items).next());
                let one = |(item, place): (T, usize)| {
                    self.monitor.check()?;
                    work(buffers, item).map(|result| (place, result))
                };
                next.map(one).collect::<Result<Vec<_>>>()
            })
        };
        let mut results = std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work_through);
            let others = Vec::from_iter((1..threads).map(spawn));
            let mut results = work_through()?;
            for other in others {
                let joined = other.map_err(Error::no_threads)?.join();
                results.extend(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok::<_, Error>(results)
        })?;
        results.sort_unstable_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// The size of the next share of some work, when so many items are `left`. Shares shrink toward
    /// the end, so that the threads finish together.
    pub fn share(&self, left: usize, most: usize) -> usize {
        left.div_ceil(2 * self.threads - 1).clamp(SMALLEST_SHARE, most).min(left)
    }

    /// Splits `items` into [shares](Self::share).
    pub fn shares<'i, T>(&self, mut items: &'i mut [T], most: usize) -> Vec<&'i mut [T]> {
        let next = || {
            let size = self.share(items.len(), most);
            items.split_off_mut(..size).filter(|share| !share.is_empty())
        };
        std::iter::from_fn(next).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
