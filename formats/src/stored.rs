//! A store as a table of rows again, and new stores of some of those rows.

use std::path::Path;

use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{Error, Monitor, Result, Timestamp};

use crate::assemble::{Batch, Collector};
use crate::condition::{Filter, Times, Unjudged};
use crate::export::push_fixed;
use crate::schema::Columns;
use crate::{Options, Reading, Row, TimeFormat, TimeUnit};

/// What a store's columns are called, in conditions and in the files made from it.
pub(crate) const COLUMNS: [&str; 4] = ["user", "item", "rating", "timestamp"];

/// Visits the ratings by user, from the oldest to the newest, and then the superseded rows.
pub(crate) fn each_row(
    store: &Store,
    monitor: &Monitor,
    mut visit: impl FnMut((UserId, ItemId), Row) -> Result<()>,
) -> Result<()> {
    let mut visit = |user, item, rating, time| {
        let row = Row { user: store.user_name(user)?, item: store.item_name(item)?, rating, time };
        visit((user, item), row)
    };
    for user in (0..store.summary().users as u32).map(UserId) {
        let history = store.history(user)?;
        for at in (0..history.items.len()).rev() {
            let rating = store.summary().scale.rating(history.levels[at]);
            visit(user, history.items[at], rating, history.times[at])?;
        }
        monitor.check()?;
    }
    store.superseded()?.iter().try_for_each(|row| visit(row.user, row.item, row.rating, row.time))
}

/// A store of the rows that are `chosen`, if any are. Messages name `path`.
fn select(
    store: &Store,
    path: &Path,
    monitor: &Monitor,
    mut chosen: impl FnMut((UserId, ItemId), Row) -> Result<bool>,
) -> Result<Option<Store>> {
    let collector = Collector::default();
    let mut batch = Batch::new(&collector);
    each_row(store, monitor, |pair, row| {
        if chosen(pair, row)? {
            batch.push(row);
        }
        Ok(())
    })?;
    batch.finish();
    collector.finish(path)?.map(|rows| rows.into_store(path, monitor)).transpose()
}

/// Says of a row of the store at `path` whether it meets the user's conditions.
pub(crate) fn matcher(path: &Path, options: &Options) -> Result<impl Fn(Row) -> Result<bool>> {
    const ROLES: Columns = [Some(0), Some(1), Some(2), Some(3), None];
    let (names, conditions) = (COLUMNS.map(String::from), &options.conditions);
    let tested: Result<Vec<_>, _> =
        conditions.iter().map(|one| one.column(&names, ROLES)).collect();
    let tested = tested
        .map_err(|problem| problem + ". A store has no others, so give --where to its import");
    let times = Times { format: &TimeFormat::Unit(TimeUnit::Seconds), is_typed: true };
    let filter = tested.and_then(|tested| Filter::new(conditions, &tested, ROLES, times));
    let filter = filter.map_err(Error::data(path))?;
    Ok(move |row: Row| {
        let cell = |column| {
            let mut number = Vec::new();
            match column {
                0 => return Ok(row.user.into()),
                1 => return Ok(row.item.into()),
                2 => push_fixed::<6>(&mut number, row.rating.0),
                _ => push_fixed::<3>(&mut number, row.time.0),
            }
            Ok(number.into())
        };
        filter.holds(cell).map_err(|Unjudged { problem, .. }| Error::data(path)(problem))
    })
}

/// The store at `path`, or with conditions, a new one of the rows that meet them.
pub(crate) fn open(path: &Path, options: &Options, monitor: &Monitor) -> Result<(Store, Reading)> {
    let (store, mut reading) = (Store::open(path)?, Reading::of_store(path, options));
    if !options.has_conditions() {
        return Ok((store, reading));
    }
    let matches = matcher(path, options)?;
    let chosen =
        |_, row: Row| matches(row).inspect(|&is_match| reading.excluded += u64::from(!is_match));
    let store = select(&store, path, monitor, chosen)?;
    Ok((store.ok_or_else(|| Error::data(path)(reading.why_empty()))?, reading))
}

/// A store for a split at a date: without the later rows of pairs that were rated by the date, so
/// that its ratings up to then are what the file would have given. `None` if there is no such row,
/// and the store serves as it is. Messages name `path`.
pub fn rewind(
    store: &Store,
    date: Timestamp,
    path: &Path,
    monitor: &Monitor,
) -> Result<Option<Store>> {
    // Sorted, as the rows are.
    let early = store.superseded()?.iter().filter(|row| row.time <= date);
    let early = Vec::from_iter(early.map(|row| (row.user, row.item)));
    let is_late_repeat = |pair, time| time > date && early.binary_search(&pair).is_ok();
    for user in early.chunk_by(|a, b| a.0 == b.0).map(|pairs| pairs[0].0) {
        let history = store.history(user)?;
        let mut ratings = history.items.iter().zip(history.times);
        if ratings.any(|(&item, &time)| is_late_repeat((user, item), time)) {
            return select(store, path, monitor, |pair, row| Ok(!is_late_repeat(pair, row.time)));
        }
    }
    Ok(None)
}
