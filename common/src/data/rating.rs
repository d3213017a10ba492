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

    /// The coarsest scale that has all these ratings, however many levels that takes. `None` if
    /// there is no rating.
    pub fn of(mut ratings: impl Iterator<Item = Rating>) -> Option<Self> {
        let first = ratings.next()?;
        let (mut lowest, mut highest, mut step) = (first, first, 0);
        for rating in ratings {
            (lowest, highest) = (lowest.min(rating), highest.max(rating));
            // Euclid's algorithm, which takes one division if `step` divides the difference.
            let mut divisor = (rating.0 - first.0).abs();
            while step != 0 {
                (divisor, step) = (step, divisor % step);
            }
            step = divisor;
        }
        let step = Rating(if step == 0 { 1_000_000 } else { step });
        Some(Self { lowest, step, levels: ((highest.0 - lowest.0) / step.0 + 1) as u64 })
    }

    /// The level of a rating. `None` if the rating lies off the scale.
    #[inline]
    pub fn level(&self, rating: Rating) -> Option<Level> {
        let (above, step) = (u64::try_from(rating.0 - self.lowest.0).ok()?, self.step.0 as u64);
        (above % step == 0 && above / step < self.levels).then(|| (above / step + 1) as Level)
    }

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

    /// Fails with a message if the scale is too fine for the kernels.
    pub fn check_levels(&self) -> Result<(), String> {
        let (Self { step, levels, .. }, Bounds { low, high }) = (*self, self.bounds());
        if levels <= Self::MOST_LEVELS {
            return Ok(());
        }
        Err(format!(
            "the ratings run from {low} to {high} in steps of {step}, which makes {levels} steps; \
             the limit is {}, so round them, or check that this column holds ratings",
            Self::MOST_LEVELS
        ))
    }

    /// Fails with a message if the user with this id has too many ratings for the kernels.
    pub fn check_history(&self, user: &[u8], ratings: usize) -> Result<(), String> {
        let (levels, longest) = (self.levels, self.longest_history());
        if ratings <= longest {
            return Ok(());
        }
        Err(format!(
            "user {:?} has {ratings} ratings; on a scale of {levels} steps the limit is {longest}",
            String::from_utf8_lossy(user),
        ))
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
    /// The nearest value within the bounds.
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
