//! The ways to cut a history. Each keeps a user's newest ratings, and more of them for a larger value.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Interval, decimal};

/// Shares and factors are counted in units of `1 / MILLION`.
pub(crate) const MILLION: u64 = 1_000_000;

/// A rule that says how much of a history stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Listing 1: all since the newest gap that is longer than an interval.
    Rai,
    /// The newest so many.
    Last,
    /// The newest share of them, rounded up.
    Share,
    /// Those at most so long before the user's newest.
    Window,
    /// Those at most so long before anybody's newest.
    Age,
    /// As `Rai`, at so many times the median of the user's gaps of a day or more.
    Factor,
    /// As many as `Rai` leaves of another user's equally long history.
    Control,
    /// No cut: the drift predictor, on the whole history.
    Drift,
}

impl Kind {
    /// The kinds that a user can ask for, and `prune` can apply.
    pub const CUTS: [Self; 6] =
        [Self::Rai, Self::Last, Self::Share, Self::Window, Self::Age, Self::Factor];

    /// Its flag, and its key in a plan.
    pub fn key(self) -> &'static str {
        ["rai", "keep-last", "keep-share", "window", "max-age", "rai-factor", "controls", "drift"]
            [self as usize]
    }

    /// Whether its values are lengths of time.
    pub fn is_timed(self) -> bool {
        !matches!(self, Self::Last | Self::Share | Self::Factor | Self::Drift)
    }

    /// A value in milliseconds, ratings or millionths.
    pub(crate) fn parse(self, text: &str) -> Result<u64, String> {
        let millionths = decimal::times(text.trim().as_bytes(), MILLION);
        let up_to = |most| millionths.map(|n| n as u64).filter(|n| (1..=most).contains(n));
        let (value, wanted) = match self {
            Self::Last => {
                let count = text.trim().parse::<u32>().ok().filter(|&count| count > 0);
                (count.map(u64::from), "a whole number from 1 to 4294967295")
            }
            Self::Share => (up_to(MILLION), "a share from 0.000001 to 1, such as 0.5"),
            Self::Factor => (up_to(MILLION * MILLION), "a factor from 0.000001 to 1000000"),
            _ => return text.parse().map(|Interval(length)| length),
        };
        value.ok_or_else(|| format!("{text:?} is not {wanted}"))
    }

    /// A value as it is typed.
    pub fn spell(self, value: u64) -> String {
        if self.is_timed() { Interval(value).to_string() } else { self.number(value).to_string() }
    }

    /// A value as a number: days, ratings, a share or a factor.
    pub fn number(self, value: u64) -> f64 {
        match self {
            Self::Last => value as f64,
            Self::Share | Self::Factor => value as f64 / MILLION as f64,
            _ => Interval(value).days(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            ["rai", "last", "share", "window", "age", "factor", "control", "drift"][*self as usize],
        )
    }
}

/// One way to prune every history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    /// Keep everything: the baseline.
    Full,
    /// A kind of cut, and its value in milliseconds, ratings or millionths.
    Cut(Kind, u64),
    /// Keep everything, and predict with the drift predictor.
    Drift,
    /// Likewise, without regard to the order of the ratings.
    UntimedDrift,
}

impl Setting {
    /// `None` for the baseline.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Full => None,
            Self::Cut(kind, _) => Some(kind),
            Self::Drift | Self::UntimedDrift => Some(Kind::Drift),
        }
    }

    /// The value as a [number](Kind::number).
    pub fn number(self) -> Option<f64> {
        if let Self::Cut(kind, value) = self { Some(kind.number(value)) } else { None }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Full => f.write_str("full"),
            Self::Drift => f.write_str("drift"),
            Self::UntimedDrift => f.write_str("drift-untimed"),
            Self::Cut(kind, value) => write!(f, "{kind}={}", kind.spell(value)),
        }
    }
}
