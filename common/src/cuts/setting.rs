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
    /// Listing 1: the ratings since the newest gap that is longer than an interval.
    Rai,
    /// A fixed number of the newest ratings.
    Last,
    /// The newest share of the ratings, rounded up.
    Share,
    /// The ratings within an interval before the user's newest (`--window`). This cut is unrelated
    /// to a holdout's [`Window`](crate::Window).
    Window,
    /// The ratings within an interval before the dataset's newest.
    Age,
    /// Like `Rai`, where the interval is a multiple of the median of the user's gaps of a day or
    /// more.
    Factor,
    /// As many ratings as `Rai` leaves of another user's equally long history.
    Control,
}

impl Kind {
    /// The kinds that a user can ask for, and `prune` can apply.
    pub const CUTS: [Self; 6] =
        [Self::Rai, Self::Last, Self::Share, Self::Window, Self::Age, Self::Factor];

    /// The kind's name in results, its flag, and its flag's help.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Rai => {
                ["rai", "rai", "Drop what came before the last pause that is longer than this"]
            }
            Self::Last => ["last", "keep-last", "Keep each user's newest N items"],
            Self::Share => [
                "share",
                "keep-share",
                "Keep this share of each user's items, the newest, rounded up",
            ],
            Self::Window => {
                ["window", "window", "Keep rows at most this long before the user's newest"]
            }
            Self::Age => ["age", "max-age", "Keep rows at most this long before anybody's newest"],
            Self::Factor => [
                "factor",
                "rai-factor",
                "As --rai, at X times the median of each user's gaps of a day or more",
            ],
            Self::Control => ["control", "controls", ""],
        }
    }

    /// The kind's flag, which is also its key in a plan.
    pub fn key(self) -> &'static str {
        self.words()[1]
    }

    pub(crate) fn help(self) -> &'static str {
        self.words()[2]
    }

    /// What the help calls a grid of this kind.
    pub(crate) fn value_name(self) -> &'static str {
        match self {
            Self::Last => "N,...",
            Self::Share => "F,...",
            Self::Factor => "X,...",
            _ => "GRID",
        }
    }

    /// Whether the kind keeps a number of items. The other kinds go by the times of all rows.
    pub fn counts_items(self) -> bool {
        matches!(self, Self::Last | Self::Share | Self::Control)
    }

    /// Whether the kind's values are lengths of time.
    pub fn is_timed(self) -> bool {
        !matches!(self, Self::Last | Self::Share | Self::Factor)
    }

    /// Parses a value of the kind, into milliseconds, ratings or millionths.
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

    /// Writes a value as the user would type it.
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
        f.write_str(self.words()[0])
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
}

impl Setting {
    /// The kind of cut. `None` for the baseline.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Full => None,
            Self::Cut(kind, _) => Some(kind),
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
            Self::Cut(kind, value) => write!(f, "{kind}={}", kind.spell(value)),
        }
    }
}
