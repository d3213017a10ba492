//! The limits of a *panel*, the table in which the dense regime lays candidates side by side.

use raisweep_common::Level;

/// The number of lanes in a panel. Each lane holds one cut of one candidate.
pub const LANES: usize = 64;
/// The most rating levels that a panel of bytes can hold.
pub const BYTE_LEVELS: Level = 15;
/// The most rating levels that a panel of 16-bit words can hold. Users whose ratings need more go to
/// the sparse regime.
pub const WORD_LEVELS: Level = i16::MAX as Level;
