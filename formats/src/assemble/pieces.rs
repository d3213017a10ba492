//! Fills a store's long columns in parallel, a few users' rows at a time.

use std::ops::Range;

use raisweep_common::store::{ItemId, Pages, SeenItems, UserId};
use raisweep_common::{Monitor, Result, Timestamp};
use rayon::prelude::*;

use super::block::CodedRow;
use super::collector::Collected;
use super::history::Sorter;

/// A piece of parallel work has whole users, and about so many rows, which fit the cache.
pub const PIECE_ROWS: usize = 1 << 13;
/// Blocks are freed whenever each thread has done about so many pieces.
const WAVE: usize = 64;
/// The oldest and the newest time of no rows.
const NO_SPAN: Span = (Timestamp(i64::MAX), Timestamp(i64::MIN));

type Span = (Timestamp, Timestamp);

/// All rows, by user in id order, and for each user newest first.
pub struct RowColumns {
    /// User `u` has the rows `starts[u]..starts[u + 1]`.
    pub starts: Vec<u64>,
    /// Each user's number of distinct items.
    pub item_counts: Vec<u32>,
    pub items: Pages<ItemId>,
    /// Places in [`Blocks::ratings`](super::block::Blocks::ratings).
    pub ratings: Pages<u32>,
    pub times: Pages<Timestamp>,
    pub oldest: Timestamp,
    pub newest: Timestamp,
}

impl RowColumns {
    /// Sorts the collected rows into histories, and frees their blocks on the way.
    pub fn fill(rows: &mut Collected, monitor: &Monitor) -> Result<Self> {
        let Collected { blocks, users, items: item_ids } = rows;
        // One column holds the rows' numbers, and then their ratings.
        let (mut counts, mut ratings) = blocks.by_user(users);
        let (mut items, mut times) = (Pages::zeroed(ratings.len()), Pages::zeroed(ratings.len()));
        let starts = starts(&counts);
        let whole = Piece {
            users: 0..counts.len(),
            counts: &mut counts,
            items: &mut items,
            ratings: &mut ratings,
            times: &mut times,
        };
        let mut span = NO_SPAN;
        for wave in whole.divide().chunks_mut(WAVE * rayon::current_num_threads()) {
            monitor.check()?;
            let fetch = blocks.fetcher(item_ids);
            let scratch = || {
                let sorter = Sorter::new(&users.names, &item_ids.names, &blocks.ratings);
                (sorter, SeenItems::new(item_ids.names.count().into()), Vec::new())
            };
            let pieces = wave.par_iter_mut().with_min_len(WAVE / 8);
            let spans = pieces.map_init(scratch, |(sorter, seen, rows), piece| {
                fetch(piece.ratings, rows);
                piece.fill(rows, sorter, seen)
            });
            span = hull(span, spans.reduce(|| NO_SPAN, hull));
            drop(fetch);
            blocks.free_before(wave[wave.len() - 1].users.end);
        }
        let (oldest, newest) = span;
        Ok(Self { starts, item_counts: counts, items, ratings, times, oldest, newest })
    }
}

/// Some users' share of the [`RowColumns`].
struct Piece<'a> {
    users: Range<usize>,
    /// Each user's number of rows, and once the piece is filled, of distinct items.
    counts: &'a mut [u32],
    items: &'a mut [ItemId],
    ratings: &'a mut [u32],
    times: &'a mut [Timestamp],
}

impl Piece<'_> {
    /// Divides a piece into pieces of about [`PIECE_ROWS`] rows.
    fn divide(mut self) -> Vec<Self> {
        fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            rest.split_off_mut(..count).expect("the counts add up")
        }
        let mut pieces = Vec::new();
        while !self.counts.is_empty() {
            let (mut users, mut rows) = (0, 0);
            while users < self.counts.len() && rows < PIECE_ROWS {
                rows += self.counts[users] as usize;
                users += 1;
            }
            pieces.push(Piece {
                users: self.users.start..self.users.start + users,
                counts: take(&mut self.counts, users),
                items: take(&mut self.items, rows),
                ratings: take(&mut self.ratings, rows),
                times: take(&mut self.times, rows),
            });
            self.users.start += users;
        }
        pieces
    }

    /// Writes the histories of the piece's users from their `rows`. Returns the span of the times.
    fn fill(&mut self, rows: &[CodedRow], sorter: &mut Sorter, seen: &mut SeenItems) -> Span {
        let (mut span, mut start) = (NO_SPAN, 0);
        for (user, count) in self.users.clone().zip(&mut *self.counts) {
            let own = start..start + *count as usize;
            start = own.end;
            let items = &mut self.items[own.clone()];
            let (ratings, times) = (&mut self.ratings[own.clone()], &mut self.times[own.clone()]);
            for (at, row) in sorter.newest_first(UserId(user as u32), &rows[own]).enumerate() {
                (items[at], ratings[at], times[at]) =
                    (ItemId(row.item), row.rating, row.moment.time());
            }
            *count = seen.count_distinct(items) as u32;
            span = hull(span, (times[times.len() - 1], times[0]));
        }
        span
    }
}

#[inline]
fn hull(a: Span, b: Span) -> Span {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Where each of these lengths starts when they are laid end to end, and then their sum.
fn starts(lengths: &[u32]) -> Vec<u64> {
    let (mut starts, mut total) = (Vec::with_capacity(lengths.len() + 1), 0);
    starts.push(0);
    starts.extend(lengths.iter().map(|&length| {
        total += u64::from(length);
        total
    }));
    starts
}
