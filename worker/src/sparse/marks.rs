//! A byte for each id, to pick a few ids out of long lists.

use crate::simd::bits;

/// The number of ids that are tested together. Most groups have no marked id, and are skipped
/// whole.
const GROUP: usize = 16;

/// A table of marks. Ids that are equal modulo the table's size share a mark.
#[derive(Default)]
pub struct Marks {
    bytes: Vec<u8>,
    /// One less than the size in use, which is a power of two.
    mask: usize,
}

impl Marks {
    /// Resizes the table so that each id below `ids` has its own mark. All marks must be zero.
    pub fn resize(&mut self, ids: usize) {
        self.mask = ids.next_power_of_two() - 1;
        self.bytes.resize(self.bytes.len().max(self.mask + 1), 0);
    }

    #[inline]
    pub fn of(&mut self, id: u32) -> &mut u8 {
        &mut self.bytes[id as usize & self.mask]
    }

    /// Calls `found` with the place of each id whose mark is at least `least`.
    #[inline(always)]
    pub fn select(&self, ids: &[u32], least: u8, mut found: impl FnMut(usize)) {
        let bytes = &self.bytes[..self.mask + 1];
        let Some(mask) = bytes.len().checked_sub(1) else { return };
        let mark = |&id: &u32| bytes[id as usize & mask];
        let (groups, rest) = ids.as_chunks::<GROUP>();
        for (at, group) in groups.iter().enumerate() {
            search(group, mark, least, |place| found(at * GROUP + place));
        }
        search(rest, mark, least, |place| found(groups.len() * GROUP + place));
    }
}

#[inline(always)]
fn search(ids: &[u32], mark: impl Fn(&u32) -> u8, least: u8, found: impl FnMut(usize)) {
    // The bitwise OR of the marks is at least their maximum, so a low OR rules out the whole group.
    if ids.iter().fold(0, |all, id| all | mark(id)) >= least {
        bits(ids.iter().rev().fold(0, |all, id| 2 * all + u64::from(mark(id) >= least)))
            .for_each(found);
    }
}
