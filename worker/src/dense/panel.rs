//! Up to 64 lanes, written into the table.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};
use raisweep_common::{Level, Span};

use super::cell::{Cells, Line};
use super::route::Routes;
use super::{LANES, Lane, Packed};
use crate::shard::Shard;
use crate::simd::{prefetch, prefetch_one};
use crate::similarity::longest_exact;

/// Memory is asked for so many lanes before it is read.
const AHEAD: usize = 2;

/// The table is all zero again once this is [cleared](Self::clear).
#[repr(C, align(64))]
pub struct Panel<'p, C: Cells> {
    /// Each lane's cut: its length, its sum, its norm, and the deviation of level 0.
    pub lengths: [f64; LANES],
    pub sums: [f64; LANES],
    pub norms: [f64; LANES],
    pub origins: [i64; LANES],
    /// Against a longer cut than this, Eq. 3's integers may not be exact in `f64`.
    pub longest_exact_target: u32,
    pub shard: &'p Shard<'p>,
    pub lanes: &'p [Lane],
    /// The lanes, in stretches of one span.
    pub stretches: Vec<Stretch>,
    table: &'p mut [[C::Cell; LANES]],
    routes: &'p Routes,
}

/// Lanes that hold over the same settings.
pub struct Stretch {
    pub span: Span,
    pub lanes: Range<usize>,
    /// A bit for each of the lanes.
    pub mask: u64,
}

impl<'p, C: Cells> Panel<'p, C> {
    #[inline(always)]
    pub fn fill(
        table: &'p mut Vec<Line>,
        shard: &'p Shard,
        lanes: &'p [Lane],
        routes: &'p Routes,
    ) -> Self {
        let lines = routes.row_count() * size_of::<C::Cell>();
        table.resize(table.len().max(lines), Line::zeroed());
        let longest = lanes.iter().map(|lane| lane.length).max().unwrap_or(1);
        let mut panel = Self {
            lengths: [0.0; LANES],
            sums: [0.0; LANES],
            norms: [0.0; LANES],
            origins: [0; LANES],
            longest_exact_target: longest_exact(f64::MANTISSA_DIGITS, longest, shard.levels()),
            shard,
            lanes,
            stretches: stretches(lanes),
            table: cast_slice_mut(&mut table[..lines]),
            routes,
        };
        lanes.iter().for_each(|lane| prefetch_one(lane.cut(shard)));
        panel.write(C::cell);
        for (at, cut) in lanes.iter().map(|lane| lane.cut(shard)).enumerate() {
            (panel.lengths[at], panel.sums[at]) = (cut.length.into(), cut.sum as f64);
            panel.norms[at] = cut.norm;
            panel.origins[at] = shard.deviation(lanes[at].candidate, cut, 0);
        }
        panel
    }

    #[inline(always)]
    fn write(&mut self, cell: impl Fn(Level) -> C::Cell + Copy) {
        let packed = self.shard.packed.get_or_init(|| Packed::new(self.shard));
        let mut histories = [&[][..]; LANES + AHEAD];
        histories.iter_mut().zip(self.lanes).for_each(|(to, &lane)| *to = packed.of(lane));
        let (table, row_of) = (self.table.as_flattened_mut(), self.routes.row_of());
        for lane in 0..self.lanes.len() {
            prefetch(histories[lane + AHEAD]);
            let column = &mut table[C::column(lane)..];
            write_lane(column, histories[lane], row_of, packed.level_bits, cell);
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> &[[C::Cell; LANES]] {
        self.table
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        let ratings: usize = self.lanes.iter().map(|lane| lane.length as usize).sum();
        if 2 * ratings < self.table.len() {
            self.write(|_| C::Cell::zeroed());
        } else {
            self.table.fill(Zeroable::zeroed());
        }
    }
}

/// `column` starts at the lane's cell of the first row.
#[inline(always)]
fn write_lane<T>(
    column: &mut [T],
    entries: &[u32],
    row_of: &[u32],
    level_bits: u32,
    cell: impl Fn(Level) -> T,
) {
    let row = |entry: u32| row_of[(entry >> level_bits) as usize] as usize * LANES;
    let level = |entry: u32| entry & !(u32::MAX << level_bits);
    let (groups, rest) = entries.as_chunks::<4>();
    // Loading several row numbers before any store keeps the loads from waiting on stores.
    for &entries in groups {
        for (row, entry) in entries.map(row).into_iter().zip(entries) {
            column[row] = cell(level(entry));
        }
    }
    rest.iter().for_each(|&entry| column[row(entry)] = cell(level(entry)));
}

fn stretches(lanes: &[Lane]) -> Vec<Stretch> {
    let mut end = 0;
    let stretch = |same: &[Lane]| {
        let start = end;
        end += same.len();
        Stretch {
            span: same[0].span,
            lanes: start..end,
            mask: u64::MAX >> (LANES - same.len()) << start,
        }
    };
    lanes.chunk_by(|a, b| a.span == b.span).map(stretch).collect()
}
