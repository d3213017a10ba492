//! The kernel for finer scales, of up to 32,767 levels: dot products over two rows at a time.

use bytemuck::{Zeroable, cast};
use raisweep_common::Level;

use super::cell::{Cells, Leg, Step};
use super::row_offsets::EMPTY;
use crate::panel_limits::LANES;
use crate::simd::Simd;
use crate::similarity::Sums;

pub struct Words {
    /// The most pairs of rows whose sums fit 32 bits.
    longest_stretch: usize,
}

impl Words {
    pub fn new(levels: Level) -> Self {
        Self { longest_stretch: (i32::MAX as Level / (2 * levels * levels)) as usize }
    }
}

impl Cells for Words {
    type Cell = u16;
    type Sum = f64;

    #[inline(always)]
    fn cell(level: Level) -> u16 {
        level as u16
    }

    #[inline(always)]
    fn column(lane: usize) -> usize {
        lane / 32 * 32 + lane % 16 / 4 * 8 + lane % 32 / 16 * 4 + lane % 4
    }

    #[inline(always)]
    fn in_lane_order<S: Simd>(_: S, row: &[u16; LANES]) -> [S::Vector; 2] {
        cast::<[u16; LANES], _>(std::array::from_fn(|lane| row[Self::column(lane)]))
    }

    /// A step is the levels of two rows. An odd row out pairs with the row that is always empty.
    fn route(&self, added: &[u32], levels: &[Level], rows: &mut Vec<u32>, steps: &mut Vec<Step>) {
        for (pair, levels) in added.chunks(2).zip(levels.chunks(2)) {
            rows.extend([pair[0], pair.get(1).copied().unwrap_or(EMPTY)]);
            steps.push([levels[0] as u16, levels.get(1).map_or(0, |&level| level as u16)]);
        }
    }

    #[inline(always)]
    fn stream<S: Simd>(
        &self,
        simd: S,
        table: &[[u16; LANES]],
        Leg { rows, steps }: Leg,
        sums: &mut Sums<[f64; LANES]>,
    ) {
        let ones = simd.splat(0x0001_0001);
        let stretches = rows.as_chunks::<2>().0.chunks(self.longest_stretch);
        for (rows, steps) in stretches.zip(steps.chunks(self.longest_stretch)) {
            // A quarter of the lanes at a time, whose sums stay in registers.
            for quarter in 0..4 {
                let mut part = Sums::all(S::Vector::zeroed());
                for (pair, levels) in rows.iter().zip(steps) {
                    let first: [S::Vector; 2] = cast(table[pair[0] as usize]);
                    let second: [S::Vector; 2] = cast(table[pair[1] as usize]);
                    let y = simd.zip_words(first[quarter / 2], second[quarter / 2])[quarter % 2];
                    let n = simd.min_words(y, ones);
                    let x = simd.mul_words(n, simd.splat(cast(*levels)));
                    part.n = simd.dot_words(part.n, n, ones);
                    part.x = simd.dot_words(part.x, x, ones);
                    part.y = simd.dot_words(part.y, y, ones);
                    part.xx = simd.dot_words(part.xx, x, x);
                    part.yy = simd.dot_words(part.yy, y, y);
                    part.xy = simd.dot_words(part.xy, x, y);
                }
                let part = part.map(|&sum| cast::<_, [i32; 16]>(sum));
                for at in 0..16 {
                    let (lane, new) = (quarter * 16 + at, part.map(|sums| f64::from(sums[at])));
                    sums.n[lane] += new.n;
                    sums.x[lane] += new.x;
                    sums.y[lane] += new.y;
                    sums.xx[lane] += new.xx;
                    sums.yy[lane] += new.yy;
                    sums.xy[lane] += new.xy;
                }
            }
        }
    }
}
