//! A store as a table of rows again, and new stores of some of those rows.

use std::path::Path;

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Result, TimeFormat, TimeUnit};

use crate::assemble::{Batch, Collector};
use crate::condition::{Filter, Times, Unjudged};
use crate::export::push_fixed;
use crate::schema::RoleColumns;
use crate::{Options, Reading, Row};

/// What a store's columns are called, in conditions and in the files made from it.
pub(crate) const COLUMNS: [&str; 4] = ["user", "item", "rating", "timestamp"];

/// Those of the [`COLUMNS`] that a dataset has.
pub(crate) fn column_names(is_log: bool) -> Vec<String> {
    COLUMNS.into_iter().filter(|&name| !(is_log && name == "rating")).map(String::from).collect()
}

/// Visits all rows by user, from the oldest to the newest.
pub(crate) fn each_row(
    store: &Store,
    monitor: &Monitor,
    mut visit: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    let codes = store.rating_codes()?;
    for user in store.users() {
        let (history, user) = (store.history(user)?, store.user_name(user)?);
        for at in (0..history.items.len()).rev() {
            let (item, time) = (store.item_name(history.items[at])?, history.times[at]);
            let rating = codes.map(|codes| codes.rating(history.levels[at]));
            visit(Row { user, item, rating, time })?;
        }
        monitor.check()?;
    }
    Ok(())
}

/// Says of a row of the store at `path` whether it meets the user's conditions.
pub(crate) fn matcher(
    store: &Store,
    path: &Path,
    options: &Options,
) -> Result<impl Fn(Row) -> Result<bool> + use<>> {
    let is_log = store.summary().scale.is_none();
    let (names, conditions) = (column_names(is_log), &options.conditions);
    let roles: RoleColumns = match is_log {
        true => [Some(0), Some(1), None, Some(2), None],
        false => [Some(0), Some(1), Some(2), Some(3), None],
    };
    let tested: Result<Vec<_>, _> =
        conditions.iter().map(|one| one.column(&names, roles)).collect();
    let tested = tested
        .map_err(|problem| problem + ". A store has no others, so give --where to its import");
    let times = Times { format: &TimeFormat::Unit(TimeUnit::Seconds), is_typed: true };
    let filter = tested.and_then(|tested| Filter::new(conditions, &tested, roles, times));
    let filter = filter.map_err(Error::data(path))?;
    let path = path.to_owned();
    Ok(move |row: Row| {
        let cell = |column| {
            let mut number = Vec::new();
            match (column, row.rating) {
                (0, _) => return Ok(row.user.into()),
                (1, _) => return Ok(row.item.into()),
                (2, Some(rating)) => push_fixed::<6>(&mut number, rating.0),
                _ => push_fixed::<3>(&mut number, row.time.0),
            }
            Ok(number.into())
        };
        filter.holds(cell).map_err(|Unjudged { problem, .. }| Error::data(&path)(problem))
    })
}

/// The store at `path`, or with conditions, a new one of the rows that meet them.
pub(crate) fn open(path: &Path, options: &Options, monitor: &Monitor) -> Result<(Store, Reading)> {
    let store = Store::open(path)?;
    let mut reading = Reading::of_store(path, store.summary().scale.is_none(), options);
    if !options.has_conditions() {
        return Ok((store, reading));
    }
    let (matches, collector) = (matcher(&store, path, options)?, Collector::default());
    let mut batch = Batch::new(&collector);
    each_row(&store, monitor, |row| {
        match matches(row)? {
            true => batch.push(row),
            false => reading.excluded += 1,
        }
        Ok(())
    })?;
    batch.finish();
    let rows = collector.finish(path)?.ok_or_else(|| Error::data(path)(reading.why_empty()))?;
    Ok((rows.into_store(path, monitor)?, reading))
}
