//! The way to each user's rows among the blocks.
//!
//! A *band* is some users who are consecutive in id order. Each block is sorted by band on its own,
//! and then each band gathers its rows on its own, so neither step waits for another thread.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use raisweep_common::store::Pages;
use rayon::prelude::*;

use super::block::{Block, CodedRow};
use super::counting_sort::counts_to_starts;
use super::history::HistoryRow;
use super::ids::{Code, Sorted};

/// A band has about so many rows, which fit the cache, unless that would make too many bands.
const BAND_ROWS: usize = 1 << 13;
/// With more bands, a band's part of a block of shuffled rows would be too short to fetch quickly.
const MOST_BANDS: usize = 1 << 11;

/// Divides the users into bands whose width is a power of two.
#[derive(Clone, Copy)]
struct Banding {
    users: usize,
    width_bits: u32,
}

impl Banding {
    fn new(users: usize, rows: usize) -> Self {
        let width = users.div_ceil(rows.div_ceil(BAND_ROWS).min(MOST_BANDS));
        Self { users, width_bits: width.next_power_of_two().ilog2().min(u16::BITS) }
    }

    fn count(self) -> usize {
        self.users.div_ceil(1 << self.width_bits)
    }

    /// A user's band, and their place in that band.
    #[inline]
    fn locate(self, user: u32) -> (usize, u16) {
        ((user >> self.width_bits) as usize, (user & ((1 << self.width_bits) - 1)) as u16)
    }

    fn users(self, band: usize) -> Range<usize> {
        band << self.width_bits..self.users.min((band + 1) << self.width_bits)
    }
}

/// Consecutive rows of one user, who is given by their place in their band.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BandRun {
    user: u16,
    rows: u16,
}

/// A block whose runs and rows are in the order of their bands.
struct SortedBlock {
    rows: Pages<CodedRow>,
    runs: Pages<BandRun>,
    /// Band `b` has the runs `run_starts[b]..run_starts[b + 1]`, and likewise the rows.
    run_starts: Vec<u32>,
    row_starts: Vec<u32>,
    /// Where the block's ratings start in the list of all blocks' ratings.
    first_rating: u32,
}

impl SortedBlock {
    fn new(block: Block, first_rating: u32, users: &Sorted, banding: Banding) -> Self {
        let Block { room: mut rows, length, runs: mut old_runs, .. } = block;
        let (old_runs, place) = (&mut old_runs[..], users.places());
        // A loop of its own lets the trips to memory overlap.
        old_runs.iter_mut().for_each(|run| run.user = Code(place(run.user)));
        let located = || old_runs.iter().map(|run| (banding.locate({ run.user }.0), run.rows));

        let mut run_starts = vec![0; banding.count() + 1];
        let mut row_starts = run_starts.clone();
        for ((band, _), count) in located() {
            run_starts[band] += 1;
            row_starts[band] += u32::from(count);
        }
        counts_to_starts(&mut run_starts);
        counts_to_starts(&mut row_starts);

        let (mut runs, mut next_run) = (Pages::zeroed(old_runs.len()), run_starts.clone());
        let sorted_runs = &mut runs[..];
        for ((band, user), rows) in located() {
            sorted_runs[next_run[band] as usize] = BandRun { user, rows };
            next_run[band] += 1;
        }
        if !located().is_sorted_by_key(|((band, _), _)| band) {
            let moves = located().map(|((band, _), count)| (band, count));
            let old_rows = Vec::from(&rows[..length]);
            scatter(old_rows.into_iter(), moves, &mut row_starts.clone(), &mut rows);
        }
        Self { rows, runs, run_starts, row_starts, first_rating }
    }

    fn runs_of(&self, band: usize) -> &[BandRun] {
        &self.runs[self.run_starts[band] as usize..self.run_starts[band + 1] as usize]
    }

    fn rows_of(&self, band: usize) -> Range<usize> {
        self.row_starts[band] as usize..self.row_starts[band + 1] as usize
    }
}

/// Deals `rows` out to groups in `sorted`. `runs` gives a group and a number of rows at a time, and
/// `next` has each group's next free place.
#[inline]
fn scatter<T>(
    mut rows: impl Iterator<Item = T>,
    runs: impl Iterator<Item = (usize, u16)>,
    next: &mut [u32],
    sorted: &mut [T],
) {
    for (group, count) in runs {
        let places = &mut sorted[next[group] as usize..][..count.into()];
        next[group] += u32::from(count);
        places.iter_mut().zip(&mut rows).for_each(|(place, row)| *place = row);
    }
}

/// Some consecutive users, and the blocks that have their rows. A block is freed with the last band
/// that needs it.
pub struct Band {
    number: usize,
    pub users: Range<usize>,
    pub rows: usize,
    blocks: Vec<Arc<SortedBlock>>,
}

impl Band {
    /// All bands, in order. Each block comes with the place of its ratings among those of all blocks.
    pub fn all(blocks: Vec<(Block, u32)>, users: &Sorted) -> Vec<Self> {
        let rows = blocks.iter().map(|(block, _)| block.length).sum();
        let banding = Banding::new(users.names.count() as usize, rows);
        let sort = |(block, first_rating)| SortedBlock::new(block, first_rating, users, banding);
        let blocks: Vec<_> =
            blocks.into_par_iter().with_max_len(4).map(sort).map(Arc::new).collect();
        let band = |number| {
            let own = blocks.iter().filter(|block| !block.rows_of(number).is_empty());
            let blocks = Vec::from_iter(own.cloned());
            let rows = blocks.iter().map(|block| block.rows_of(number).len()).sum();
            Self { number, users: banding.users(number), rows, blocks }
        };
        (0..banding.count()).into_par_iter().with_min_len(32).map(band).collect()
    }

    /// Replaces the contents of `rows` with the band's rows, by user. `ends` starts as a zero for
    /// each user, and is left with the end of each user's rows.
    pub fn gather(self, items: &Sorted, ends: &mut [u32], rows: &mut Vec<HistoryRow>) {
        for block in &self.blocks {
            for run in block.runs_of(self.number) {
                ends[usize::from(run.user)] += u32::from(run.rows);
            }
        }
        rows.resize(counts_to_starts(ends), HistoryRow::zeroed());
        for block in self.blocks {
            let own = block.rows[block.rows_of(self.number)].iter().map(|row| HistoryRow {
                moment: row.moment,
                item: { row.item }.0,
                rating: block.first_rating + u32::from(row.rating),
            });
            let runs = block.runs_of(self.number).iter().map(|run| (run.user.into(), run.rows));
            scatter(own, runs, ends, rows);
        }
        // A loop of its own lets the trips to memory overlap.
        let place = items.places();
        rows.iter_mut().for_each(|row| row.item = place(Code(row.item)));
    }
}
