//! The simpler types of the plan's options, with their spelling on the command line.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::cuts::MILLION;
use crate::decimal;

/// How many neighbours make a prediction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum K {
    /// Every neighbour who rated the item.
    All,
    /// The given number of best neighbours, within the [`Scope`].
    Best(NonZeroU32),
}

impl FromStr for K {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            all if all.eq_ignore_ascii_case("all") => Ok(Self::All),
            n => n
                .parse()
                .map(Self::Best)
                .map_err(|_| "write `all`, a number from 1, or a list such as all,20".into()),
        }
    }
}

impl fmt::Display for K {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Best(n) => n.fmt(f),
        }
    }
}

/// Among whom the best `k` neighbours are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The users who rated the item.
    Raters,
    /// All users. Of the `k` who are chosen, only the item's raters make the prediction.
    Global,
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "raters" => Ok(Self::Raters),
            "global" => Ok(Self::Global),
            _ => Err("write `raters` or `global`".into()),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Raters => "raters",
            Self::Global => "global",
        })
    }
}

/// The largest rise in MAE, or fall in NDCG, that counts as harmless.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// In rating points, written `0.005`.
    Points(f64),
    /// As a percentage of the full history's score, written `1%`.
    Percent(f64),
}

impl Tolerance {
    /// The tolerance in rating points.
    pub fn points(self, baseline_mae: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => percent / 100.0 * baseline_mae,
        }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let amount = |text: &str| text.trim().parse().ok().filter(|n| (0.0..f64::MAX).contains(n));
        match text.strip_suffix('%') {
            Some(percent) => amount(percent).map(Self::Percent),
            None => amount(text).map(Self::Points),
        }
        .ok_or_else(|| "write a share, as in 1%, or rating points, as in 0.005".into())
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Points(points) => points.fmt(f),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

/// A share from 0 and below 1, in millionths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fraction(u64);

impl Fraction {
    /// Whether `part / whole` is strictly greater than the share, in exact arithmetic.
    pub fn is_exceeded_by(self, part: u64, whole: u64) -> bool {
        u128::from(part) * u128::from(MILLION) > u128::from(self.0) * u128::from(whole)
    }
}

impl FromStr for Fraction {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let millionths = decimal::times(text.trim().as_bytes(), MILLION).map(|share| share as u64);
        let share = millionths.filter(|&share| share < MILLION).map(Self);
        share.ok_or_else(|| "write a share from 0 and below 1, such as 0.18".into())
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0 as f64 / MILLION as f64).fmt(f)
    }
}
