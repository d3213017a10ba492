//! A store for a split at a date. Only repeated pairs keep a store from serving any date as it is.

use std::path::Path;

use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{Monitor, Result, Timestamp};

use crate::Row;
use crate::assemble::{Batch, Collector};

/// The store without the later rows of pairs that were rated by the date, so that its ratings up to
/// then are what the file would have given. `None` if there is no such row. Messages name `path`.
pub fn rewind(
    store: &Store,
    date: Timestamp,
    path: &Path,
    monitor: &Monitor,
) -> Result<Option<Store>> {
    let aside = store.superseded()?;
    // Sorted, as the rows are.
    let early: Vec<_> =
        aside.iter().filter(|row| row.time <= date).map(|row| (row.user, row.item)).collect();
    let is_late_repeat = |user: UserId, item: ItemId, time| {
        time > date && early.binary_search(&(user, item)).is_ok()
    };
    let mut is_needed = false;
    for pairs in early.chunk_by(|a, b| a.0 == b.0) {
        let history = store.history(pairs[0].0)?;
        is_needed |= history
            .items
            .iter()
            .zip(history.times)
            .any(|(&item, &time)| is_late_repeat(pairs[0].0, item, time));
    }
    if !is_needed {
        return Ok(None);
    }

    let collector = Collector::default();
    let mut batch = Batch::new(&collector);
    let mut push = |user, item, rating, time| {
        if !is_late_repeat(user, item, time) {
            batch.push(Row {
                user: store.user_name(user)?,
                item: store.item_name(item)?,
                rating,
                time,
            });
        }
        Ok(())
    };
    for user in (0..store.summary().users as u32).map(UserId) {
        let history = store.history(user)?;
        for ((&item, &level), &time) in history.items.iter().zip(history.levels).zip(history.times)
        {
            push(user, item, store.summary().scale.rating(level), time)?;
        }
        monitor.check()?;
    }
    aside.iter().try_for_each(|row| push(row.user, row.item, row.rating, row.time))?;
    batch.finish();
    collector.finish(path, monitor)
}
