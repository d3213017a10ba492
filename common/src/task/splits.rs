//! Splits every user's rows by a [`Window`], and then resolves repeated pairs.
//!
//! The order matters: which of a pair's rows gives its rating depends on where the window lies.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::zeroed_vec;
use rayon::prelude::*;

use crate::store::{History, ItemId, RatingCodes, SeenItems, Store, UsedCodes, UserId};
use crate::{Activity, Error, Level, Result, Scale, Timestamp, Window};

/// One user's rows in a window. In a log, the histories have no levels.
#[derive(Debug, Clone, Copy, Default)]
pub struct Split<'a> {
    /// The newest training row of each item, newest first.
    pub training: History<'a>,
    /// The row to predict for each hidden item, newest first. Only scoring may see their levels.
    pub hidden: History<'a>,
    /// The times of the older training rows of repeated pairs, newest first.
    pub repeats: &'a [Timestamp],
}

impl<'a> Split<'a> {
    /// The times of all training rows.
    #[inline]
    pub fn activity(self) -> Activity<'a> {
        Activity { ratings: self.training.times, repeats: self.repeats }
    }
}

/// Every user's [`Split`] in one window.
pub struct Splits {
    store: Arc<Store>,
    window: Window,
    scale: Option<Scale>,
    /// Each user's source. Empty if every user's split is made of slices of the store.
    sources: Vec<SplitSource>,
    /// In a window of time: one more than the number of each user's rows after its end, and after
    /// its start, or 0 until they are counted. Counting searches the times, and misses the cache.
    later: Vec<[AtomicU32; 2]>,
}

/// Where a user's split comes from.
enum SplitSource {
    /// Slices of the store.
    Stored,
    /// Slices of the store, but with the given levels, since the window has another scale.
    Recoded(Box<[Level]>),
    /// A copy, since the user repeats an item.
    Resolved(Box<Resolved>),
}

/// One row for each item: the hidden items, and then the training items.
struct Resolved {
    items: Box<[ItemId]>,
    levels: Box<[Level]>,
    times: Box<[Timestamp]>,
    hidden: usize,
    repeats: Box<[Timestamp]>,
}

impl Splits {
    /// Splits a store, in parallel.
    ///
    /// The scale of a [`Window::Between`] is that of all rows up to `scale_until`, or with `None`,
    /// of all rows, so that no later row changes a result by rounding. `scale_until` is taken to be
    /// no earlier than the window's end. Other windows have the store's scale.
    pub fn new(store: Arc<Store>, window: Window, scale_until: Option<Timestamp>) -> Result<Self> {
        let (summary, codes) = (store.summary(), store.rating_codes()?);
        let scale = match (window, codes) {
            (Window::Between { end, .. }, Some(codes)) => {
                let until = scale_until.zip(end).map(|(until, end)| until.max(end));
                Some(scale_of_rows(&store, codes, until)?)
            }
            _ => summary.scale,
        };
        let mut sources = Vec::new();
        if summary.repeats > 0 || scale != summary.scale {
            let resolver = Resolver { store: &store, window, ratings: codes.zip(scale) };
            sources = resolver.sources()?;
        }
        let is_of_time = matches!(window, Window::Between { .. });
        let later = zeroed_vec(if is_of_time { summary.users as usize } else { 0 });
        Ok(Self { store, window, scale, sources, later })
    }

    /// The scale of the splits' levels. `None` for a log.
    pub fn scale(&self) -> Option<Scale> {
        self.scale
    }

