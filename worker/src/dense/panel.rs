//! A panel: up to 64 cuts side by side, with a column (a *lane*) for each cut and a row for each
//! item.

use bytemuck::{Zeroable, cast_slice_mut};
use raisweep_common::{Level, Span};

use super::cell::{Cells, Line};
use super::route::Routes;
use crate::panel_limits::LANES;
use crate::shard::{Lane, Shard};
use crate::simd::{loading_ahead, prefetch, prefetch_at};
use crate::similarity::longest_exact;

/// How many lanes ahead their histories are prefetched.
const AHEAD: usize = 2;
/// The number of ratings whose offsets are loaded before any is stored, so that the loads don't
/// wait for the stores.
const GROUP: usize = 4;

/// A filled panel. It must be [cleared](Self::clear) after use, to leave the borrowed table all
/// zero.
#[repr(C, align(64))]
pub struct Panel<'p, C: Cells> {
    /// The length of each lane's cut.
    lengths: [f64; LANES],
    /// The sum of each lane's levels, on the panel's scale.
    sums: [f64; LANES],
    /// The norm of each lane's cut.
    pub norms: [f64; LANES],
    /// The deviation that the data's level 0 would have in each lane.
    pub origins: [i64; LANES],
    /// The length of the longest target cut for which Eq. 3's integers are sure to be exact in
    /// `f64`.
    pub longest_exact_target: u32,
    pub shard: &'p Shard<'p>,
    pub lanes: &'p [Lane],
    /// The smallest span that holds every lane's settings.
    pub span: Span,
    /// The lanes, grouped into runs that have the same span.
    pub stretches: Vec<Stretch>,
    table: &'p mut [[C::Cell; LANES]],
    routes: &'p Routes,
}

/// Adjacent lanes that apply in the same settings.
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
        // A power of two of rows, plus one, lets `write_lane` take a slice from any lane's first
        // cell whose length is a power of two.
        let lines = (routes.row_count().next_power_of_two() + 1) * size_of::<C::Cell>();
        table.resize(table.len().max(lines), Line::zeroed());
        let longest = lanes.iter().map(|lane| lane.length).max().unwrap_or(1);
        let scale = &shard.panel_scale;
        let mut panel = Self {
            lengths: [0.0; LANES],
            sums: [0.0; LANES],
            norms: [0.0; LANES],
            origins: [0; LANES],
            longest_exact_target: longest_exact(f64::MANTISSA_DIGITS, longest, scale.levels),
            shard,
            lanes,
            span: lanes.iter().fold(lanes[0].span, |all, lane| all.hull(lane.span)),
            stretches: stretches(lanes),
            table: cast_slice_mut(&mut table[..lines]),
            routes,
        };
        lanes.iter().for_each(|lane| prefetch_at(shard.candidates.cuts(), lane.place as usize));
        panel.write(C::cell);
        for (at, cut) in lanes.iter().map(|lane| lane.cut(&shard.candidates)).enumerate() {
            (panel.lengths[at], panel.sums[at]) = (cut.length.into(), scale.sum(cut));
            panel.norms[at] = cut.norm;
            panel.origins[at] = shard.deviation(lanes[at].candidate, cut, 0);
        }
        panel
    }

    #[inline(always)]
    fn write(&mut self, cell: impl Fn(Level) -> C::Cell + Copy) {
        let Some(packed) = self.shard.packed() else { return self.write_unpacked(cell) };
        let mut histories = [&[][..]; LANES + AHEAD];
        histories.iter_mut().zip(self.lanes).for_each(|(to, &lane)| *to = packed.of(lane));
        // Prefetching all histories at once lets the CPU overlap their page lookups.
        histories.iter().for_each(|history| prefetch_at(history, 0));
        let cells = (self.table.len() - 1) * LANES;
        for lane in 0..self.lanes.len() {
            prefetch(histories[lane + AHEAD]);
            let column = &mut self.table.as_flattened_mut()[C::column(lane)..][..cells];
            write_lane(column, histories[lane], self.routes.offsets().by_slot(), cell);
        }
    }

    #[inline(always)]
    fn write_unpacked(&mut self, cell: impl Fn(Level) -> C::Cell) {
        let (offsets, ratings) = (self.routes.offsets(), &self.shard.candidates.ratings);
        let scale = &*self.shard.panel_scale;
        let ratings_of = |lane: &Lane| ratings[lane.candidate as usize];
        self.lanes.iter().for_each(|lane| prefetch_at(ratings, lane.candidate as usize));
        let load = |lane: &Lane| {
            prefetch(&ratings_of(lane).items[..lane.length as usize]);
            prefetch(&ratings_of(lane).levels[..lane.length as usize]);
        };
        for (at, lane) in loading_ahead(self.lanes, AHEAD, load).enumerate() {
            let column = &mut self.table.as_flattened_mut()[C::column(at)..];
            for (item, level) in ratings_of(lane).iter().take(lane.length as usize) {
                column[offsets.of_item(item) as usize] = cell(scale.narrow(level));
            }
        }
    }

    /// The length of a lane's cut, and the sum of its levels.
    #[inline(always)]
    pub fn size(&self, lane: usize) -> (f64, f64) {
        (self.lengths[lane], self.sums[lane])
    }

    /// Returns a mask of the lanes that apply in some setting of `span`.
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

/// Writes one lane's ratings. `column` starts at the lane's cell of the first row. The lengths of
/// `column` and `offsets` are powers of two, so a mask can replace each bounds check, which matters
/// because this loop takes a quarter of a dense sweep's time.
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
