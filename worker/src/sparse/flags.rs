//! A bit for each id, to pick a few ids out of long lists.

use bytemuck::zeroed_box;

use crate::simd::bits;

/// The most words of flags. An index of 16 bits then needs no bounds check.
const WORDS: usize = 1 << u16::BITS;
/// The number of ids that are tested together. Most groups have no id that passes, and are skipped
/// whole.
const GROUP: usize = 16;

/// A table of flags. Ids that are equal modulo the table's size share a flag.
pub struct Flags {
    words: Box<[u32; WORDS]>,
    /// One less than the number of words in use, which is a power of two.
    mask: u16,
}

impl Default for Flags {
    fn default() -> Self {
        Self { words: zeroed_box(), mask: 0 }
    }
}

impl Flags {
    /// Uses a flag for each id below `ids`, or else all flags. None may be set.
    pub fn resize(&mut self, ids: usize) {
        self.mask = (ids.div_ceil(32).next_power_of_two().min(WORDS) - 1) as u16;
    }

    #[inline(always)]
    fn word_of(&self, id: u32) -> usize {
        ((id / 32) as u16 & self.mask).into()
    }

    pub fn set(&mut self, ids: &[u32]) {
        ids.iter().for_each(|&id| self.words[self.word_of(id)] |= 1 << (id % 32));
    }

    /// Clears all flags, given the `ids` that were set.
    pub fn clear(&mut self, ids: &[u32]) {
        ids.iter().for_each(|&id| self.words[self.word_of(id)] = 0);
    }

    /// Calls `found` with the place of each id whose flag is set, in order.
    #[inline(always)]
    pub fn find(&self, ids: &[u32], found: impl FnMut(usize)) {
        find(ids, |id| self.words[self.word_of(id)] >> (id % 32), found);
    }
}

/// Calls `found` with the place of each id for which `test` gives an odd number, in order.
#[inline(always)]
pub fn find(ids: &[u32], test: impl Fn(u32) -> u32 + Copy, mut found: impl FnMut(usize)) {
    let (groups, rest) = ids.as_chunks::<GROUP>();
    for (at, group) in groups.iter().enumerate() {
        if group.iter().fold(0, |any, &id| any | test(id)) & 1 == 1 {
            bits(passed(group, test)).for_each(|place| found(at * GROUP + place));
        }
    }
    bits(passed(rest, test)).for_each(|place| found(groups.len() * GROUP + place));
}

/// A mask of the ids that pass. Inlined, it would make the test of a whole group keep every value.
#[inline(never)]
fn passed(ids: &[u32], test: impl Fn(u32) -> u32) -> u64 {
    ids.iter().rev().fold(0, |all, &id| 2 * all + u64::from(test(id) & 1))
}