    /// A user's split.
    #[inline]
    pub fn get(&self, user: UserId) -> Result<Split<'_>> {
        let count_after = |rows: History, instant, which: usize| {
            let known = &self.later[user.0 as usize][which];
            known.load(Relaxed).checked_sub(1).map_or_else(
                || {
                    let count = rows.count_after(instant);
                    known.store(count as u32 + 1, Relaxed);
                    count
                },
                |count| count as usize,
            )
        };
        let stored = || {
            let rows = self.store.history(user);
            rows.map(|rows| until_end(rows, self.window, |rows, end| count_after(rows, end, 0)))
        };
        let rows = match self.sources.get(user.0 as usize) {
            None | Some(SplitSource::Stored) => stored()?,
            Some(SplitSource::Recoded(levels)) => History { levels, ..stored()? },
            Some(SplitSource::Resolved(rows)) => {
                let Resolved { items, levels, times, hidden, repeats } = &**rows;
                let (hidden, training) = History { items, levels, times }.split_at(*hidden);
                return Ok(Split { training, hidden, repeats });
            }
        };
        let (hidden, training) = rows.split_at(match self.window {
            Window::Whole => 0,
            Window::Last(count) => rows.times.len().min(count.get() as usize),
            Window::Between { start, .. } => count_after(rows, start, 1),
        });
        Ok(Split { training, hidden, repeats: &[] })
    }

    /// In a window of time, all of a user's rows after its start, repeats included.
    pub(super) fn later_rows(&self, user: UserId) -> Result<History<'_>> {
        let rows = until_end(self.store.history(user)?, self.window, History::count_after);
        let Window::Between { start, .. } = self.window else { return Ok(History::default()) };
        Ok(rows.split_at(rows.count_after(start)).0)
    }

    /// For each of a user's training items, the number of training rows that are newer than the
    /// item's newest.
    pub(super) fn places_among_rows(&self, user: UserId) -> Result<Vec<usize>> {
        let all = self.store.items(user)?;
        let rows = self.training_rows(user)?.map(|at| &all[at]).enumerate();
        let mut items = self.get(user)?.training.items.iter().peekable();
        Ok(rows.filter_map(|(place, item)| items.next_if_eq(&item).map(|_| place)).collect())
    }

    /// The places of a user's training rows in their stored history, repeats included, newest first.
    pub(super) fn training_rows(&self, user: UserId) -> Result<impl Iterator<Item = usize>> {
        let all = self.store.history(user)?;
        let (first, mut hidden) = match self.window {
            Window::Between { start, .. } => (all.count_after(start), Vec::new()),
            _ => (0, self.get(user)?.hidden.items.to_vec()),
        };
        hidden.sort_unstable();
        Ok((first..all.items.len())
            .filter(move |&at| hidden.binary_search(&all.items[at]).is_err()))
    }
}

/// A history without the rows after the window's end.
#[inline]
fn until_end<'a>(
    history: History<'a>,
    window: Window,
    count_after: impl FnOnce(History<'a>, Timestamp) -> usize,
) -> History<'a> {
    match window {
        Window::Between { end: Some(end), .. } => history.split_at(count_after(history, end)).1,
        _ => history,
    }
}

/// The scale of all rows up to `until`, older rows of repeated pairs included. Without such a row,
/// the store's scale.
fn scale_of_rows(store: &Store, codes: RatingCodes, until: Option<Timestamp>) -> Result<Scale> {
    const FIRST_USERS: usize = 256;
    let until = until.filter(|&until| until < store.summary().newest);
    if until.is_none() && codes.off_scale.is_empty() {
        return Ok(codes.scale);
    }
    let used = UsedCodes::new(codes.highest() as usize + 1);
    let add = |user| {
        let history = store.history(user)?;
        let later = until.map_or(0, |until| history.count_after(until));
        history.levels[later..].iter().for_each(|&code| used.insert(code));
        Ok::<_, Error>(())
    };
    let scale_so_far = || Scale::of(used.codes().map(|code| codes.rating(code)));
    // A few users' rows mostly span the store's whole scale, which no further row can widen.
    if codes.off_scale.is_empty() {
        store.users().take(FIRST_USERS).try_for_each(add)?;
        if scale_so_far() == Some(codes.scale) {
            return Ok(codes.scale);
        }
    }
    store.par_users().try_for_each(add)?;
    let scale = scale_so_far().unwrap_or(codes.scale);
    scale.check_levels().map(|()| scale).map_err(|problem| {
        Error::Request(format!("with the older rows of repeated pairs, {problem}"))
    })
}

/// Works out each user's [`SplitSource`].
struct Resolver<'a> {
    store: &'a Store,
    window: Window,
    /// The store's codes and the window's scale. `None` for a log.
    ratings: Option<(RatingCodes<'a>, Scale)>,
}

