//! A [`Tally`] split into three 64-bit sums, since vector instructions have no 128-bit integers.

use raisweep_common::Tally;

/// The most neighbours that can be added to one tally before one of its sums may overflow.
pub const MOST_TERMS: usize = 256;

/// Added to each deviation to make it positive. It is large enough for a scale of up to
/// [`WORD_LEVELS`](crate::panel_limits::WORD_LEVELS).
const BIAS: i64 = 1 << 48;
const LOW_BITS: u32 = 24;
const COUNT_SHIFT: u32 = 48;

/// `N` tallies, side by side.
pub struct SplitTallies<const N: usize> {
    /// The sum of each weight times the low bits of its biased deviation.
    low: [u64; N],
    /// The sum of each weight times the high bits of its biased deviation.
    high: [u64; N],
    /// `neighbours << COUNT_SHIFT | sum of weights`.
    counted: [u64; N],
}

impl<const N: usize> SplitTallies<N> {
    pub const ZERO: Self = Self { low: [0; N], high: [0; N], counted: [0; N] };

    /// Adds a neighbour to one tally. A weight of 0 adds nothing.
    #[inline(always)]
    pub fn add(&mut self, at: usize, weight: u64, deviation: i64) {
        // The casts let the compiler use a fast 32-by-32-bit multiplication.
        let times = |limb: u64| u64::from(limb as u32) * u64::from(weight as u32);
        let biased = (deviation + BIAS) as u64;
        self.low[at] += times(biased % (1 << LOW_BITS));
        self.high[at] += times(biased >> LOW_BITS);
        self.counted[at] += weight | u64::from(weight > 0) << COUNT_SHIFT;
    }

    #[inline(always)]
    pub fn tally(&self, at: usize) -> Tally {
        let (weight, neighbours) =
            (self.counted[at] % (1 << COUNT_SHIFT), self.counted[at] >> COUNT_SHIFT);
        let biased = (i128::from(self.high[at]) << LOW_BITS) + i128::from(self.low[at]);
        let weighted = biased - i128::from(weight) * i128::from(BIAS);
        Tally { weighted, weight: weight as i64, neighbours: neighbours as i64 }
    }
}

#[cfg(test)]
mod tests {
    use raisweep_common::{Cut, Weight};

    use super::*;
    use crate::panel_limits::WORD_LEVELS;

    #[test]
    fn the_largest_terms_add_up_exactly() {
        let (weight, largest) = (Weight::ONE.0, i64::from(WORD_LEVELS) << Cut::DEVIATION_BITS);
        for deviation in [largest, largest - 1, -largest] {
            let (mut sums, mut expected) = (SplitTallies::<1>::ZERO, Tally::default());
            for _ in 0..MOST_TERMS {
                sums.add(0, weight as u64, deviation);
                sums.add(0, 0, deviation);
                expected += Tally::of(weight.into(), deviation);
            }
            assert_eq!(sums.tally(0), expected);
        }
    }
}
