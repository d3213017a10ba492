//! From rows in any order, on any number of threads, to the store's columns.
//!
//! Rows are dealt into *parts* by user. A part fits the cache, so it is quick to sort into
//! histories, and the columns are then gathered from all parts in id order.

mod gather;
mod histories;
mod interner;
mod moment;

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use raisweep_common::store::{Columns, Summary};
use raisweep_common::{Error, Monitor, Rating, Result};
use rayon::prelude::*;

use self::histories::Histories;
pub use self::interner::LONGEST_ID;
use self::interner::{Code, Ids, Interner};
pub use self::moment::TIME_LIMIT;
use self::moment::{Moment, PairHasher};

const PARTS: usize = 256;

/// A value for each part, each under a lock of its own.
struct Parts<T>(Vec<Mutex<T>>);

impl<T: Default> Default for Parts<T> {
    fn default() -> Self {
        Self((0..PARTS).map(|_| Mutex::default()).collect())
    }
}

impl<T> Parts<T> {
    /// Locks each part in turn. Threads start at different parts, so that they don't queue.
    fn visit(&self) -> impl Iterator<Item = (usize, MutexGuard<'_, T>)> {
        let first =
            rayon::current_thread_index().unwrap_or(0) * PARTS / rayon::current_num_threads();
        let order = (first..PARTS).chain(0..first);
        order.map(|part| (part, self.0[part].lock().expect("no reader panics")))
    }

    fn into_inner(self) -> Vec<T> {
        self.0.into_iter().map(|part| part.into_inner().expect("no reader panics")).collect()
    }
}

#[derive(Debug, Clone, Copy)]
struct Row {
    /// The user's index within the part.
    user: u32,
    /// The item's [`Code`] at first, and later its place in id order.
    item: u32,
    rating: Rating,
    moment: Moment,
}

/// Rows that one thread has read, and not yet handed over.
#[derive(Default)]
pub struct Batch {
    /// The user of each run of rows, and the row at which the run starts.
    users: Ids,
    run_starts: Vec<usize>,
    items: Ids,
    values: Vec<(Rating, Moment)>,
    hasher: PairHasher,
}

impl Batch {
    /// Ids are 1 to [`LONGEST_ID`] bytes long, and times are within [`TIME_LIMIT`].
    #[inline]
    pub fn push(&mut self, crate::Row { user, item, rating, time }: crate::Row) {
        if self.users.push_unless_last(user) {
            self.run_starts.push(self.values.len());
        }
        self.items.push(item);
        self.values.push((rating, Moment::new(time, self.hasher.hash(user, item))));
    }
}

/// All rows of a dataset.
#[derive(Default)]
pub struct Collector {
    users: Interner,
    items: Interner,
    rows: Parts<Vec<Row>>,
}

impl Collector {
    /// Takes the batch's rows.
    pub fn add(&self, batch: &mut Batch) {
        let Batch { users, run_starts, items, values, .. } = batch;
        run_starts.push(values.len());
        self.users.intern(users);
        self.items.intern(items);
        for (part, mut rows) in self.rows.visit() {
            for run in users.in_part(part) {
                let (user, run) =
                    (users.codes()[run].index(), run_starts[run]..run_starts[run + 1]);
                let row = |(&Code(item), &(rating, moment))| Row { user, item, rating, moment };
                rows.extend(items.codes()[run.clone()].iter().zip(&values[run]).map(row));
            }
        }
        users.clear();
        items.clear();
        run_starts.clear();
        values.clear();
    }

    /// Makes the columns, if there is any row. Messages name `path`.
    pub fn finish(self, path: &Path, monitor: &Monitor) -> Result<Option<Columns>> {
        let too_much = |problem| Error::data(path)(problem);
        let rows = self.rows.into_inner();
        let count = rows.iter().map(Vec::len).sum::<usize>() as u64;
        if count == 0 {
            return Ok(None);
        } else if count > Summary::MOST_RATINGS {
            return Err(too_much(format!(
                "a dataset may have at most {} rows",
                Summary::MOST_RATINGS
            )));
        }
        let (users, items) = rayon::join(|| self.users.sort(), || self.items.sort());
        let sort = |scratch: &mut _, (part, rows)| {
            monitor.check().map(|()| Histories::sort(rows, part, &users, &items, scratch))
        };
        let parts: Result<_> =
            rows.into_par_iter().enumerate().map_init(Default::default, sort).collect();
        gather::columns(parts?, users, items).map(Some).map_err(too_much)
    }
}
