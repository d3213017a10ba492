//! Long columns that are filled in parallel, a few users' rows at a time.

use std::ops::Range;

use raisweep_common::store::{ItemId, Pages, UserId};
use raisweep_common::{Monitor, Result, Timestamp};
use rayon::prelude::*;

use super::Collected;
use super::block::{ByUser, CodedRow};
use super::history::Sorter;

/// A piece of parallel work has whole users, and about so many rows, which fit the cache.
pub const PIECE_ROWS: usize = 1 << 13;
/// Blocks are freed whenever each thread has done about so many pieces.
const WAVE: usize = 64;

/// Columns with room for every row, by user in id order.
pub struct RowColumns {
    /// Each user's number of rows, until a piece changes it.
    pub lengths: Vec<u32>,
    pub items: Pages<ItemId>,
    /// Places in [`Blocks::ratings`](super::block::Blocks::ratings).
    pub ratings: Pages<u32>,
    pub times: Pages<Timestamp>,
}

impl RowColumns {
    /// `fill` gets each piece with its users' rows, and writes those that it wants. Returns what
    /// it said of each piece, in order.
    pub fn fill<T: Send>(
        rows: &mut Collected,
        monitor: &Monitor,
        fill: impl Fn(&mut Piece, &mut [CodedRow], &mut Sorter) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let Collected { blocks, users, items } = rows;
        // One column holds the rows' numbers, and then their ratings.
        let ByUser { lengths, numbers: ratings } = blocks.by_user(users);
        let count = ratings.len();
        let mut columns =
            Self { lengths, items: Pages::zeroed(count), ratings, times: Pages::zeroed(count) };
        let (mut pieces, mut results) = (columns.pieces(), Vec::new());
        for wave in pieces.chunks_mut(WAVE * rayon::current_num_threads()) {
            monitor.check()?;
            let fetch = blocks.fetcher(items);
            let scratch = || (Sorter::new(&users.names, &items.names, &blocks.ratings), Vec::new());
            let pieces = wave.par_iter_mut().with_min_len(WAVE / 8);
            results.par_extend(pieces.map_init(scratch, |(sorter, rows), piece| {
                fetch(piece.ratings, rows);
                fill(piece, rows, sorter)
            }));
            drop(fetch);
            blocks.free_before(wave[wave.len() - 1].users.end);
        }
        Ok((columns, results))
    }

    fn pieces(&mut self) -> Vec<Piece<'_>> {
        fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            rest.split_off_mut(..count).expect("the lengths add up")
        }
        let (mut lengths, mut items) = (&mut self.lengths[..], &mut self.items[..]);
        let (mut ratings, mut times) = (&mut self.ratings[..], &mut self.times[..]);
        let (mut pieces, mut first_user, mut first_row) = (Vec::new(), 0, 0);
        while !lengths.is_empty() {
            let (mut users, mut rows) = (0, 0);
            while users < lengths.len() && rows < PIECE_ROWS {
                rows += lengths[users] as usize;
                users += 1;
            }
            pieces.push(Piece {
                users: first_user..first_user + users,
                first_row,
                lengths: take(&mut lengths, users),
                items: take(&mut items, rows),
                ratings: take(&mut ratings, rows),
                times: take(&mut times, rows),
            });
            (first_user, first_row) = (first_user + users, first_row + rows);
        }
        pieces
    }
}

/// Some users' share of the [`RowColumns`].
pub struct Piece<'a> {
    users: Range<usize>,
    pub first_row: usize,
    pub lengths: &'a mut [u32],
    items: &'a mut [ItemId],
    ratings: &'a mut [u32],
    pub times: &'a mut [Timestamp],
}

impl Piece<'_> {
    /// Its users, each with their place in [`Self::lengths`].
    pub fn users(&self) -> impl Iterator<Item = (usize, UserId)> + use<> {
        self.users.clone().map(|user| UserId(user as u32)).enumerate()
    }

    /// Writes rows at these places of the piece.
    #[inline]
    pub fn write(&mut self, places: Range<usize>, rows: impl Iterator<Item = CodedRow>) {
        let items = &mut self.items[places.clone()];
        let (ratings, times) = (&mut self.ratings[places.clone()], &mut self.times[places]);
        for (at, row) in rows.enumerate() {
            (items[at], ratings[at], times[at]) = (ItemId(row.item), row.rating, row.moment.time());
        }
    }
}

/// The oldest and the newest of some ratings' times.
#[derive(Clone, Copy)]
pub struct TimeSpan {
    pub oldest: Timestamp,
    pub newest: Timestamp,
}

impl TimeSpan {
    pub const EMPTY: Self = Self { oldest: Timestamp(i64::MAX), newest: Timestamp(i64::MIN) };

    /// Of a history's times, of which there is at least one.
    #[inline]
    pub fn of(times: &[Timestamp]) -> Self {
        Self { oldest: times[times.len() - 1], newest: times[0] }
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { oldest: self.oldest.min(other.oldest), newest: self.newest.max(other.newest) }
    }
}

/// Where each of these lengths starts when they are laid end to end, and then their sum.
pub fn starts(lengths: &[u32]) -> Vec<u64> {
    let (mut starts, mut total) = (Vec::with_capacity(lengths.len() + 1), 0);
    starts.push(0);
    starts.extend(lengths.iter().map(|&length| {
        total += u64::from(length);
        total
    }));
    starts
}
