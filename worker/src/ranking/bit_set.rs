//! A set of small numbers that stays in the cache where an array of counts wouldn't.

use crate::simd::{prefetch_at, select};

/// A bit for each number below some limit. One set serves many searches in turn.
#[derive(Default)]
pub struct BitSet(Vec<u64>);

impl BitSet {
    /// An empty set with room for the numbers below `limit`.
    pub fn new(limit: usize) -> Self {
        Self(vec![0; limit.div_ceil(64)])
    }

    #[inline(always)]
    pub fn has(&self, number: u32) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 == 1
    }

    /// Adds a number, and returns whether the set had it already.
    #[inline(always)]
    pub fn insert(&mut self, number: u32) -> bool {
        insert(&mut self.0, number)
    }

    /// Adds `numbers`. Those that the set had already go to the start of `again`, which must be as
    /// long as `numbers`. Returns how many there are.
    #[inline(always)]
    pub fn insert_all(&mut self, numbers: &[u32], again: &mut [u32]) -> usize {
        let (words, mut count) = (&mut self.0[..], 0);
        for (chunk, at) in numbers.chunks(64).zip((0..).step_by(64)) {
            [128, 144, 160, 176].into_iter().for_each(|ahead| prefetch_at(numbers, at + ahead));
            let take = |number| (again[count], count) = (number, count + 1);
            select(chunk, |&number| insert(words, number), take);
        }
        count
    }

    /// The bits, in groups of `N` words.
    #[inline(always)]
    pub fn groups<const N: usize>(&self) -> &[[u64; N]] {
        self.0.as_chunks().0
    }

    /// Empties the set. `members` has about `count` numbers, which include all of the set's.
    #[inline(always)]
    pub fn clear<'a>(&mut self, members: impl Iterator<Item = &'a u32>, count: usize) {
        match count > self.0.len() / 8 {
            true => self.0.fill(0),
            false => members.for_each(|&number| self.0[number as usize / 64] = 0),
        }
    }
}

#[inline(always)]
fn insert(words: &mut [u64], number: u32) -> bool {
    let word = &mut words[number as usize / 64];
    std::mem::replace(word, *word | 1 << (number % 64)) >> (number % 64) & 1 == 1
}
