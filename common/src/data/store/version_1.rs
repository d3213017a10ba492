//! Repeated pairs in format version 1, whose histories have only the newest row of each pair. The
//! older rows have a column of their own.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};

use super::column::Column;
use super::{ItemId, RatingCodes, SeenItems, Store, Summary, UserId, hash_of_pair};
use crate::{Level, Rating, Result, Timestamp};

/// A row that has a newer one for the same user and item. The column of such rows is sorted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OlderRow {
    pub user: UserId,
    pub item: ItemId,
    pub time: Timestamp,
    pub rating: Rating,
}

/// The columns of histories, laid end to end.
#[derive(Default)]
pub(super) struct Histories {
    pub starts: Vec<u64>,
    pub items: Vec<ItemId>,
    pub levels: Vec<Level>,
    pub times: Vec<Timestamp>,
}

impl Histories {
    fn push(&mut self, item: ItemId, level: Level, time: Timestamp) {
        self.items.push(item);
        self.levels.push(level);
        self.times.push(time);
    }

    /// Marks where the next history starts, or where the last one ends.
    fn mark_start(&mut self) {
        self.starts.push(self.items.len() as u64);
    }
}

/// Puts `older` rows into the histories of a store without repeats. `None` if the rows contradict
/// the store's summary.
pub(super) fn merge(store: Store, mut older: &[OlderRow]) -> Result<Option<Store>> {
    let (summary, repeats) = (store.summary, older.len() as u64);
    let Some(scale) = summary.scale else { return Ok(None) };
    let off_scale = RatingCodes::find_off_scale(scale, older.iter().map(|row| row.rating));
    let codes = RatingCodes { scale, off_scale: &off_scale };
    let (mut all, mut rows) = (Histories::default(), Vec::new());
    let oldest = older.iter().map(|row| row.time).fold(summary.oldest, Timestamp::min);
    for user in store.users() {
        let (history, name) = (store.history(user)?, store.user_name(user)?);
        let own;
        (own, older) = older.split_at(older.iter().take_while(|row| row.user == user).count());
        let newest = (0..history.items.len())
            .map(|at| (history.items[at], scale.rating(history.levels[at]), history.times[at]));
        rows.clear();
        for (item, rating, time) in newest.chain(own.iter().map(|of| (of.item, of.rating, of.time)))
        {
            let hash = if own.is_empty() { 0 } else { hash_of_pair(name, store.item_name(item)?) };
            rows.push((time, hash, item, rating));
        }
        if !own.is_empty() {
            rows.sort_unstable_by_key(|&row| Reverse(row));
        }
        all.mark_start();
        rows.iter().for_each(|&(time, _, item, rating)| all.push(item, codes.code(rating), time));
    }
    all.mark_start();
    let summary = Summary { repeats, oldest, ..summary };
    Ok((all.items.len() as u64 == summary.rows()).then(|| Store {
        summary,
        starts: Column::from(all.starts),
        times: Column::from(all.times),
        off_scale: Column::from(off_scale),
        items: Column::from(all.items),
        levels: Column::from(all.levels),
        content_hash: Default::default(),
        ..store
    }))
}

/// The reverse of [`merge`]: the newest row of each pair, and the older rows.
pub(super) fn set_aside(store: &Store, codes: RatingCodes) -> Result<(Histories, Vec<OlderRow>)> {
    let (mut newest, mut older) = (Histories::default(), Vec::new());
    let mut seen = SeenItems::new(store.summary.items);
    for user in store.users() {
        let history = store.history(user)?;
        newest.mark_start();
        seen.scan(history.items, |at, is_newest| {
            let (item, code, time) = (history.items[at], history.levels[at], history.times[at]);
            match is_newest {
                true => newest.push(item, code, time),
                false => older.push(OlderRow { user, item, time, rating: codes.rating(code) }),
            }
        });
    }
    newest.mark_start();
    older.sort_unstable();
    Ok((newest, older))
}
