//! From rows in any order, on any number of threads, to a store.
//!
//! 1. Each thread's [`Batch`] turns ids and ratings into numbers, and keeps its rows in *blocks*,
//!    in the order in which they came.
//! 2. Once all ids are known, they are sorted, and each block is sorted by [bands] of users.
//! 3. A band at a time, the rows are gathered, sorted into histories, and written to their final
//!    place in the [columns].
//!
//! Every step is parallel. Fresh memory costs about as much time as the work on it, so a row takes
//! 14 bytes in a block, and a block is freed as soon as its last user is done.

mod bands;
mod batch;
mod block;
mod collector;
mod columns;
mod counting_sort;
mod history;
mod ids;
mod moment;
mod palette;
mod store;

pub use self::batch::Batch;
pub use self::collector::{Collected, Collector};
pub use self::counting_sort::ByUser;
pub use self::ids::ColumnNumbers;

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::{BTreeMap, BTreeSet};

    use raisweep_common::store::{Store, Summary};
    use raisweep_common::{Monitor, Rating, Result, Timestamp};
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::Row;

    type Rows = Vec<(String, String, Rating, Timestamp)>;

    fn collected(rows: &Rows, is_rated: impl Fn(usize) -> bool) -> Result<Collected> {
        let collector = Collector::default();
        for (at, share) in rows.chunks(rows.len().div_ceil(2)).enumerate() {
            let mut batch = Batch::new(&collector);
            for &(ref user, ref item, rating, time) in share {
                let rating = is_rated(at).then_some(rating);
                batch.push(Row { user: user.as_bytes(), item: item.as_bytes(), rating, time });
            }
            batch.finish();
        }
        collector.finish("rows".as_ref()).map(Option::unwrap)
    }

    /// Compares the store of these rows with histories that are sorted in the plainest way, and
    /// with the store of the same rows as a log.
    fn check(rows: &Rows) -> Store {
        let (path, monitor) = ("rows".as_ref(), &Monitor::default());
        let [store, log] = [true, false].map(|is_rated| {
            collected(rows, |_| is_rated).unwrap().into_store(path, monitor).unwrap()
        });
        let (dropped, summary) = collected(rows, |_| true).unwrap().into_log(monitor).unwrap();
        assert_eq!(
            (summary, Summary { scale: None, ..summary }),
            (*store.summary(), *log.summary())
        );
        assert_eq!(dropped.content_hash().unwrap(), log.content_hash().unwrap());

        let mut expected = BTreeMap::<_, Vec<_>>::new();
        for (user, item, rating, time) in rows {
            let hash = xxh3_64(format!("{user}\t{item}").as_bytes());
            expected.entry(user).or_default().push((*time, hash, item, *rating));
        }
        let codes = store.rating_codes().unwrap().unwrap();
        for ((name, mut rows), user) in expected.into_iter().zip(store.users()) {
            rows.sort_by_key(|&row| Reverse(row));
            let (history, events) = (store.history(user).unwrap(), log.history(user).unwrap());
            assert_eq!(store.user_name(user).unwrap(), name.as_bytes());
            assert_eq!(history.items.len(), rows.len());
            assert!((events.items, events.times) == (history.items, history.times));
            for (at, (time, _, item, rating)) in rows.into_iter().enumerate() {
                assert_eq!(store.item_name(history.items[at]).unwrap(), item.as_bytes());
                assert_eq!((history.times[at], codes.rating(history.levels[at])), (time, rating));
            }
        }
        let pairs = BTreeSet::from_iter(rows.iter().map(|row| (&row.0, &row.1)));
        assert_eq!((summary.ratings, summary.rows()), (pairs.len() as u64, rows.len() as u64));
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

    fn few_rows() -> Rows {
        let row = |(item, rating, time): (&str, _, _)| {
            ("u".into(), item.into(), Rating(rating), Timestamp(time))
        };
        [("a", 7, 1), ("a", 900, 1), ("a", 100, 2), ("b", 300, 3)].map(row).into()
    }

    #[test]
    fn an_older_row_leaves_no_trace_in_the_scale() {
        let summary = *check(&few_rows()).summary();
        assert_eq!((summary.scale.unwrap().levels, summary.oldest), (2, Timestamp(1)));
    }

    #[test]
    fn rows_with_and_without_ratings_are_not_mixed() {
        let error = collected(&few_rows(), |batch| batch == 0).err().unwrap();
        assert!(error.to_string().contains("others have none"), "{error}");
    }
}
