//! Which ratings a plan hides, and the windows into which a holdout splits a dataset.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::cuts::MILLION;
use crate::store::Store;
use crate::{HUNDRED_PERCENT, Interval, Result, Timestamp, Window, decimal, time_points};

/// The most windows in one sweep. Each is a pass over the data.
const MOST_WINDOWS: usize = 200;

/// Which ratings are hidden.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holdout {
    /// Each user's last N ratings, written `last` or `last:5`.
    Last(NonZeroU32),
    /// The ratings in windows that open at the given points, written `after:2015-01-01,90%`. The
    /// points are sorted and distinct.
    After(Vec<Opening>),
}

/// When a window opens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opening {
    /// At a fixed time.
    Date(Timestamp),
    /// At the time of the row that completes the given share of all rows, in millionths of a
    /// percent.
    Percent(u64),
}

impl Holdout {
    /// Hides each user's last rating.
    pub const LAST: Self = Self::Last(NonZeroU32::MIN);

    /// Four windows, each with a twentieth of the rows.
    pub fn rolling() -> Self {
        Self::After([80, 85, 90, 95].map(|percent| Opening::Percent(percent * MILLION)).into())
    }

    /// Whether more than one window is asked for. On some data, the openings may still coincide and
    /// give one window.
    pub fn names_several_windows(&self) -> bool {
        matches!(self, Self::After(openings) if openings.len() > 1)
    }

    /// The dataset's windows, oldest first. Each ends where the next opens, or after `horizon`.
    pub fn windows(&self, store: &Store, horizon: Option<Interval>) -> Result<Vec<Window>> {
        let openings = match self {
            Self::Last(count) => return Ok(vec![Window::Last(*count)]),
            Self::After(openings) => openings,
        };
        let (mut starts, mut shares) = (Vec::new(), Vec::new());
        for &opening in openings {
            match opening {
                Opening::Date(date) => starts.push(date),
                Opening::Percent(share) => shares.push(share),
            }
        }
        if !shares.is_empty() {
            starts.extend(time_points(store, &shares, |user| Ok([store.times(user)?]))?);
        }
        starts.sort_unstable();
        starts.dedup();
        let window = |(at, &start): (usize, &Timestamp)| {
            let limit = horizon.map(|Interval(length)| Timestamp(start.0 + length as i64));
            let end = starts.get(at + 1).copied().into_iter().chain(limit).min();
            Window::Between { start, end }
        };
        Ok(starts.iter().enumerate().map(window).collect())
    }
}

impl FromStr for Holdout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORMS: &str = "write last, last:N, rolling, or after: and dates or percentages, as \
                             in after:2015-01-31 or after:80%,90%";
        let (form, value) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b.trim())));
        match (form.trim().to_lowercase().as_str(), value) {
            ("last", None) => Ok(Self::LAST),
            ("last", Some(count)) => count.parse().map(Self::Last).map_err(|_| FORMS.into()),
            ("rolling", None) => Ok(Self::rolling()),
            ("after", Some(list)) => parse_openings(list).map(Self::After),
            _ => Err(FORMS.into()),
        }
    }
}

fn parse_openings(list: &str) -> Result<Vec<Opening>, String> {
    // One date may have a comma of its own, as in `Jan 31, 2020`.
    let mut openings: Vec<Opening> = match list.parse() {
        Ok(opening) => vec![opening],
        Err(_) => list.split(',').map(str::parse).collect::<Result<_, _>>()?,
    };
    openings.sort_unstable();
    openings.dedup();
    match openings.len() {
        ..=MOST_WINDOWS => Ok(openings),
        count => Err(format!("that makes {count} windows; the limit is {MOST_WINDOWS}")),
    }
}

impl FromStr for Opening {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let Some(share) = percentage(text) else {
            let is_small = text.parse().is_ok_and(|number: f64| number < 100.0);
            let advise = |problem: String| match is_small {
                true => format!("{text:?} is not a date; write a percentage as in after:80%,90%"),
                false => problem.replace("as in ", "as in after:"),
            };
            return text.parse().map(Self::Date).map_err(advise);
        };
        share.map(Self::Percent)
    }
}

/// Parses a share of the rows such as `85%`, into millionths of a percent. `None` if the text has no
/// percent sign.
pub(super) fn percentage(text: &str) -> Option<Result<u64, String>> {
    let share = decimal::times(text.strip_suffix('%')?.trim_end().as_bytes(), MILLION);
    let share =
        share.map(|share| share as u64).filter(|share| (1..HUNDRED_PERCENT).contains(share));
    Some(share.ok_or_else(|| format!("{text:?} is not above 0% and below 100%")))
}

impl fmt::Display for Opening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Date(date) => date.fmt(f),
            Self::Percent(share) => write!(f, "{}%", share as f64 / MILLION as f64),
        }
    }
}

impl fmt::Display for Holdout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Last(NonZeroU32::MIN) => f.write_str("last"),
            Self::Last(count) => write!(f, "last:{count}"),
            _ if *self == Self::rolling() => f.write_str("rolling"),
            Self::After(openings) => {
                write!(
                    f,
                    "after:{}",
                    Vec::from_iter(openings.iter().map(Opening::to_string)).join(",")
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_back() {
        for (text, spelling) in [
            ("LAST:1", "last"),
            ("last:5", "last:5"),
            ("after:2020-01-31", "after:2020-01-31"),
            ("after:20200131", "after:2020-01-31"),
            ("after:2020-01-31T01:00+01:00", "after:2020-01-31"),
            ("after:2020-01-31 18:05:00.25", "after:2020-01-31T18:05:00.25Z"),
            ("after:2020013100", "after:2020-01-31"),
            ("after:31/01/2020", "after:2020-01-31"),
            ("after:2020-01-31T09:00[Asia/Tokyo]", "after:2020-01-31"),
            ("after:1580493900", "after:2020-01-31T18:05:00Z"),
            ("after:1580493900,1580428800", "after:2020-01-31,2020-01-31T18:05:00Z"),
            ("after:20200301,20200131", "after:2020-01-31,2020-03-01"),
            ("after:99.5 %, 2020-01-31, 99.50%", "after:2020-01-31,99.5%"),
            ("after:95%,90%,85%,80%", "rolling"),
            ("Rolling", "rolling"),
        ] {
            let holdout: Holdout = text.parse().unwrap();
            assert_eq!((holdout.to_string().as_str(), spelling.parse()), (spelling, Ok(holdout)));
        }
        let wrong = ["last:0", "after", "after:2020", "after:03/04/2020", "first", "rolling:3"];
        for text in wrong.into_iter().chain(["after:0%", "after:100%", "after:80,90%", "after:5%,"])
        {
            assert!(text.parse::<Holdout>().is_err(), "{text}");
        }
    }
}
