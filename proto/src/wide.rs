//! Integers of 128 bits, which Protocol Buffers lack.

use crate::wire;

pub(crate) fn wide(value: i128) -> Option<wire::Wide> {
    Some(wire::Wide { high: (value >> 64) as i64, low: value as u64 })
}

pub(crate) fn narrow(value: Option<wire::Wide>) -> i128 {
    value.map_or(0, |wide| i128::from(wide.high) << 64 | i128::from(wide.low))
}
