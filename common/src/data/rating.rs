//! Ratings as exact decimals, and as the small integers that the kernels sum.

use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

use crate::decimal;

/// A rating, in millionths.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pod,
    Zeroable,
    serde::Serialize,
    serde::Deserialize,
)]
#[repr(transparent)]
pub struct Rating(pub i64);

impl Rating {
    /// No rating is further from zero, which keeps sums of squared errors within 128 bits.
    pub const LIMIT: Self = Self(1_000_000 * 1_000_000);

    /// `None` unless the text is a number within [`Self::LIMIT`].
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        decimal::fixed::<6>(text).map(Self).filter(|rating| rating.is_within_limit())
    }

    pub(crate) fn is_within_limit(self) -> bool {
        (-Self::LIMIT.0..=Self::LIMIT.0).contains(&self.0)
    }

    /// The nearest float.
    pub fn value(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

/// A rating's place on its [`Scale`], counted from 1. The kernels use 0 for "not rated".
pub type Level = u32;

/// The evenly spaced values on which all of a dataset's ratings lie.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable, serde::Serialize, serde::Deserialize,
)]
#[repr(C)]
pub struct Scale {
    /// The rating at level 1.
    pub lowest: Rating,
    /// The greatest common divisor of the differences between ratings.
    pub step: Rating,
    /// The highest level.
    pub levels: u64,
}

impl Scale {
    /// The most levels that a scale may have: six decimals across a range of 16 fit.
    pub const MOST_LEVELS: u64 = (1 << 24) - 1;

    /// The rating at a level.
    pub fn rating(&self, level: Level) -> Rating {
        Rating(self.lowest.0 + (i64::from(level) - 1) * self.step.0)
    }

    /// The value at a fractional level, such as a mean.
    pub fn value(&self, level: f64) -> f64 {
        self.lowest.value() + (level - 1.0) * self.step.value()
    }

    /// The lowest and highest rating.
    pub fn bounds(&self) -> Bounds {
        Bounds {
            low: self.lowest,
            high: Rating(self.lowest.0 + (self.levels as i64 - 1) * self.step.0),
        }
    }

    /// The bits that a level takes. Workers keep a setting's number in the rest of 32 bits.
    pub fn level_bits(&self) -> u32 {
        self.levels.ilog2() + 1
    }

    /// The most ratings that one user may have, so that a pair's sums fit every kernel's lanes, and
    /// Eq. 3's integers fit 128 bits.
    pub fn longest_history(&self) -> usize {
        ((1 << 62) / (self.levels * self.levels)).min(8_000_000) as usize
    }

    /// Whether an import could have produced this scale.
    pub(crate) fn is_possible(&self) -> bool {
        (1..=Self::MOST_LEVELS).contains(&self.levels)
            && self.lowest.is_within_limit()
            && (1..=2 * Rating::LIMIT.0 / (self.levels as i64 - 1).max(1)).contains(&self.step.0)
            && self.bounds().high.is_within_limit()
    }
}

/// The range to which predictions are clipped, written `1..5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    /// The lowest rating.
    pub low: Rating,
    /// The highest rating.
    pub high: Rating,
}

impl Bounds {
    /// The nearest value within them.
    pub fn clip(&self, value: f64) -> f64 {
        value.clamp(self.low.value(), self.high.value())
    }
}

impl FromStr for Bounds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end = |text: &str| Rating::parse(text.trim().as_bytes());
        text.split_once("..")
            .and_then(|(low, high)| Some(Self { low: end(low)?, high: end(high)? }))
            .filter(|bounds| bounds.low < bounds.high)
            .ok_or_else(|| "write the lowest rating, then the highest, as in 1..5".into())
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.low, self.high)
    }
}
