//! Lists the numbers of rows by user, in time that is linear in the rows.

use std::ops::Range;

use raisweep_common::store::Pages;

/// The numbers of all rows, by user.
pub struct ByUser {
    /// For each user, the place in `numbers` after the last row that was listed.
    pub ends: Vec<u32>,
    pub numbers: Pages<u32>,
}

impl ByUser {
    /// Makes room for users with so many rows each.
    pub fn new(mut lengths: Vec<u32>) -> Self {
        let numbers = Pages::zeroed(counts_to_starts(&mut lengths));
        Self { ends: lengths, numbers }
    }

    /// Lists runs of consecutive rows, each given as its user and its rows' numbers.
    #[inline]
    pub fn extend(&mut self, runs: impl Iterator<Item = (usize, Range<usize>)>) {
        let (ends, numbers) = (&mut self.ends[..], &mut self.numbers[..]);
        for (user, rows) in runs {
            let places = &mut numbers[ends[user] as usize..][..rows.len()];
            ends[user] += rows.len() as u32;
            places.iter_mut().zip(rows).for_each(|(number, row)| *number = row as u32);
        }
    }

    /// The numbers of a user's rows, once all rows are listed.
    #[inline]
    pub fn rows_of(&self, user: usize) -> &[u32] {
        let start = user.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.numbers[start as usize..self.ends[user] as usize]
    }
}

/// Replaces each count by the sum of the counts before it. Returns the sum of all.
pub fn counts_to_starts(counts: &mut [u32]) -> usize {
    let mut total = 0;
    counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    total as usize
}
