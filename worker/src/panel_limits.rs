//! The sizes that the dense regime's panels can hold.

use raisweep_common::Level;

/// The cuts in a panel.
pub const LANES: usize = 64;
/// The most levels for a panel of bytes.
pub const BYTE_LEVELS: Level = 15;
/// The most levels for a panel of words, and so for this regime.
pub const WORD_LEVELS: Level = i16::MAX as Level;