impl Resolver<'_> {
    /// Every user's source, or the error of the first user who has one.
    fn sources(&self) -> Result<Vec<SplitSource>> {
        /// The fewest users who repay a set of items of their own.
        const TASK_USERS: usize = 1 << 8;
        let users = || self.store.par_users().with_min_len(TASK_USERS);
        // Collecting results would copy them all on one thread.
        let mut sources: Vec<_> = users().map(|_| SplitSource::Stored).collect();
        let results = users().zip(&mut sources).map_init(
            || SeenItems::new(self.store.summary().items),
            |seen, (user, place)| self.source(user, seen).map(|source| *place = source),
        );
        results.find_map_first(Result::err).map_or(Ok(sources), Err)
    }

    fn source(&self, user: UserId, seen: &mut SeenItems) -> Result<SplitSource> {
        let rows = until_end(self.store.history(user)?, self.window, History::count_after);
        let count = seen.count_distinct(rows.items);
        if let Some((_, scale)) = self.ratings {
            scale.check_history(self.store.user_name(user)?, count).map_err(Error::Request)?;
        }
        if count < rows.items.len() {
            return Ok(SplitSource::Resolved(self.resolve(rows, seen)?.into()));
        }
        let is_stored = self.ratings.is_none_or(|(codes, scale)| {
            codes.scale == scale && rows.levels.iter().all(|&code| u64::from(code) <= scale.levels)
        });
        Ok(if is_stored {
            SplitSource::Stored
        } else {
            SplitSource::Recoded(self.levels(rows, 0..count)?)
        })
    }

    fn resolve(&self, rows: History, seen: &mut SeenItems) -> Result<Resolved> {
        // A row is for training unless it is among the first `later`, or has one of `last_items`.
        let (mut later, mut last_items) = (0, Vec::new());
        match self.window {
            Window::Whole => {}
            Window::Last(count) => {
                let distinct = rows.items.iter().copied().filter(|&item| seen.insert(item));
                last_items.extend(distinct.take(count.get() as usize));
                seen.clear(&last_items);
                last_items.sort_unstable();
            }
            Window::Between { start, .. } => later = rows.count_after(start),
        }
        let (mut training, mut repeats) = (Vec::new(), Vec::new());
        for (at, &item) in rows.items.iter().enumerate().skip(later) {
            if last_items.binary_search(&item).is_ok() {
                continue;
            } else if seen.insert(item) {
                training.push(at);
            } else {
                repeats.push(rows.times[at]);
            }
        }
        // Every item without a training row is hidden.
        let hidden =
            Vec::from_iter((0..rows.items.len()).filter(|&at| seen.insert(rows.items[at])));
        seen.clear(rows.items);
        let places = || hidden.iter().chain(&training).copied();
        Ok(Resolved {
            items: places().map(|at| rows.items[at]).collect(),
            levels: self.levels(rows, places())?,
            times: places().map(|at| rows.times[at]).collect(),
            hidden: hidden.len(),
            repeats: repeats.into(),
        })
    }

    /// The levels, on the window's scale, of the rows at `places`.
    fn levels(&self, rows: History, places: impl Iterator<Item = usize>) -> Result<Box<[Level]>> {
        let Some((codes, scale)) = self.ratings else { return Ok(Box::default()) };
        let level = |at: usize| match rows.levels[at] {
            code if codes.scale == scale && u64::from(code) <= scale.levels => Some(code),
            code => scale.level(codes.rating(code)),
        };
        places.map(level).collect::<Option<_>>().ok_or_else(|| {
            Error::Request("the store has a rating off its own scale; import its data again".into())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::num::NonZeroU32;

    use super::*;
    use crate::Rating;
    use crate::store::{Columns, Names, Summary};

    type Row = (Timestamp, ItemId, Option<Rating>);

    const ITEMS: u32 = 12;

    /// The first row of each item.
    fn newest(rows: &[Row]) -> Vec<Row> {
        let is_first = |at: &usize| rows[..*at].iter().all(|newer| newer.1 != rows[*at].1);
        (0..rows.len()).filter(is_first).map(|at| rows[at]).collect()
    }

    fn random_histories(rng: &mut fastrand::Rng, is_rated: bool) -> Vec<Vec<Row>> {
        let repeats = rng.bool();
        let history = |_| {
            let count = rng.usize(1..9);
            let row = |_| {
                let rating =
                    Rating(if rng.u8(..12) == 0 { rng.i64(0..90) } else { 10 * rng.i64(2..6) });
                (Timestamp(rng.i64(0..10)), ItemId(rng.u32(..ITEMS)), is_rated.then_some(rating))
            };
            let mut rows = Vec::from_iter((0..count).map(row));
            rows.sort_by_key(|&row| Reverse(row));
            if repeats { rows } else { newest(&rows) }
        };
        (0..4).map(history).collect()
    }

    fn store_of(histories: &[Vec<Row>]) -> Store {
        let (rows, pairs) =
            (histories.concat(), Vec::from_iter(histories.iter().flat_map(|rows| newest(rows))));
        let scale = Scale::of(pairs.iter().filter_map(|row| row.2));
        let (ratings, times) =
            (|| rows.iter().filter_map(|row| row.2), Vec::from_iter(rows.iter().map(|row| row.0)));
        let off_scale = scale.map_or(Vec::new(), |of| RatingCodes::find_off_scale(of, ratings()));
        let codes = scale.map(|scale| RatingCodes { scale, off_scale: &off_scale });
        let mut user_names = Names::default();
        histories.iter().for_each(|_| user_names.push(b"user"));
        Store::from(Columns {
            summary: Summary {
                users: histories.len() as u64,
                items: ITEMS.into(),
                ratings: pairs.len() as u64,
                repeats: (rows.len() - pairs.len()) as u64,
                scale,
                oldest: *times.iter().min().unwrap(),
                newest: *times.iter().max().unwrap(),
            },
            starts: (0..=histories.len()).map(|at| histories[..at].concat().len() as u64).collect(),
            items: Vec::from_iter(rows.iter().map(|row| row.1)),
            levels: Vec::from_iter(ratings().map(|rating| codes.unwrap().code(rating))),
            times,
            off_scale: off_scale.clone(),
            user_names,
            item_names: Names::default(),
        })
    }

    /// A user's training ratings, hidden ratings and older training rows, by the method's words.
    fn naive(rows: &[Row], window: Window) -> (Vec<Row>, Vec<Row>, Vec<Timestamp>) {
        let (mut rows, mut training) = (rows.to_vec(), rows.to_vec());
        match window {
            Window::Whole => {}
            Window::Last(count) => {
                let last = Vec::from_iter(newest(&rows).into_iter().take(count.get() as usize));
                training.retain(|row| last.iter().all(|hidden| hidden.1 != row.1));
            }
            Window::Between { start, end } => {
                training.retain(|row| row.0 <= start);
                rows.retain(|row| end.is_none_or(|end| row.0 <= end));
            }
        }
        rows.retain(|row| training.iter().all(|known| known.1 != row.1));
        let is_older = |at: &usize| training[..*at].iter().any(|newer| newer.1 == training[*at].1);
        let repeats = (0..training.len()).filter(is_older).map(|at| training[at].0).collect();
        (newest(&training), newest(&rows), repeats)
    }

    #[test]
    fn every_window_agrees_with_a_naive_split() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for round in 0..3_000 {
            let histories = random_histories(rng, round % 4 > 0);
            let store = Arc::new(store_of(&histories));
            let start = Timestamp(rng.i64(-1..10));
            let end = rng.bool().then(|| Timestamp(start.0 + rng.i64(0..5)));
            let last = Window::Last(NonZeroU32::new(rng.u32(1..4)).unwrap());
            for window in [Window::Whole, last, Window::Between { start, end }] {
                let splits = Splits::new(Arc::clone(&store), window, end).unwrap();
                let early =
                    histories.iter().flatten().filter(|row| end.is_none_or(|end| row.0 <= end));
                let scale = Scale::of(early.filter_map(|row| row.2))
                    .filter(|_| matches!(window, Window::Between { .. }));
                assert_eq!(splits.scale(), scale.or(store.summary().scale));

                let rows = |of: History| {
                    let rating = |at| splits.scale().map(|scale| scale.rating(of.levels[at]));
                    Vec::from_iter(
                        (0..of.items.len()).map(|at| (of.times[at], of.items[at], rating(at))),
                    )
                };
                let expected = Vec::from_iter(histories.iter().map(|rows| naive(rows, window)));
                for (user, expected) in store.users().zip(expected) {
                    let Split { training, hidden, repeats } = splits.get(user).unwrap();
                    assert_eq!((rows(training), rows(hidden), repeats.to_vec()), expected);
                }
            }
        }
    }
}
