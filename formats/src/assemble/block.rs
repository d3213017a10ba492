//! Rows in the order in which one thread read them.

use bytemuck::{Pod, Zeroable};
use raisweep_common::Rating;
use raisweep_common::store::Pages;

use super::ids::Code;
use super::moment::Moment;

/// The most rows in a block. Sixteen bits can then number a block's ratings.
pub const BLOCK_ROWS: usize = 1 << 16;

/// A row without its user, whom its [`Run`] names.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(2))]
pub struct CodedRow {
    pub moment: Moment,
    pub item: Code,
    /// A place in [`Block::ratings`].
    pub rating: u16,
}

/// Consecutive rows of one user.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(2))]
pub struct Run {
    pub user: Code,
    pub rows: u16,
}

pub struct Block {
    /// Room for [`BLOCK_ROWS`] rows, of which only the first `length` take up memory.
    pub room: Pages<CodedRow>,
    pub length: usize,
    pub runs: Pages<Run>,
    pub ratings: Vec<Rating>,
}
