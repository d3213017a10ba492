//! The kernel for scales of up to 15 levels.
//!
//! A target's ratings are sorted by level. Within a run of one level `x`, only three sums depend on
//! the row (`n`, `Sy` and a stand-in for `Syy`), and they fit bytes. After the run they are
//! multiplied by `x` into words, which spill into the final sums before they can overflow.

use bytemuck::{Zeroable, cast};
use raisweep_common::Level;

use super::cell::{Cells, Leg, Step};
use super::row_offsets::EMPTY;
use crate::panel_limits::{BYTE_LEVELS, LANES};
use crate::simd::{Parabola, Simd};
use crate::similarity::Sums;

/// Runs are padded with the empty row to a multiple of this length, so that the loop over a run can
/// be unrolled.
const PAD: usize = 4;

pub struct Bytes {
    /// Four bytes of 1, hidden from the compiler, which would turn one `min` with them into two
    /// other instructions.
    ones: u32,
    parabola: Parabola,
    /// The most rows whose sums fit bytes.
    longest_run: usize,
    /// The most rows whose sums fit words.
    longest_stretch: usize,
}

impl Bytes {
    pub fn new(levels: Level) -> Self {
        let parabola = Parabola::new(levels as u8 | 1);
        let largest = parabola.heights.into_iter().fold(levels as u8, u8::max);
        Self {
            ones: std::hint::black_box(0x0101_0101),
            parabola,
            longest_run: usize::from(u8::MAX / largest) / PAD * PAD,
            longest_stretch: (Level::from(u16::MAX) / (levels * levels)) as usize,
        }
    }

    /// Adds the 16-bit sums to the final sums. `words.yy` holds the sum of the parabola's heights,
    /// from which `Syy = width * Sy - 2 * heights`.
    #[inline(always)]
    fn spill<S: Simd>(&self, words: &Sums<Wide<S>>, sums: &mut Sums<[i32; LANES]>) {
        let (width, words) = (i32::from(self.parabola.width), words.map(Wide::split));
        for lane in 0..LANES {
            let new = words.map(|words| i32::from(words[lane]));
            sums.n[lane] += new.n;
            sums.x[lane] += new.x;
            sums.y[lane] += new.y;
            sums.xx[lane] += new.xx;
            sums.yy[lane] += width * new.y - 2 * new.yy;
            sums.xy[lane] += new.xy;
        }
    }
}

impl Cells for Bytes {
    type Cell = u8;
    type Sum = i32;

    #[inline(always)]
    fn cell(level: Level) -> u8 {
        level as u8
    }

    #[inline(always)]
    fn column(lane: usize) -> usize {
        lane % 32 * 2 + lane / 32
    }

    #[inline(always)]
    fn in_lane_order<S: Simd>(simd: S, row: &[u8; LANES]) -> [S::Vector; 2] {
        cast(Wide::new(simd, cast(*row)).split())
    }

    /// A step is a run's length and level.
    fn route(&self, added: &[u32], levels: &[Level], rows: &mut Vec<u32>, steps: &mut Vec<Step>) {
        let mut cursors = [0; BYTE_LEVELS as usize + 1];
        levels.iter().for_each(|&level| cursors[level as usize] += 1);
        let mut end = rows.len();
        for (cursor, level) in cursors.iter_mut().zip(0..).filter(|(count, _)| **count > 0) {
            let count = std::mem::replace(cursor, end).next_multiple_of(PAD);
            end += count;
            let lengths =
                (0..count).step_by(self.longest_run).map(|at| self.longest_run.min(count - at));
            steps.extend(lengths.map(|length| [length as u16, level]));
        }
        rows.resize(end, EMPTY);
        for (&row, &level) in added.iter().zip(levels) {
            rows[cursors[level as usize]] = row;
            cursors[level as usize] += 1;
        }
    }

    #[inline(always)]
    fn stream<S: Simd>(
        &self,
        simd: S,
        table: &[[u8; LANES]],
        Leg { mut rows, mut steps }: Leg,
        sums: &mut Sums<[i32; LANES]>,
    ) {
        let (zero, ones) = (S::Vector::zeroed(), simd.splat(self.ones));
        let parabola = self.parabola;
        while !steps.is_empty() {
            let mut words = Sums::all(Wide::<S> { both: zero, high: zero });
            let mut room = self.longest_stretch;
            while let [[length, level], rest @ ..] = steps
                && let Some(left) = room.checked_sub((*length).into())
            {
                let run;
                (run, rows) = rows.split_at((*length).into());
                (steps, room) = (rest, left);

                let (mut n, mut y, mut heights) = (zero, zero, zero);
                for rows in run.as_chunks::<PAD>().0 {
                    for &row in rows {
                        let levels = cast(table[row as usize]);
                        n = simd.add_bytes(n, simd.min_bytes(levels, ones));
                        y = simd.add_bytes(y, levels);
                        heights = simd.add_bytes(heights, simd.heights(&parabola, levels));
                    }
                }

                let x = simd.splat(u32::from(*level) * 0x0001_0001);
                let (n, y) = (Wide::new(simd, n), Wide::new(simd, y));
                let nx = n.times(simd, x);
                words.n.add(simd, n);
                words.x.add(simd, nx);
                words.xx.add(simd, nx.times(simd, x));
                words.y.add(simd, y);
                words.xy.add(simd, y.times(simd, x));
                words.yy.add(simd, Wide::new(simd, heights));
            }
            self.spill(&words, sums);
        }
    }
}

/// 64 words, without the cost of unpacking bytes: `both` holds `even + 256 * odd`, wrapping, and
/// `high` holds the odd ones alone.
#[derive(Clone, Copy)]
struct Wide<S: Simd> {
    both: S::Vector,
    high: S::Vector,
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn new(simd: S, bytes: S::Vector) -> Self {
        Self { both: bytes, high: simd.high_bytes(bytes) }
    }

    #[inline(always)]
    fn times(self, simd: S, words: S::Vector) -> Self {
        Self { both: simd.mul_words(self.both, words), high: simd.mul_words(self.high, words) }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, other: Self) {
        self.both = simd.add_words(self.both, other.both);
        self.high = simd.add_words(self.high, other.high);
    }

    /// Returns the sums of the even bytes, followed by those of the odd bytes.
    #[inline(always)]
    fn split(&self) -> [u16; LANES] {
        let (mut even, odd): ([u16; 32], [u16; 32]) = (cast(self.both), cast(self.high));
        for at in 0..32 {
            even[at] = even[at].wrapping_sub(odd[at] << 8);
        }
        cast([even, odd])
    }
}
