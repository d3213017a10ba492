//! 512 counters side by side, with a bit of each in every *plane*.
//!
//! The loops over words are plain, and the compiler makes them the back end's vector instructions.

use bytemuck::{Pod, Zeroable};

pub const WORDS: usize = 16;
pub const LANES_PER_WORD: usize = u32::BITS as usize;
pub const LANES_PER_PANEL: usize = WORDS * LANES_PER_WORD;

/// The number of rows that are added at once.
pub const ROWS_AT_ONCE: usize = 8;

/// A bit for each lane of a panel.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u32; WORDS]);

impl Row {
    #[inline(always)]
    pub fn set(&mut self, lane: usize) {
        self.0[lane / LANES_PER_WORD % WORDS] |= 1 << (lane % LANES_PER_WORD);
    }

    #[inline(always)]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane / LANES_PER_WORD % WORDS] >> (lane % LANES_PER_WORD) & 1 == 1
    }

    /// The bits, 64 at a time.
    #[inline(always)]
    pub fn halves(self) -> [u64; WORDS / 2] {
        std::array::from_fn(|at| u64::from(self.0[2 * at]) | u64::from(self.0[2 * at + 1]) << 32)
    }

    /// Adds two rows to the plane `self`, and returns the carries.
    #[inline(always)]
    fn add(&mut self, a: Self, b: Self) -> Self {
        let mut carries = Self::default();
        for at in 0..WORDS {
            let odd = a.0[at] ^ b.0[at];
            carries.0[at] = (a.0[at] & b.0[at]) | (odd & self.0[at]);
            self.0[at] ^= odd;
        }
        carries
    }
}

/// For each lane of a panel, the number of added rows that have the lane's bit.
#[derive(Default)]
pub struct BitCounts {
    planes: [Row; u32::BITS as usize],
    /// The number of planes in use.
    height: usize,
}

impl BitCounts {
    /// Sets every count to 0. No count may then come to exceed `most`.
    #[inline(always)]
    pub fn reset(&mut self, most: u32) {
        self.height = (u32::BITS - most.leading_zeros()).max(3) as usize;
        self.planes[..3].fill(Row::default());
        self.planes[3..self.height].iter_mut().for_each(|plane| *plane = Row::default());
    }

    /// Adds the rows at `places`, by carry-save adders.
    #[inline(always)]
    pub fn add(&mut self, rows: &[Row], places: &[[u32; ROWS_AT_ONCE]]) {
        let (low, high) = self.planes[..self.height].split_at_mut(3);
        let (mut ones, mut twos, mut fours) = (low[0], low[1], low[2]);
        for places in places {
            let row = |at: usize| rows[places[at] as usize];
            let (a, b) = (ones.add(row(0), row(1)), ones.add(row(2), row(3)));
            let first = twos.add(a, b);
            let (a, b) = (ones.add(row(4), row(5)), ones.add(row(6), row(7)));
            let mut carries = fours.add(first, twos.add(a, b));
            for plane in &mut *high {
                carries = plane.add(carries, Row::default());
            }
        }
        low.copy_from_slice(&[ones, twos, fours]);
    }

    /// The lanes whose count is at least their word's entry in `least`.
    #[inline(always)]
    pub fn reaching(&self, mut least: [u32; WORDS]) -> Row {
        let mut reaches = Row([u32::MAX; WORDS]);
        for plane in &self.planes[..self.height] {
            for at in 0..WORDS {
                let (so_far, is_optional) = (reaches.0[at], (least[at] & 1).wrapping_sub(1));
                reaches.0[at] = (so_far & plane.0[at]) | (is_optional & (so_far | plane.0[at]));
                least[at] >>= 1;
            }
        }
        for at in 0..WORDS {
            reaches.0[at] &= if least[at] == 0 { u32::MAX } else { 0 };
        }
        reaches
    }

    /// One lane's count.
    #[inline(always)]
    pub fn count(&self, lane: usize) -> u32 {
        self.planes[..self.height]
            .iter()
            .rev()
            .fold(0, |count, plane| 2 * count + u32::from(plane.has(lane)))
    }
}
