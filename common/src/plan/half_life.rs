//! Half-lives: settings of the ranking test that cut nothing, and fade old events instead.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::holdout::percentage;
use super::option::OptionValue;
use crate::cuts::MILLION;
use crate::{Grid, Interval, Kind};

/// The age at which an event counts half.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum HalfLife {
    /// A length of time, in milliseconds.
    #[serde(rename = "half_life")]
    Time(u64),
    /// The time that the given share of the newest training rows spans, in millionths of a percent.
    #[serde(rename = "half_life_percent")]
    Percent(u64),
}

impl HalfLife {
    /// The value as a number: days, or a percentage.
    pub fn number(self) -> f64 {
        match self {
            Self::Time(length) => Interval(length).days(),
            Self::Percent(share) => share as f64 / MILLION as f64,
        }
    }
}

/// Writes the value as the user would type it.
impl fmt::Display for HalfLife {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Time(length) => Interval(length).fmt(f),
            Self::Percent(_) => write!(f, "{}%", self.number()),
        }
    }
}

/// Distinct half-lives: the percentages and then the times, each from the longest to the shortest.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HalfLives(Vec<HalfLife>);

impl HalfLives {
    /// The most half-lives in one sweep. Each has its own order of the items by popularity.
    const MOST: usize = 1_000;

    /// The half-lives of a sweep that names no setting.
    pub fn usual() -> Self {
        Self::parse("2%,5%,10%,20%").expect("the usual half-lives are valid")
    }

    /// The half-lives, in their order.
    pub fn values(&self) -> &[HalfLife] {
        &self.0
    }
}

impl OptionValue for HalfLives {
    /// Parses a list of percentages and of what a [`Grid`] of times takes. `none` is the empty list.
    fn parse(text: &str) -> Result<Self, String> {
        let mut values = Vec::new();
        for part in text.split(',').map(str::trim) {
            if let Some(share) = percentage(part) {
                values.push(HalfLife::Percent(share?));
            } else if !part.eq_ignore_ascii_case("none") {
                let times = Grid::parse(Kind::Window, part)?;
                values.extend(times.values().iter().copied().map(HalfLife::Time));
            }
            if values.len() > Self::MOST {
                return Err(format!(
                    "that makes over {} half-lives, which is the limit",
                    Self::MOST
                ));
            }
        }
        if values.contains(&HalfLife::Time(0)) {
            return Err("a half-life must be above zero".into());
        }
        values.sort_unstable_by(|a, b| b.cmp(a));
        values.dedup();
        Ok(Self(values))
    }

    fn spell(&self) -> Option<String> {
        let values = Vec::from_iter(self.0.iter().map(HalfLife::to_string));
        Some(if values.is_empty() { "none".into() } else { values.join(",") })
    }
}
