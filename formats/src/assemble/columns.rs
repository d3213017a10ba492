//! Writes the histories end to end, in id order, and turns their ratings into levels.

use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use raisweep_common::store::{Columns, ItemId, Names, Pages, Store, Summary, Superseded, UserId};
use raisweep_common::{Error, Level, Monitor, Rating, Result, Scale, Timestamp};
use rayon::prelude::*;

use super::block::{Blocks, ByUser, CodedRow};
use super::history::Sorter;
use super::ids::Sorted;
use super::palette;

/// A piece of parallel work has whole users, and about so many rows, which fit the cache.
const PIECE_ROWS: usize = 1 << 13;
/// Blocks are freed whenever each thread has done about so many pieces.
const WAVE: usize = 64;

/// Messages name `path`.
pub fn store(
    mut blocks: Blocks,
    users: Sorted,
    items: Sorted,
    path: &Path,
    monitor: &Monitor,
) -> Result<Store> {
    // One column holds the rows' numbers, then the ratings' codes, and at last their levels.
    let ByUser { mut lengths, numbers: mut levels } = blocks.by_user(&users);
    let rows = levels.len();
    let (mut rated, mut times) = (Pages::zeroed(rows), Pages::zeroed(rows));
    let mut pieces = Piece::split(&mut lengths, &mut rated, &mut levels, &mut times);
    for wave in pieces.chunks_mut(WAVE * rayon::current_num_threads()) {
        monitor.check()?;
        let fetch = blocks.fetcher(&items);
        let scratch = || (Sorter::new(&users.names, &items.names, &blocks.ratings), Vec::new());
        wave.par_iter_mut().with_min_len(WAVE / 8).for_each_init(
            scratch,
            |(sorter, rows), piece| {
                fetch(piece.ratings, rows);
                piece.fill(rows, sorter);
            },
        );
        drop(fetch);
        blocks.free_before(wave[wave.len() - 1].users().end);
    }

    let oldest = pieces.iter().map(|piece| piece.oldest).min().expect("there is a row");
    let newest = pieces.iter().map(|piece| piece.newest).max().expect("there is a row");
    let filled = Vec::from_iter(pieces.iter().map(Piece::filled));
    let superseded = Vec::from_iter(pieces.into_iter().flat_map(|piece| piece.superseded));
    close_gaps(&mut rated, &filled);
    close_gaps(&mut levels, &filled);
    close_gaps(&mut times, &filled);

    let too_much = |problem| Error::data(path)(problem);
    let scale = scale(&levels, &blocks.ratings, &superseded).map_err(too_much)?;
    codes_to_levels(&mut levels, &blocks.ratings, scale);
    let columns = Columns {
        summary: Summary {
            users: users.names.count().into(),
            items: items.names.count().into(),
            ratings: levels.len() as u64,
            superseded: superseded.len() as u64,
            scale,
            oldest,
            newest,
        },
        starts: starts(&lengths, &users.names, scale).map_err(too_much)?,
        items: rated,
        levels,
        times,
        superseded,
        user_names: users.names,
        item_names: items.names,
    };
    Ok(columns.into())
}

/// Some users' share of the columns. Their superseded rows leave a gap at its end.
struct Piece<'a> {
    first_user: usize,
    first_row: usize,
    /// Each user's number of rows, and then of ratings.
    lengths: &'a mut [u32],
    items: &'a mut [ItemId],
    /// The rows' numbers, and then the ratings' codes.
    ratings: &'a mut [u32],
    times: &'a mut [Timestamp],
    superseded: Vec<Superseded>,
    oldest: Timestamp,
    newest: Timestamp,
}

