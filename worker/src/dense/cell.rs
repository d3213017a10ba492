//! What differs between a panel of bytes and a panel of words.

use bytemuck::{Pod, Zeroable};
use raisweep_common::Level;

use crate::panel_limits::LANES;
use crate::simd::Simd;
use crate::similarity::Sums;

/// A cache line of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([u8; 64]);

/// Two numbers that say how to go through the next few rows of a route.
pub type Step = [u16; 2];

/// A part of a route.
pub struct Leg<'a> {
    pub rows: &'a [u32],
    pub steps: &'a [Step],
}

/// A width of cells, with its kernel.
pub trait Cells {
    /// Holds a level, or 0.
    type Cell: Pod + Into<Level>;
    /// Holds any of the six sums exactly, for the longest history that a store may have.
    type Sum: Copy + Default + Into<f64>;

    fn cell(level: Level) -> Self::Cell;

    /// Where in a row a lane's cell is. Widening shuffles lanes, and this undoes it beforehand.
    fn column(lane: usize) -> usize;

    /// A row's cells as words, by lane.
    fn in_lane_order<S: Simd>(simd: S, row: &[Self::Cell; LANES]) -> [S::Vector; 2];

    /// Adds these (row, level) pairs to a route, in any order.
    fn route(&self, ratings: &[(u32, Level)], rows: &mut Vec<u32>, steps: &mut Vec<Step>);

    /// Adds a part of a route to each lane's sums.
    fn stream<S: Simd>(
        &self,
        simd: S,
        table: &[[Self::Cell; LANES]],
        leg: Leg,
        sums: &mut Sums<[Self::Sum; LANES]>,
    );
}
