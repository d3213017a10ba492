//! 512 counters side by side, with one bit of each in every *plane*.

use bytemuck::{Pod, Zeroable, cast};

use crate::simd::Simd;

pub const WORDS: usize = 16;
pub const LANES_PER_WORD: usize = u32::BITS as usize;
pub const LANES_PER_PANEL: usize = WORDS * LANES_PER_WORD;

/// The number of rows that are added at once.
pub const ROWS_AT_ONCE: usize = 8;

/// The number of planes that are always valid, so that reading most counts needs no loop.
const USUAL_PLANES: usize = 8;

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
    pub fn long_words(self) -> [u64; WORDS / 2] {
        cast(self.0)
    }
}

/// Adds the bits of `a` and `b` to `plane`, and returns the carries.
#[inline(always)]
fn add_to<S: Simd>(simd: S, plane: &mut S::Vector, a: S::Vector, b: S::Vector) -> S::Vector {
    let odd = simd.xor(a, b);
    let carries = simd.or(simd.and(a, b), simd.and(odd, *plane));
    *plane = simd.xor(*plane, odd);
    carries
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
        // There is room for one more than `most`, which a caller may compare the counts with.
        self.height = (u32::BITS - (most + 1).leading_zeros()).max(3) as usize;
        self.planes[..USUAL_PLANES].fill(Row::default());
        if self.height > USUAL_PLANES {
            self.planes[USUAL_PLANES..self.height].fill(Row::default());
        }
    }

    /// Adds the rows at `places`, by carry-save adders.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, rows: &[Row], places: &[[u32; ROWS_AT_ONCE]]) {
        let (low, high) = self.planes[..self.height].split_at_mut(3);
        let (mut ones, mut twos, mut fours) = (cast(low[0]), cast(low[1]), cast(low[2]));
        macro_rules! add_eight {
            ($places:expr) => {{
                let row = |at: usize| cast(rows[$places[at] as usize]);
                let a = add_to(simd, &mut ones, row(0), row(1));
                let b = add_to(simd, &mut ones, row(2), row(3));
                let first = add_to(simd, &mut twos, a, b);
                let a = add_to(simd, &mut ones, row(4), row(5));
                let b = add_to(simd, &mut ones, row(6), row(7));
                let second = add_to(simd, &mut twos, a, b);
                add_to(simd, &mut fours, first, second)
            }};
        }
        for pair in places.chunks(2) {
            let mut carries = add_eight!(pair[0]);
            let mut more =
                if let Some(second) = pair.get(1) { add_eight!(second) } else { simd.splat(0) };
            let Some((eights, higher)) = high.split_first_mut() else { continue };
            let mut plane = cast(*eights);
            carries = add_to(simd, &mut plane, carries, more);
            *eights = cast(plane);
            for plane in higher {
                more = cast(*plane);
                *plane = cast(simd.xor(more, carries));
                carries = simd.and(more, carries);
            }
        }
        (low[0], low[1], low[2]) = (cast(ones), cast(twos), cast(fours));
    }

    /// The lanes whose count is at least their word's entry in `least`. No entry may exceed the
    /// largest possible count by more than 1.
    #[inline(always)]
    pub fn reaching<S: Simd>(&self, simd: S, least: [u32; WORDS]) -> Row {
        let (mut least, mut reaches) = (cast(least), simd.splat(u32::MAX));
        for &plane in &self.planes[..self.height] {
            let is_optional =
                simd.add_doubles(simd.and(least, simd.splat(1)), simd.splat(u32::MAX));
            let (both, either) = (simd.and(reaches, cast(plane)), simd.or(reaches, cast(plane)));
            (reaches, least) =
                (simd.or(both, simd.and(is_optional, either)), simd.halve_doubles(least));
        }
        cast(reaches)
    }

    /// One lane's count.
    #[inline(always)]
    pub fn count(&self, lane: usize) -> u32 {
        let bit = |plane: usize| u32::from(self.planes[plane].has(lane)) << plane;
        (0..USUAL_PLANES).map(bit).sum::<u32>() + (USUAL_PLANES..self.height).map(bit).sum::<u32>()
    }
}
