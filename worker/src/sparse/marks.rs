//! A byte for each id, to pick a few ids out of long lists.

use crate::simd::bits;

/// Ids are tested so many at a time, since most groups hold none that is marked.
const GROUP: usize = 16;

/// Ids that are equal modulo the table's size share a byte.
#[derive(Default)]
pub struct Marks {
    bytes: Vec<u8>,
    /// One less than the size in use, which is a power of two.
    mask: usize,
}

impl Marks {
    /// Tells at least so many ids apart from now on. All marks must be zero.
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
    // The union of some numbers' bits is no less than any of them.
    if ids.iter().fold(0, |all, id| all | mark(id)) >= least {
        bits(ids.iter().rev().fold(0, |all, id| 2 * all + u64::from(mark(id) >= least)))
            .for_each(found);
    }
}
