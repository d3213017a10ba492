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

/// Instructions for the next few rows of a route. Each kernel's [`Cells::route`] says what the two
/// numbers mean.
pub type Step = [u16; 2];

/// A part of a target's route: the panel rows to read, and the steps that give the target's levels.
pub struct Leg<'a> {
    pub rows: &'a [u32],
    pub steps: &'a [Step],
}

/// A width for a panel's cells, with the kernel that sums cells of that width.
pub trait Cells {
    /// Holds a rating's level, or 0 for an item that is not rated.
    type Cell: Pod + Into<Level>;
    /// Holds any of the six sums exactly, for the longest history that a store may have.
    type Sum: Copy + Default + Into<f64>;

    fn cell(level: Level) -> Self::Cell;

    /// Returns the position of a lane's cell in a row. The kernel's widening instructions shuffle
    /// the cells, and this order makes them come out in lane order.
    fn column(lane: usize) -> usize;

    /// Returns a row's cells as 16-bit words, in lane order.
    fn in_lane_order<S: Simd>(simd: S, row: &[Self::Cell; LANES]) -> [S::Vector; 2];

    /// Appends some rows with the target's `levels` to its route. The kernel may reorder them.
    fn route(&self, added: &[u32], levels: &[Level], rows: &mut Vec<u32>, steps: &mut Vec<Step>);

    /// Adds a part of a route to each lane's sums.
    fn stream<S: Simd>(
        &self,
        simd: S,
        table: &[[Self::Cell; LANES]],
        leg: Leg,
        sums: &mut Sums<[Self::Sum; LANES]>,
    );
}
