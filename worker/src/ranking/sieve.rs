//! Spares counting the votes for items that can't be among the best.
//!
//! Among a million items, nearly every vote misses the cache. So the votes are first summed in a few
//! thousand buckets, each shared by many items. No item has more than its bucket, and few buckets
//! have enough for a list.

use std::ops::Range;

use super::training::Label;
use crate::simd::select;

/// The most items whose scores stay in the cache without a sieve.
const FEW_ITEMS: usize = 1 << 15;

/// The least number of buckets for each vote.
const BUCKETS_PER_VOTE: usize = 2;

/// The level of a bucket that the first pass lets through, whatever its sum.
const OPEN: u32 = i32::MAX as u32;

/// One list's votes, and the *level* of each bucket: the sum of its votes, in coarser units and
/// rounded up.
#[derive(Default)]
pub struct Sieve {
    pub votes: Vec<(Label, u32)>,
    levels: Vec<u32>,
    /// A level's unit is a vote of `2^shift`.
    shift: u32,
}

impl Sieve {
    /// Whether a sieve is faster for this number of `votes`, in a list of the `top` among `items`.
    pub fn pays(votes: usize, top: usize, items: usize) -> bool {
        items > FEW_ITEMS.max(4 * buckets(votes, top))
    }

    /// Sums the votes. Returns the levels that probably hold the best `top` items, apart from those
    /// that are `left_out`.
    #[inline(always)]
    pub fn fill(&mut self, top: usize, left_out: &[Label]) -> Range<u32> {
        // No vote is above 2^30, so no level reaches 2^31.
        self.shift = usize::BITS - self.votes.len().leading_zeros();
        self.levels.clear();
        self.levels.resize(buckets(self.votes.len(), top), 0);
        let (levels, shift) = (&mut self.levels[..], self.shift);
        let mask = levels.len() - 1;
        for &(label, vote) in &self.votes {
            levels[label as usize & mask] += (vote >> shift) + 1;
        }

        // The bucket of an item that is left out says nothing of the other items in it.
        left_out.iter().for_each(|&label| levels[label as usize & mask] = 0);
        let mut highest = vec![0; groups(top)];
        for row in levels.chunks_exact(highest.len()) {
            highest
                .iter_mut()
                .zip(row)
                .for_each(|(highest, &level)| *highest = level.max(*highest));
        }
        left_out.iter().for_each(|&label| levels[label as usize & mask] = OPEN);
        *highest.select_nth_unstable(groups(top) - 2 * top).1..OPEN + 1
    }

    /// A level that the bucket of every item with at least `score` reaches.
    pub fn level_of(&self, score: i64) -> u32 {
        (score >> self.shift) as u32 + 1
    }

    /// Calls `take` with each vote for an item whose bucket has a level in `wanted`.
    #[inline(always)]
    pub fn pass(&self, wanted: Range<u32>, take: impl FnMut((Label, u32))) {
        let (levels, width) = (&self.levels[..], wanted.len() as u32);
        let Some(mask) = levels.len().checked_sub(1) else { return };
        let level = |label: Label| levels[label as usize & mask];
        select(&self.votes, |vote| level(vote.0).wrapping_sub(wanted.start) < width, take);
    }
}

fn buckets(votes: usize, top: usize) -> usize {
    (BUCKETS_PER_VOTE * votes).next_power_of_two().max(groups(top))
}

/// The number of groups of buckets. The highest level of each gives a quick idea of the highest of
/// all.
fn groups(top: usize) -> usize {
    (6 * top).next_power_of_two()
}
