//! Rows in the order in which they were read, and the way to each user's rows among them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use raisweep_common::Rating;
use raisweep_common::store::{Pages, Summary};
use rayon::prelude::*;

use super::counting_sort::{ByUser, counts_to_starts};
use super::ids::{Code, Sorted};
use super::moment::Moment;

/// A row's *number* is its block's times this, plus its place there. Each thread leaves one block
/// short, and 32 bits have room for a thousand short blocks beyond [`Summary::MOST_RATINGS`].
pub const BLOCK_ROWS: usize = 1 << 18;
/// Runs of fewer rows than this are slow to fetch from all over memory.
const SHORT_RUN: usize = 4;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CodedRow {
    pub moment: Moment,
    /// The item's [`Code`] in a block, and its place in id order once the row is fetched.
    pub item: u32,
    /// A place in [`Block::ratings`], and in [`Blocks::ratings`] once the row is fetched.
    pub rating: u32,
}

/// Consecutive rows of one user. They end where the next run starts.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    /// The user's [`Code`] at first, and later their place in id order.
    pub user: u32,
    pub start: u32,
}

pub struct Block {
    pub rows: Pages<CodedRow>,
    pub runs: Pages<Run>,
    pub ratings: Vec<Rating>,
}

/// Each run's user and rows, in a block of so many rows.
#[inline]
fn spans(runs: &[Run], rows: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    runs.iter().enumerate().map(move |(at, run)| {
        let end = runs.get(at + 1).map_or(rows, |next| next.start as usize);
        (run.user as usize, run.start as usize..end)
    })
}

impl Block {
    /// Sorts the runs and their rows into bands of users who are close in id order, while the block
    /// fits the cache. In a file that isn't grouped by user, each row would otherwise take a trip
    /// to memory when it is listed, and another when it is fetched.
    fn sort_roughly(&mut self, users: u32, (old_runs, old_rows): &mut (Vec<Run>, Vec<CodedRow>)) {
        const BANDS: usize = 256;
        let shift = (users.ilog2() + 1).saturating_sub(BANDS.ilog2());
        let (runs, rows) = (&mut self.runs[..], &mut self.rows[..]);
        runs.clone_into(old_runs);
        rows.clone_into(old_rows);
        let (mut next_run, mut next_row) = ([0; BANDS], [0; BANDS]);
        for (user, span) in spans(old_runs, rows.len()) {
            next_run[user >> shift] += 1;
            next_row[user >> shift] += span.len() as u32;
        }
        counts_to_starts(&mut next_run);
        counts_to_starts(&mut next_row);
        for (user, span) in spans(old_runs, rows.len()) {
            let (run, row) = (&mut next_run[user >> shift], &mut next_row[user >> shift]);
            runs[*run as usize] = Run { user: user as u32, start: *row };
            *run += 1;
            for &old in &old_rows[span] {
                rows[*row as usize] = old;
                *row += 1;
            }
        }
    }
}

/// All blocks of a dataset.
pub struct Blocks {
    blocks: Vec<Block>,
    /// The blocks' ratings end to end, and where each block's ratings start. Empty for a log.
    pub ratings: Vec<Rating>,
    first_ratings: Vec<u32>,
    /// For each block, the last user in id order who has a row in it.
    last_users: Vec<usize>,
}

impl Blocks {
    /// `None` if there are too many rows.
    pub fn new(mut blocks: Vec<Block>) -> Option<Self> {
        let rows: usize = blocks.iter().map(|block| block.rows.len()).sum();
        if rows as u64 > Summary::MOST_RATINGS || blocks.len() * BLOCK_ROWS > u32::MAX as usize {
            return None;
        }
        let (mut ratings, mut first_ratings) = (Vec::new(), Vec::new());
        for block in &mut blocks {
            first_ratings.push(ratings.len() as u32);
            ratings.extend(std::mem::take(&mut block.ratings));
        }
        Some(Self { blocks, ratings, first_ratings, last_users: Vec::new() })
    }

    /// Returns each user's number of rows, and the numbers of all rows by user in id order. The
    /// blocks' runs are freed.
    pub fn by_user(&mut self, users: &Sorted) -> (Vec<u32>, Pages<u32>) {
        let (count, place) = (users.names.count(), users.places());
        self.blocks.par_iter_mut().for_each_init(Default::default, |scratch, block| {
            block.runs.iter_mut().for_each(|run| run.user = place(Code(run.user)));
            if block.rows.len() < SHORT_RUN * block.runs.len() {
                block.sort_roughly(count, scratch);
            }
        });

        let mut lengths = vec![0; count as usize];
        for block in &self.blocks {
            let spans = spans(&block.runs, block.rows.len());
            self.last_users.push(spans.fold(0, |last, (user, span)| {
                lengths[user] += span.len() as u32;
                last.max(user)
            }));
        }
        let mut by_user = ByUser::new(lengths.clone());
        for (block, first) in self.blocks.iter_mut().zip((0..).step_by(BLOCK_ROWS)) {
            let runs = std::mem::take(&mut block.runs);
            let spans = spans(&runs, block.rows.len());
            by_user.extend(spans.map(|(user, span)| (user, first + span.start..first + span.end)));
        }
        (lengths, by_user.numbers)
    }

    /// Returns a function that takes rows' numbers, and replaces a list's contents with the rows.
    pub fn fetcher(&self, items: &Sorted) -> impl Fn(&[u32], &mut Vec<CodedRow>) + Sync {
        let rows = self.blocks.iter().map(|block| &block.rows[..]);
        let blocks = Vec::from_iter(rows.zip(self.first_ratings.iter().copied()));
        let place = items.places();
        // The loops are short and don't branch on what they load, so their trips to memory overlap.
        move |numbers, rows| {
            rows.clear();
            rows.extend(numbers.iter().map(|&number| {
                let (block, first_rating) = blocks[number as usize / BLOCK_ROWS];
                let row = block[number as usize % BLOCK_ROWS];
                CodedRow { rating: first_rating + row.rating, ..row }
            }));
            rows.iter_mut().for_each(|row| row.item = place(Code(row.item)));
        }
    }

    /// Frees the blocks that only the users before `user` need.
    pub fn free_before(&mut self, user: usize) {
        let blocks = self.blocks.iter_mut().zip(&self.last_users);
        blocks.filter(|(_, last)| **last < user).for_each(|(done, _)| done.rows = Pages::default());
    }
}