impl<'a> Piece<'a> {
    fn split(
        mut lengths: &'a mut [u32],
        mut items: &'a mut [ItemId],
        mut ratings: &'a mut [u32],
        mut times: &'a mut [Timestamp],
    ) -> Vec<Self> {
        fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            rest.split_off_mut(..count).expect("the lengths add up")
        }
        let (mut pieces, mut first_user, mut first_row) = (Vec::new(), 0, 0);
        while !lengths.is_empty() {
            let (mut users, mut rows) = (0, 0);
            while users < lengths.len() && rows < PIECE_ROWS {
                rows += lengths[users] as usize;
                users += 1;
            }
            pieces.push(Self {
                first_user,
                first_row,
                lengths: take(&mut lengths, users),
                items: take(&mut items, rows),
                ratings: take(&mut ratings, rows),
                times: take(&mut times, rows),
                superseded: Vec::new(),
                oldest: Timestamp(i64::MAX),
                newest: Timestamp(i64::MIN),
            });
            (first_user, first_row) = (first_user + users, first_row + rows);
        }
        pieces
    }

    fn users(&self) -> Range<usize> {
        self.first_user..self.first_user + self.lengths.len()
    }

    /// The part of the columns that holds its histories.
    fn filled(&self) -> Range<usize> {
        self.first_row..self.first_row + self.items.len() - self.superseded.len()
    }

    fn fill(&mut self, mut rows: &mut [CodedRow], sorter: &mut Sorter) {
        let mut start = 0;
        for (user, length) in self.users().map(|user| UserId(user as u32)).zip(&mut *self.lengths) {
            let own = rows.split_off_mut(..*length as usize).expect("the lengths add up");
            let kept = sorter.without_repeats(user, own, &mut self.superseded);
            let history = start..start + kept.len();
            let items = &mut self.items[history.clone()];
            let ratings = &mut self.ratings[history.clone()];
            let times = &mut self.times[history.clone()];
            for (at, row) in sorter.newest_first(user, kept).enumerate() {
                (items[at], ratings[at]) = (ItemId(row.item), row.rating);
                times[at] = row.moment.time();
            }
            self.newest = self.newest.max(times[0]);
            self.oldest = self.oldest.min(times[kept.len() - 1]);
            (*length, start) = (kept.len() as u32, history.end);
        }
    }
}

fn close_gaps<T: Pod>(column: &mut Pages<T>, filled: &[Range<usize>]) {
    let mut end = 0;
    for range in filled {
        if range.start > end {
            column.copy_within(range.clone(), end);
        }
        end += range.len();
    }
    column.truncate(end);
}

/// The scale of the histories' ratings. A superseded row's may lie off it.
fn scale(codes: &[u32], ratings: &[Rating], superseded: &[Superseded]) -> Result<Scale, String> {
    let mut is_used = vec![superseded.is_empty(); ratings.len()];
    if !superseded.is_empty() {
        codes.iter().for_each(|&code| is_used[code as usize] = true);
    }
    palette::scale(ratings.iter().zip(is_used).filter_map(|(&rating, is)| is.then_some(rating)))
}

fn codes_to_levels(column: &mut [u32], ratings: &[Rating], scale: Scale) {
    let level = |rating: &Rating| ((rating.0 - scale.lowest.0) / scale.step.0 + 1) as Level;
    let levels: Vec<_> = ratings.par_iter().map(level).collect();
    column.par_chunks_mut(PIECE_ROWS).for_each(|codes| {
        codes.iter_mut().for_each(|code| *code = levels[*code as usize]);
    });
}

/// Where each history starts. Fails with a message if one is too long.
fn starts(lengths: &[u32], users: &Names, scale: Scale) -> Result<Vec<u64>, String> {
    let longest = scale.longest_history();
    if let Some(user) = lengths.iter().position(|&length| length as usize > longest) {
        return Err(format!(
            "user {:?} has {} ratings; on a scale of {} steps the limit is {longest}",
            String::from_utf8_lossy(users.get(user as u32)),
            lengths[user],
            scale.levels,
        ));
    }
    let (mut starts, mut total) = (Vec::with_capacity(lengths.len() + 1), 0);
    starts.push(0);
    starts.extend(lengths.iter().map(|&length| {
        total += u64::from(length);
        total
    }));
    Ok(starts)
}
