//! Up to 64 lanes, written into the table.

use bytemuck::{Zeroable, cast_slice_mut};
use raisweep_common::{Level, Span};

use super::cell::{Cells, Line};
use super::route::Routes;
use crate::panel_limits::LANES;
use crate::shard::{Lane, Shard};
use crate::simd::{prefetch, prefetch_at};
use crate::similarity::longest_exact;

/// Memory is asked for so many lanes before it is read.
const AHEAD: usize = 2;
/// So many ratings' places are loaded before any is stored to, or the loads would wait on stores.
const GROUP: usize = 4;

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
    /// From the first to the last setting of any lane.
    pub span: Span,
    /// The lanes, in stretches of one span.
    pub stretches: Vec<Stretch>,
    table: &'p mut [[C::Cell; LANES]],
    routes: &'p Routes,
}

/// Lanes that hold over the same settings.
pub struct Stretch {
    pub span: Span,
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
        // So that each lane's column spans a power of two.
        let lines = (routes.row_count().next_power_of_two() + 1) * size_of::<C::Cell>();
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
            span: lanes.iter().fold(lanes[0].span, |all, lane| all.hull(lane.span)),
            stretches: stretches(lanes),
            table: cast_slice_mut(&mut table[..lines]),
            routes,
        };
        lanes.iter().for_each(|lane| prefetch_at(&shard.candidates.cuts, lane.place as usize));
        panel.write(C::cell);
        for (at, cut) in lanes.iter().map(|lane| lane.cut(&shard.candidates)).enumerate() {
            (panel.lengths[at], panel.sums[at]) = (cut.length.into(), cut.sum as f64);
            panel.norms[at] = cut.norm;
            panel.origins[at] = shard.deviation(lanes[at].candidate, cut, 0);
        }
        panel
    }

    #[inline(always)]
    fn write(&mut self, cell: impl Fn(Level) -> C::Cell + Copy) {
        let packed = self.shard.packed();
        let mut histories = [&[][..]; LANES + AHEAD];
        histories.iter_mut().zip(self.lanes).for_each(|(to, &lane)| *to = packed.of(lane));
        // Together, so that the CPU looks up their pages together.
        histories.iter().for_each(|history| prefetch_at(history, 0));
        let cells = (self.table.len() - 1) * LANES;
        for lane in 0..self.lanes.len() {
            prefetch(histories[lane + AHEAD]);
            let column = &mut self.table.as_flattened_mut()[C::column(lane)..][..cells];
            write_lane(column, histories[lane], self.routes.offsets(), cell);
        }
    }

    /// The lanes that hold in some setting of a span.
    #[inline(always)]
    pub fn lanes_over(&self, span: Span) -> u64 {
        let holds = |stretch: &&Stretch| stretch.span.overlap(span).is_some();
        self.stretches.iter().filter(holds).fold(0, |mask, stretch| mask | stretch.mask)
    }

    #[inline(always)]
    pub fn rows(&self) -> &[[C::Cell; LANES]] {
        self.table
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        let ratings: usize = self.lanes.iter().map(|lane| lane.length as usize).sum();
        if 2 * ratings < self.routes.row_count() {
            self.write(|_| C::Cell::zeroed());
        } else {
            self.table[..self.routes.row_count()].fill(Zeroable::zeroed());
        }
    }
}

/// `column` starts at the lane's cell of the first row. Its length and that of `offsets` are powers of
/// two, so a mask stands in for each bounds check: this loop is a quarter of a dense sweep.
#[inline(always)]
fn write_lane<T>(column: &mut [T], entries: &[u32], offsets: &[u32], cell: impl Fn(Level) -> T) {
    assert!(!column.is_empty() && !offsets.is_empty());
    let (item_mask, cell_mask, item_bits) =
        (offsets.len() - 1, column.len() - 1, offsets.len().ilog2());
    let place = |entry: u32| offsets[entry as usize & item_mask] as usize;
    let (groups, rest) = entries.as_chunks::<GROUP>();

    for &entries in groups {
        let mut places = [0; GROUP];
        for at in 0..GROUP {
            places[at] = place(entries[at]);
        }
        for at in 0..GROUP {
            column[places[at] & cell_mask] = cell(entries[at] >> item_bits);
        }
    }
    for &entry in rest {
        column[place(entry) & cell_mask] = cell(entry >> item_bits);
    }
}

fn stretches(lanes: &[Lane]) -> Vec<Stretch> {
    let mut end = 0;
    let stretch = |same: &[Lane]| {
        let start = end;
        end += same.len();
        Stretch { span: same[0].span, mask: u64::MAX >> (LANES - same.len()) << start }
    };
    lanes.chunk_by(|a, b| a.span == b.span).map(stretch).collect()
}
