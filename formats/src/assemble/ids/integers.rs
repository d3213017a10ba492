//! Ids that are small integers, as in most datasets. They need no look-up, and hardly any sorting.

use std::ops::Range;

use raisweep_common::decimal;
use rayon::prelude::*;

use super::spellings::{Spelling, Spellings};

/// The codes of integers with so many digits fit a table of 40 MB.
const MOST_DIGITS: u32 = 7;
const POWERS: [u32; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];

/// The integer that an id spells in the usual way, if any: `007` is another id than `7`.
#[inline(always)]
pub fn parse(text: &Spellings, id: Spelling) -> Option<u32> {
    let head = text.head(id);
    let is_plain = id.len() <= MOST_DIGITS as usize && (head[0] != b'0' || id.len() == 1);
    if is_plain { decimal::digits(head, id.len()) } else { None }
}

/// A set of integers, with a bit for each integer.
#[derive(Default)]
pub struct Integers(Vec<u64>);

impl Integers {
    #[inline(always)]
    pub fn insert(&mut self, integer: u32) {
        let word = integer as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (integer % 64);
    }

    pub fn add(&mut self, Self(other): Self) {
        self.0.resize(self.0.len().max(other.len()), 0);
        self.0.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
    }

    /// A number above every integer in the set.
    pub fn end(&self) -> usize {
        self.0.len() * 64
    }

    /// The integers, in the order of their text: 1, 10, 2.
    pub fn in_order(&self) -> Vec<u32> {
        /// A part has the integers whose first three digits, padded with zeros, are the same.
        const PARTS: u32 = 1_000;
        /// The fewest integers that repay a thread's waking.
        const TASK_INTEGERS: u32 = 1 << 14;
        let width = POWERS[MOST_DIGITS as usize] / PARTS;
        let tasks = self.0.iter().map(|word| word.count_ones()).sum::<u32>() / TASK_INTEGERS;
        let parts = (0..PARTS).into_par_iter().with_min_len((PARTS / tasks.max(1)) as usize);
        let parts = parts.map(|part| self.padded_into(part * width..(part + 1) * width));
        parts.collect::<Vec<_>>().concat()
    }

    /// The integers that lie in `range` once they are padded with zeros on their right, in the
    /// order of their text.
    fn padded_into(&self, range: Range<u32>) -> Vec<u32> {
        // A key is the padded integer, then the number of its digits.
        let padding = |digits: u32| POWERS[(MOST_DIGITS - digits) as usize];
        let mut keys = Vec::new();
        for digits in 1..=MOST_DIGITS {
            let lowest = if digits == 1 { 0 } else { POWERS[digits as usize - 1] };
            let [start, end] = [range.start, range.end].map(|at| at.div_ceil(padding(digits)));
            let key = |integer| integer * padding(digits) * 8 + digits;
            self.each_in(start.max(lowest)..end, |integer| keys.push(key(integer)));
        }
        // The keys of each length are in order already, so the stable sort has only to merge them.
        keys.sort();
        keys.into_iter().map(|key| key / 8 / padding(key % 8)).collect()
    }

    /// Visits the set's integers in `range`, ascending.
    #[inline]
    fn each_in(&self, range: Range<u32>, mut visit: impl FnMut(u32)) {
        for at in range.start / 64..range.end.div_ceil(64).min(self.0.len() as u32) {
            let mut word = self.0[at as usize];
            while word != 0 {
                let integer = at * 64 + word.trailing_zeros();
                if range.contains(&integer) {
                    visit(integer);
                }
                word &= word - 1;
            }
        }
    }
}
