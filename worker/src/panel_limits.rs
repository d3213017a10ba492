//! The limits of a *panel*, the table in which the dense regime lays candidates side by side.

use raisweep_common::Level;
use raisweep_common::store::Summary;

/// The number of lanes in a panel. Each lane holds one cut of one candidate.
pub const LANES: usize = 64;
/// The most rating levels that a panel of bytes can hold.
pub const BYTE_LEVELS: Level = 15;
/// The most rating levels that a panel of 16-bit words can hold. Users whose ratings need more go to
/// the sparse regime.
pub const WORD_LEVELS: Level = i16::MAX as Level;

/// Whether so many levels fit a panel's cells, and an item and a level fit 32 bits together.
pub fn levels_fit(summary: &Summary, levels: Level) -> bool {
    levels <= WORD_LEVELS && item_bits(summary) + levels.ilog2() < u32::BITS
}

/// The bits that an item takes in a packed rating.
pub fn item_bits(summary: &Summary) -> u32 {
    summary.items.next_power_of_two().ilog2()
}
