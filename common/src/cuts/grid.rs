//! The settings of one kind of cut, from the mildest to the harshest.

use std::fmt;
use std::ops::Range;

use crate::{Interval, Kind, Setting};

const PAPER: &str = "365,182.5,90,60,30,15,10,7,5,3";

/// The settings of one kind, numbered: 0 is `full`, then come the values, largest first.
///
/// Each setting keeps a part of what the one before it keeps. So a rating survives in the settings
/// `0..depth` for some *depth*, and a cut holds over a [`Span`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grid {
    /// The kind of cut.
    pub kind: Kind,
    values: Vec<u64>,
}

impl Grid {
    /// The most values that a sweep's grids may have between them.
    const MOST_VALUES: usize = 20_000;

    /// The paper's ten intervals.
    pub fn paper() -> Self {
        Self::parse(Kind::Rai, PAPER).expect("the paper's grid is valid")
    }

    /// The grid whose only setting is `full`.
    pub const fn full() -> Self {
        Self { kind: Kind::Rai, values: Vec::new() }
    }

    /// Parses a comma-separated list of values, ranges with a step, and ranges on a log scale.
    pub fn parse(kind: Kind, text: &str) -> Result<Self, String> {
        let mut values = Vec::new();
        for part in text.to_lowercase().split(',').map(str::trim) {
            match (part, part.strip_prefix("log:")) {
                ("full", _) => {}
                ("paper", _) if kind.is_timed() => values.extend(Self::paper().values),
                (_, Some(range)) => values.extend(logarithmic(kind, range)?),
                _ if part.contains("..") => values.extend(stepped(kind, part)?),
                _ => values.push(kind.parse(part)?),
            }
            check_size(values.len() as u64)?;
        }
        values.sort_unstable_by(|a, b| b.cmp(a));
        values.dedup();
        Ok(Self { kind, values })
    }

    /// Returns a grid of another kind with the same values.
    pub(crate) fn with_kind(&self, kind: Kind) -> Self {
        Self { kind, values: self.values.clone() }
    }

    /// The number of settings, `full` included.
    pub fn size(&self) -> u16 {
        self.values.len() as u16 + 1
    }

    /// The settings, in the order of their numbers.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        let cuts = self.values.iter().map(|&value| Setting::Cut(self.kind, value));
        [Setting::Full].into_iter().chain(cuts)
    }

    /// The values, largest first.
    pub fn values(&self) -> &[u64] {
        &self.values
    }
}

/// Writes a grid's canonical spelling, which [`Grid::parse`] reads back.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |&value: &u64| self.kind.spell(value);
        let is_even = |step| self.values.windows(2).all(|pair| pair[0] - pair[1] == step);
        match &self.values[..] {
            [] => f.write_str("full"),
            _ if *self == Self::paper() => f.write_str("paper"),
            [last, next, _, .., first] if is_even(last - next) => {
                write!(f, "{}..{}:{}", spell(first), spell(last), spell(&(last - next)))
            }
            values => f.write_str(&Vec::from_iter(values.iter().map(spell)).join(",")),
        }
    }
}

/// The values of a range with a step, such as `1d..365d:1d`.
fn stepped(kind: Kind, text: &str) -> Result<impl Iterator<Item = u64>, String> {
    let (first, last, step) = range(kind, text, "a step, as in 1..365:1")?;
    let step @ 1.. = kind.parse(step)? else {
        return Err(format!("the step of {text:?} must be above zero"));
    };
    let steps = (last - first) / step;
    check_size(steps + 1)?;
    Ok((0..=steps).map(move |n| first + n * step))
}

/// The values of a range on a log scale, such as `1h..2y:200` for 200 points. Times are rounded to
/// seconds.
fn logarithmic(kind: Kind, text: &str) -> Result<impl Iterator<Item = u64> + use<>, String> {
    let (first, last, points) = range(kind, text, "a number of points, as in log:1..365:200")?;
    let Ok(points @ 2..) = points.trim().parse::<u64>() else {
        return Err(format!("a log range needs 2 or more points, not {points:?}"));
    };
    check_size(points)?;
    let unit = if kind.is_timed() { Interval::SECOND.0 } else { 1 };
    if first < unit {
        return Err("a log range must start at 1s or more".into());
    }
    Ok((0..points).map(move |n| {
        let value =
            first as f64 * (last as f64 / first as f64).powf(n as f64 / (points - 1) as f64);
        (value / unit as f64).round() as u64 * unit
    }))
}

