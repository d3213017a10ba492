//! A shard's training ratings by item.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::zeroed_vec;
use raisweep_common::Level;
use raisweep_common::Scale;
use raisweep_common::store::{ItemId, Summary};
use rayon::prelude::*;

use super::candidates::Candidates;
use crate::simd::prefetch_at;

/// The most threads that build the index. Each needs a cursor per item, and more threads would only
/// wait for memory.
const MOST_BUILDERS: usize = 8;
/// The number of writes that are delayed while their destinations are prefetched.
const QUEUE: usize = 32;

/// For each item, a column of the candidates who rated it, in id order.
#[derive(Default)]
pub struct Raters {
    starts: Vec<u32>,
    candidates: Vec<u32>,
    /// `depth << level_bits | level` for each rating.
    marks: Vec<u32>,
    level_bits: u32,
}

impl Raters {
    pub fn index(candidates: &Candidates, summary: &Summary, scale: Scale) -> Self {
        let level_bits = scale.level_bits();
        let parts = equal_parts(candidates, rayon::current_num_threads().min(MOST_BUILDERS));
        let count = |part: &Range<u32>| {
            let mut counts = vec![0u32; summary.items as usize];
            for candidate in part.clone() {
                let items = candidates.ratings[candidate as usize].items;
                items.iter().for_each(|item| counts[item.index()] += 1);
            }
            counts
        };
        let mut cursors: Vec<_> = parts.par_iter().map(count).collect();
        let (mut starts, mut total) = (Vec::with_capacity(summary.items as usize + 1), 0);
        for item in 0..summary.items as usize {
            starts.push(total);
            for part in &mut cursors {
                total += std::mem::replace(&mut part[item], total);
            }
        }
        starts.push(total);

        // The parts write to distinct places. The atomics are only there to let threads share the
        // vectors without `unsafe`.
        let [owners, marks] = [(); 2].map(|()| zeroed_vec::<AtomicU32>(total as usize));
        parts.into_par_iter().zip(cursors).for_each(|(part, mut cursors)| {
            // Each write waits in a short queue while its place is fetched from memory.
            let mut queue = VecDeque::with_capacity(QUEUE);
            let write = |(at, candidate, mark): (usize, u32, u32)| {
                owners[at].store(candidate, Ordering::Relaxed);
                marks[at].store(mark, Ordering::Relaxed);
            };
            for candidate in part {
                let next = candidates
                    .ratings
                    .get(candidate as usize + 1)
                    .map_or(&[][..], |next| next.items);
                next.iter().take(QUEUE).for_each(|item| prefetch_at(&cursors, item.index()));
                for (depth, ratings) in candidates.by_depth(candidate) {
                    for (item, level) in ratings.iter() {
                        let at = cursors[item.index()] as usize;
                        cursors[item.index()] += 1;
                        prefetch_at(&owners, at);
                        prefetch_at(&marks, at);
                        if queue.len() == QUEUE {
                            queue.pop_front().into_iter().for_each(write);
                        }
                        queue.push_back((at, candidate, u32::from(depth) << level_bits | level));
                    }
                }
            }
            queue.into_iter().for_each(write);
        });
        let plain = |cells: Vec<AtomicU32>| cells.into_iter().map(AtomicU32::into_inner).collect();
        Self { starts, candidates: plain(owners), marks: plain(marks), level_bits }
    }

    /// The number of ratings.
    pub fn total(&self) -> usize {
        self.candidates.len()
    }

    /// All items, even those without a rating here.
    pub fn items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.starts.len() as u32 - 1).map(ItemId)
    }

    /// Returns the positions of an item's ratings in the index.
    #[inline]
    pub fn column(&self, item: ItemId) -> Range<usize> {
        let ends = &self.starts[item.index()..][..2];
        ends[0] as usize..ends[1] as usize
    }

    /// Returns the candidates who gave the ratings at `places`.
    #[inline]
    pub fn candidates(&self, places: Range<usize>) -> &[u32] {
        &self.candidates[places]
    }

    /// The rating at a place.
    #[inline]
    pub fn get(&self, place: usize) -> Rater {
        let mark = self.marks[place];
        Rater {
            candidate: self.candidates[place],
            level: mark & !(u32::MAX << self.level_bits),
            depth: (mark >> self.level_bits) as u16,
        }
    }

    /// Looks for a candidate's rating in `column`, and advances `column.start` past all lower
    /// candidates. The search is fastest if the candidate is near the start.
    #[inline]
    pub fn seek(&self, column: &mut Range<usize>, candidate: u32) -> Option<Rater> {
        let (rest, mut reach) = (self.candidates(column.clone()), 16);
        while rest.get(reach).is_some_and(|&rater| rater < candidate) {
            reach *= 8;
        }
        let at = rest[..rest.len().min(reach)].partition_point(|&rater| rater < candidate);
        column.start += at;
        (rest.get(at) == Some(&candidate)).then(|| self.get(column.start))
    }

    /// Returns the number of settings in which at least one rating of the item survives.
    pub fn depth(&self, item: ItemId) -> u16 {
        self.of(item).fold(0, |depth, rater| depth.max(rater.depth))
    }

    /// An item's ratings.
    #[inline]
    pub fn of(&self, item: ItemId) -> impl Iterator<Item = Rater> {
        self.column(item).map(|place| self.get(place))
    }
}

/// One entry of an item's column.
#[derive(Debug, Clone, Copy)]
pub struct Rater {
    pub candidate: u32,
    pub level: Level,
    /// The rating survives in the settings `0..depth`.
    pub depth: u16,
}

/// Splits the candidates into at most `parts` ranges, with roughly equal numbers of ratings.
fn equal_parts(candidates: &Candidates, parts: usize) -> Vec<Range<u32>> {
    let lengths = || candidates.ratings.iter().map(|ratings| ratings.items.len());
    let share = lengths().sum::<usize>() / parts + 1;
    let (mut ranges, mut start, mut held) = (Vec::new(), 0, 0);
    for (length, end) in lengths().zip(1..) {
        held += length;
        if held >= share || end == candidates.count() {
            ranges.push(start..end);
            (start, held) = (end, 0);
        }
    }
    ranges
}
