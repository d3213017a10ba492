//! From rows in any order, on any number of threads, to a store or to [`Timelines`].
//!
//! 1. Each thread's [`Batch`] turns ids and ratings into numbers, and keeps its rows in *blocks*,
//!    in the order in which they came.
//! 2. Once all ids are known, they are sorted, and the rows are [listed by user](block::ByUser).
//! 3. A few users at a time, the rows are fetched, sorted into histories, and written to their
//!    final place in the [columns](pieces).
//!
//! Fresh memory costs about as much time as the work on it, so a row takes 16 bytes in a block, and
//! a block is freed as soon as its last user is done.

mod batch;
mod block;
mod history;
mod ids;
mod moment;
mod palette;
mod pieces;
mod store;
mod timelines;

use std::path::Path;
use std::sync::Mutex;

use raisweep_common::store::Summary;
use raisweep_common::{Error, Result};

pub use self::batch::Batch;
use self::block::{Block, Blocks};
use self::ids::{Interner, Sorted};
pub use self::moment::hash_of_pair;
pub use self::timelines::Timelines;

/// All rows of a dataset.
#[derive(Default)]
pub struct Collector {
    users: Interner,
    items: Interner,
    blocks: Mutex<Vec<Block>>,
}

/// One or more rows, with their ids sorted.
pub struct Collected {
    blocks: Blocks,
    users: Sorted,
    items: Sorted,
}

impl Collector {
    /// `None` if there is no row. Every batch must be finished. Messages name `path`.
    pub fn finish(self, path: &Path) -> Result<Option<Collected>> {
        let blocks = self.blocks.into_inner().expect("no reader panics");
        if blocks.is_empty() {
            return Ok(None);
        }
        let blocks = Blocks::new(blocks).ok_or_else(|| {
            Error::data(path)(format!("a dataset may have at most {} rows", Summary::MOST_RATINGS))
        })?;
        let (users, items) = rayon::join(|| self.users.sort(), || self.items.sort());
        Ok(Some(Collected { blocks, users, items }))
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BTreeMap;

    use raisweep_common::store::{Store, UserId};
    use raisweep_common::{Monitor, Rating, Timestamp};
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::Row;

    type Rows = Vec<(String, String, Rating, Timestamp)>;

    fn collected(rows: &Rows) -> Collected {
        let collector = Collector::default();
        for share in rows.chunks(rows.len().div_ceil(2)) {
            let mut batch = Batch::new(&collector);
            for &(ref user, ref item, rating, time) in share {
                batch.push(Row { user: user.as_bytes(), item: item.as_bytes(), rating, time });
            }
            batch.finish();
        }
        collector.finish("rows".as_ref()).unwrap().unwrap()
    }

    /// Compares the store of these rows with histories that are sorted in the plainest way, and
    /// their timelines with the store's.
    fn check(rows: &Rows) -> Store {
        let store = || collected(rows).into_store("rows".as_ref(), &Monitor::default()).unwrap();
        let (stored, store) = (Timelines::of_store(store()).unwrap(), store());
        let direct = collected(rows).into_timelines(&Monitor::default()).unwrap();
        assert_eq!(direct.summary(), stored.summary());
        for user in stored.users() {
            let [ours, theirs] = [&direct, &stored].map(|lines| {
                let activity = lines.activity(user).unwrap();
                let items =
                    (0..activity.ratings.len()).map(|at| lines.item_name(user, at).unwrap());
                (activity.ratings, activity.repeats, Vec::from_iter(items))
            });
            assert!(ours == theirs);
        }

        let mut expected = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (user, item, rating, time) in rows {
            let kept = expected.entry(user).or_default().entry(item).or_insert((*time, *rating));
            *kept = (*time, *rating).max(*kept);
        }
        for ((name, ratings), user) in expected.into_iter().zip((0..).map(UserId)) {
            let mut ratings = Vec::from_iter(ratings);
            ratings.sort_by_cached_key(|&(item, (time, _))| {
                Reverse((time, xxh3_64(format!("{name}\t{item}").as_bytes()), item))
            });
            let history = store.history(user).unwrap();
            assert_eq!(store.user_name(user).unwrap(), name.as_bytes());
            assert_eq!(history.items.len(), ratings.len());
            for (at, (item, (time, rating))) in ratings.into_iter().enumerate() {
                assert_eq!(store.item_name(history.items[at]).unwrap(), item.as_bytes());
                assert_eq!(history.times[at], time);
                assert_eq!(store.summary().scale.rating(history.levels[at]), rating);
            }
        }
        assert!(store.superseded().unwrap().is_sorted());
        assert_eq!(store.summary().ratings + store.summary().superseded, rows.len() as u64);
        store
    }

    #[test]
    fn rows_in_many_blocks_become_histories() {
        let random = |row: u64, salt: u64, end: u64| xxh3_64(&(row * 4 + salt).to_le_bytes()) % end;
        for is_grouped in [true, false] {
            let row = |row| {
                let user = if is_grouped { row / 97 } else { random(row, 0, 5_000) };
                let (rating, time) = (random(row, 2, 3_000) as i64, random(row, 3, 50) as i64);
                (user.to_string(), random(row, 1, 900).to_string(), Rating(rating), Timestamp(time))
            };
            check(&(0..2 * block::BLOCK_ROWS as u64 + 2).map(row).collect());
        }
    }

    #[test]
    fn close_times_are_ordered_in_a_history_of_the_widest_span() {
        let limit = Timestamp::LIMIT - 1;
        let time = |item: i64| Timestamp([limit, -limit, 0, 1][item as usize % 4]);
        let row = |item: i64| ("u".into(), item.to_string(), Rating(1), time(item));
        check(&(0..70_000).map(row).collect());
    }

    #[test]
    fn a_superseded_row_leaves_no_trace_in_the_summary() {
        let rows = [("a", 7, 1), ("a", 100, 2), ("b", 300, 3)];
        let row = |(item, rating, time): (&str, _, _)| {
            ("u".into(), item.into(), Rating(rating), Timestamp(time))
        };
        let summary = *check(&rows.map(row).into()).summary();
        assert_eq!((summary.scale.levels, summary.oldest), (2, Timestamp(2)));
    }
}
