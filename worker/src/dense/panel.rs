//! Up to 64 lanes, written into the table.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};
use raisweep_common::{Cut, Level, Span};

use super::cell::{Cells, Line};
use super::route::Routes;
use super::{LANES, Lane};
use crate::shard::Shard;

/// The table is all zero again once this is dropped.
pub struct Panel<'p, C: Cells> {
    table: &'p mut [[C::Cell; LANES]],
    routes: &'p Routes,
    pub shard: &'p Shard<'p>,
    pub lanes: &'p [Lane],
    /// The lanes, in stretches of one span.
    pub stretches: Vec<Stretch>,
    /// Each lane's cut: its length, its sum, and the deviation of level 0.
    pub lengths: [f64; LANES],
    pub sums: [f64; LANES],
    pub origins: [i64; LANES],
    pub longest: u32,
}

/// Lanes that hold over the same settings.
pub struct Stretch {
    pub span: Span,
    pub lanes: Range<usize>,
    /// A bit for each of the lanes.
    pub mask: u64,
}

impl<'p, C: Cells> Panel<'p, C> {
    pub fn fill(
        table: &'p mut Vec<Line>,
        shard: &'p Shard,
        lanes: &'p [Lane],
        routes: &'p Routes,
    ) -> Self {
        let lines = routes.row_count() * size_of::<C::Cell>();
        table.resize(table.len().max(lines), Line::zeroed());
        let mut panel = Self {
            table: cast_slice_mut(&mut table[..lines]),
            routes,
            shard,
            lanes,
            stretches: Vec::new(),
            lengths: [0.0; LANES],
            sums: [0.0; LANES],
            origins: [0; LANES],
            longest: 0,
        };
        for (at, lane) in lanes.iter().enumerate() {
            panel.describe(at, lane.cut(shard));
        }
        panel.write(C::cell);
        panel
    }

    fn describe(&mut self, lane: usize, cut: &Cut) {
        self.lengths[lane] = cut.length.into();
        self.sums[lane] = cut.sum as f64;
        self.origins[lane] = cut.deviation(0);
        self.longest = self.longest.max(cut.length);
        match self.stretches.last_mut() {
            Some(stretch) if stretch.span == cut.span => {
                stretch.lanes.end += 1;
                stretch.mask |= 1 << lane;
            }
            _ => self.stretches.push(Stretch {
                span: cut.span,
                lanes: lane..lane + 1,
                mask: 1 << lane,
            }),
        }
    }

    fn write(&mut self, cell: impl Fn(Level) -> C::Cell) {
        let Self { table, routes, shard, .. } = self;
        for (at, lane) in self.lanes.iter().enumerate() {
            let (column, length) = (C::column(at) % LANES, lane.cut(shard).length as usize);
            let ratings = shard.candidates.ratings[lane.candidate() as usize];
            let (items, last_items) = ratings.items[..length].as_chunks::<8>();
            let (levels, last_levels) = ratings.levels[..length].as_chunks::<8>();
            // Loading eight row numbers before any store keeps the loads from waiting on stores.
            for (items, levels) in items.iter().zip(levels) {
                let rows = items.map(|item| routes.row(item));
                for (row, &level) in rows.into_iter().zip(levels) {
                    table[row as usize][column] = cell(level);
                }
            }
            for (&item, &level) in last_items.iter().zip(last_levels) {
                table[routes.row(item) as usize][column] = cell(level);
            }
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> &[[C::Cell; LANES]] {
        self.table
    }
}

impl<C: Cells> Drop for Panel<'_, C> {
    fn drop(&mut self) {
        let ratings: f64 = self.lengths.iter().sum();
        if 2.0 * ratings < self.table.len() as f64 {
            self.write(|_| C::Cell::zeroed());
        } else {
            self.table.fill(Zeroable::zeroed());
        }
    }
}
