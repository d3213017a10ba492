//! Writes a store's histories end to end, in id order, and turns their ratings into levels.

use std::path::Path;

use raisweep_common::store::{
    Columns, ItemId, Pages, RatingCodes, SeenItems, Store, Summary, UsedCodes,
};
use raisweep_common::{Error, Level, Monitor, Result, Scale, Timestamp};
use rayon::prelude::*;

use super::collector::Collected;
use super::columns::RowColumns;

/// The fewest values that repay a thread's waking.
const TASK_VALUES: usize = 1 << 15;
/// The fewest users who repay a set of items of their own.
const TASK_USERS: usize = 1 << 8;

type PagedColumns = Columns<Pages<ItemId>, Pages<Level>, Pages<Timestamp>>;

impl Collected {
    /// A store of all rows, with any ratings. Messages name `path`.
    pub fn into_store(self, path: &Path, monitor: &Monitor) -> Result<Store> {
        let (store, problem) = self.into_store_or_log(monitor)?;
        problem.map_or(Ok(store), |problem| Err(Error::data(path)(problem)))
    }

    /// A store of all rows, with any ratings. If a store can't hold their scale, it is a log, and
    /// comes with the reason.
    pub fn into_store_or_log(mut self, monitor: &Monitor) -> Result<(Store, Option<String>)> {
        let (mut columns, item_counts) = self.sort_into_columns(monitor)?;
        let Some(scale) = columns.summary.scale else {
            return Ok((without_ratings(columns), None));
        };
        let check_histories = |()| {
            let longest = scale.longest_history();
            item_counts.iter().position(|&count| count as usize > longest).map_or(Ok(()), |user| {
                scale.check_history(columns.user_names.get(user as u32), item_counts[user] as usize)
            })
        };
        if let Err(problem) = scale.check_levels().and_then(check_histories) {
            return Ok((without_ratings(columns), Some(problem)));
        }

        let palette = &self.ratings;
        if columns.summary.repeats > 0 {
            columns.off_scale = RatingCodes::find_off_scale(scale, palette.iter().copied());
        }
        let codes = RatingCodes { scale, off_scale: &columns.off_scale };
        let codes: Vec<_> = palette
            .par_iter()
            .with_min_len(TASK_VALUES)
            .map(|&rating| codes.code(rating))
            .collect();
        columns.levels.par_chunks_mut(TASK_VALUES).for_each(|places| {
            places.iter_mut().for_each(|place| *place = codes[*place as usize]);
        });
        Ok((columns.into(), None))
    }

    /// A store of all rows, as a log, and the summary of the rows with any ratings. That summary's
    /// scale may have more levels than a store's can.
    pub fn into_log(mut self, monitor: &Monitor) -> Result<(Store, Summary)> {
        let (columns, _) = self.sort_into_columns(monitor)?;
        let summary = columns.summary;
        Ok((without_ratings(columns), summary))
    }

    /// Returns columns whose `levels` are still places in the palette, and each user's number of
    /// distinct items.
    fn sort_into_columns(&mut self, monitor: &Monitor) -> Result<(PagedColumns, Pages<u32>)> {
        let RowColumns { starts, item_counts, items, ratings, times, oldest, newest } =
            RowColumns::fill(self, monitor)?;
        let pairs = item_counts.iter().map(|&count| u64::from(count)).sum();
        let mut columns = Columns {
            summary: Summary {
                users: self.users.names.count().into(),
                items: self.items.names.count().into(),
                ratings: pairs,
                repeats: times.len() as u64 - pairs,
                scale: None,
                oldest,
                newest,
            },
            starts,
            items,
            levels: ratings,
            times,
            off_scale: Vec::new(),
            user_names: std::mem::take(&mut self.users.names),
            item_names: std::mem::take(&mut self.items.names),
        };
        columns.summary.scale = self.scale_of_newest_rows(&columns);
        Ok((columns, item_counts))
    }

    /// The scale of each pair's newest rating. `None` for a log.
    fn scale_of_newest_rows(&self, columns: &PagedColumns) -> Option<Scale> {
        let palette = &self.ratings;
        if palette.is_empty() || columns.summary.repeats == 0 {
            return Scale::of(palette.iter().copied());
        }
        let (used, seen) =
            (UsedCodes::new(palette.len()), || SeenItems::new(columns.summary.items));
        columns.starts.par_windows(2).with_min_len(TASK_USERS).for_each_init(seen, |seen, ends| {
            let rows = ends[0] as usize..ends[1] as usize;
            let (places, mut last_used) = (&columns.levels[rows.clone()], 0);
            seen.scan(&columns.items[rows], |at, is_newest| {
                // An older row adds the last newest row's rating again, which spares a branch.
                last_used = if is_newest { at } else { last_used };
                used.insert(places[last_used]);
            });
        });
        Scale::of(used.codes().map(|place| palette[place as usize]))
    }
}

fn without_ratings(mut columns: PagedColumns) -> Store {
    (columns.summary.scale, columns.levels) = (None, Pages::default());
    columns.into()
}
