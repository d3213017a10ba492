//! The settings of a sweep, from the mildest to the harshest.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::Interval;

const PAPER: &str = "365,182.5,90,60,30,15,10,7,5,3";

/// One way to prune every history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// Keep everything: the baseline.
    Full,
    /// Drop what came before the newest gap longer than this.
    Rai(Interval),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => f.write_str("full"),
            Self::Rai(interval) => write!(f, "rai={interval}"),
        }
    }
}

/// The settings of a sweep, numbered: 0 is `full`, then come the intervals, longest first.
///
/// Each setting keeps a part of what the one before it keeps. So a rating survives in the settings
/// `0..depth` for some *depth*, and a cut holds over a [`Span`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grid {
    intervals: Vec<Interval>,
}

impl Grid {
    /// The most intervals that a grid may have.
    pub const MOST_INTERVALS: usize = 20_000;

    /// The number of settings, `full` included.
    pub fn size(&self) -> u16 {
        self.intervals.len() as u16 + 1
    }

    /// The settings, in the order of their numbers.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        [Setting::Full].into_iter().chain(self.intervals.iter().copied().map(Setting::Rai))
    }

    /// The intervals, longest first.
    pub fn intervals(&self) -> &[Interval] {
        &self.intervals
    }
}

impl From<Interval> for Grid {
    fn from(interval: Interval) -> Self {
        Self { intervals: vec![interval] }
    }
}

/// The paper's ten intervals.
impl Default for Grid {
    fn default() -> Self {
        PAPER.parse().expect("the paper's grid is valid")
    }
}

impl FromStr for Grid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut intervals = Vec::new();
        for part in text.to_lowercase().split(',').map(str::trim) {
            match (part, part.strip_prefix("log:")) {
                ("full", _) => {}
                ("paper", _) => intervals.extend(Self::default().intervals),
                (_, Some(range)) => intervals.extend(logarithmic(range)?),
                _ if part.contains("..") => intervals.extend(stepped(part)?),
                _ => intervals.push(part.parse()?),
            }
            check_size(intervals.len() as u64)?;
        }
        intervals.sort_unstable_by(|a, b| b.cmp(a));
        intervals.dedup();
        Ok(Self { intervals })
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("full")?;
        self.intervals.iter().try_for_each(|interval| write!(f, ",{interval}"))
    }
}

/// `1d..365d:1d`
fn stepped(text: &str) -> Result<impl Iterator<Item = Interval>, String> {
    let (first, last, step) = range(text, "a step, as in 1d..365d:1d")?;
    let Interval(step @ 1..) = step.parse()? else {
        return Err(format!("the step of {text:?} must be above zero"));
    };
    let steps = (last - first) / step;
    check_size(steps + 1)?;
    Ok((0..=steps).map(move |n| Interval(first + n * step)))
}

/// `1h..2y:200`, rounded to seconds.
fn logarithmic(text: &str) -> Result<impl Iterator<Item = Interval>, String> {
    let (first, last, points) = range(text, "a number of points, as in log:1h..2y:200")?;
    let Ok(points @ 2..) = points.trim().parse::<u64>() else {
        return Err(format!("a log range needs 2 or more points, not {points:?}"));
    };
    check_size(points)?;
    let Interval(second) = Interval::SECOND;
    if first < second {
        return Err("a log range must start at 1s or more".into());
    }
    Ok((0..points).map(move |n| {
        let length =
            first as f64 * (last as f64 / first as f64).powf(n as f64 / (points - 1) as f64);
        Interval((length / second as f64).round() as u64 * second)
    }))
}

/// Splits `FIRST..LAST:REST`.
fn range<'a>(text: &'a str, rest_is: &str) -> Result<(u64, u64, &'a str), String> {
    let parts = text.split_once(':').and_then(|(ends, rest)| Some((ends.split_once("..")?, rest)));
    let ((first, last), rest) =
        parts.ok_or_else(|| format!("the range {text:?} needs two ends and {rest_is}"))?;
    let (Interval(first), Interval(last)) = (first.parse()?, last.parse()?);
    if first > last {
        return Err(format!("the range {text:?} must go from the shorter interval to the longer"));
    }
    Ok((first, last, rest))
}

fn check_size(intervals: u64) -> Result<(), String> {
    if intervals > Grid::MOST_INTERVALS as u64 {
        let most = Grid::MOST_INTERVALS;
        return Err(format!("the grid has {intervals} intervals; the limit is {most}"));
    }
    Ok(())
}

/// Consecutive settings of a [`Grid`]: `start` up to, but without, `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The first, mildest setting.
    pub start: u16,
    /// One past the last setting.
    pub end: u16,
}

impl Span {
    /// The settings in both spans, if there are any.
    #[inline]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let both = Self { start: self.start.max(other.start), end: self.end.min(other.end) };
        (both.start < both.end).then_some(both)
    }

    /// The settings' numbers, for indexing.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_gives_sorted_distinct_settings() {
        for (text, settings) in [
            ("paper", "full,365d,182.5d,90d,60d,30d,15d,10d,7d,5d,3d"),
            ("60d, 12h,1y,60", "full,365d,60d,12h"),
            ("1d..8d:3d", "full,7d,4d,1d"),
            ("0.1..0.3:0.1", "full,432min,288min,144min"),
            ("log:1h..16h:5", "full,16h,8h,4h,2h,1h"),
            ("log:1s..3s:50", "full,3s,2s,1s"),
            ("full", "full"),
            ("1..2:1,log:1min..1h:2,1w", "full,7d,2d,1d,1h,1min"),
        ] {
            assert_eq!(text.parse::<Grid>().unwrap().to_string(), settings);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("", "not an interval"),
            ("60m", "not an interval"),
            ("-3d", "between 0 and 1000y"),
            ("1d..9d", "a step"),
            ("9d..1d:1d", "shorter interval to the longer"),
            ("1d..9d:0", "above zero"),
            ("log:0..9d:5", "1s or more"),
            ("log:1d..9d:1", "2 or more points"),
            ("1s..100y:1s", "the limit is 20000"),
        ] {
            let message = text.parse::<Grid>().unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