/// Splits `FIRST..LAST:REST`. `rest_is` describes `REST` in the error message.
fn range<'a>(kind: Kind, text: &'a str, rest_is: &str) -> Result<(u64, u64, &'a str), String> {
    let parts = text.split_once(':').and_then(|(ends, rest)| Some((ends.split_once("..")?, rest)));
    let ((first, last), rest) =
        parts.ok_or_else(|| format!("the range {text:?} needs two ends and {rest_is}"))?;
    let (first, last) = (kind.parse(first)?, kind.parse(last)?);
    if first > last {
        return Err(format!("the range {text:?} must go from the smaller value to the larger"));
    }
    Ok((first, last, rest))
}

pub(crate) fn check_size(values: u64) -> Result<(), String> {
    if values > Grid::MOST_VALUES as u64 {
        return Err(format!("that makes {values} settings; the limit is {}", Grid::MOST_VALUES));
    }
    Ok(())
}

/// Consecutive settings of a [`Grid`]: `start` up to, but without, `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub struct Span {
    /// The first, mildest setting.
    pub start: u16,
    /// One past the last setting.
    pub end: u16,
}

impl Span {
    /// The span of one setting.
    #[inline]
    pub fn only(setting: u16) -> Self {
        Self { start: setting, end: setting + 1 }
    }

    /// The settings in both spans, if there are any.
    #[inline]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let both = Self { start: self.start.max(other.start), end: self.end.min(other.end) };
        (both.start < both.end).then_some(both)
    }

    /// The settings from the first to the last of either span.
    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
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
    fn every_form_gives_sorted_distinct_settings_and_one_spelling() {
        for (kind, text, spelling) in [
            (Kind::Rai, "paper,1y", "paper"),
            (Kind::Age, "paper", "365d,182.5d,90d,60d,30d,15d,10d,7d,5d,3d"),
            (Kind::Rai, "60d, 12h,1y,60", "365d,60d,12h"),
            (Kind::Rai, "1d..11d:3d", "1d..10d:3d"),
            (Kind::Window, "0.1..0.3:0.1", "432min,288min,144min"),
            (Kind::Rai, "log:1h..16h:5", "16h,8h,4h,2h,1h"),
            (Kind::Rai, "log:1s..3s:50", "3s,2s,1s"),
            (Kind::Rai, "full", "full"),
            (Kind::Rai, "1..2:1,log:1min..1h:2,1w", "7d,2d,1d,1h,1min"),
            (Kind::Last, "log:1..100:3,20", "100,20,10,1"),
            (Kind::Share, "0.1..1:0.1", "0.1..1:0.1"),
            (Kind::Factor, "2.5,10", "10,2.5"),
        ] {
            let grid = Grid::parse(kind, text).unwrap();
            assert_eq!(grid.to_string(), spelling);
            assert_eq!(Grid::parse(kind, spelling), Ok(grid));
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (kind, text, cause) in [
            (Kind::Rai, "", "not an interval"),
            (Kind::Rai, "60m", "not an interval"),
            (Kind::Rai, "-3d", "between 0 and 1000y"),
            (Kind::Rai, "1d..9d", "a step"),
            (Kind::Rai, "9d..1d:1d", "smaller value to the larger"),
            (Kind::Rai, "1d..9d:0", "above zero"),
            (Kind::Rai, "log:0..9d:5", "1s or more"),
            (Kind::Rai, "log:1d..9d:1", "2 or more points"),
            (Kind::Rai, "1s..100y:1s", "the limit is 20000"),
            (Kind::Last, "0", "whole number from 1"),
            (Kind::Last, "paper", "whole number from 1"),
            (Kind::Share, "50", "to 1"),
            (Kind::Factor, "-2", "from 0.000001"),
        ] {
            let message = Grid::parse(kind, text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
