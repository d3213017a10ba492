//! Points and lengths of time, in whole milliseconds.

use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

use crate::decimal;

/// Milliseconds since 1970, in UTC.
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
pub struct Timestamp(pub i64);

impl Timestamp {
    /// Every time lies fewer milliseconds from 1970 than this limit, which is in the year 5138.
    pub const LIMIT: i64 = 100_000_000_000_000;

    #[inline]
    pub(crate) fn is_within_limit(self) -> bool {
        self.0.unsigned_abs() < Self::LIMIT as u64
    }

    /// What the system's clock says.
    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }

    /// Whether the time is over a day ahead of the system's clock, which no time zone explains.
    pub fn is_in_future(self) -> bool {
        self.0 > Self::now().0 + DAY as i64
    }

    /// The interval between two times, in either order.
    pub fn gap(self, other: Self) -> Interval {
        Interval(self.0.abs_diff(other.0))
    }
}

/// Writes ISO 8601, without the time of day at midnight.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            jiff::Timestamp::from_millisecond(self.0).map_or("?".into(), |time| time.to_string());
        f.write_str(text.trim_end_matches("T00:00:00Z"))
    }
}

/// A length of time in milliseconds: a gap between ratings, or a rating abstention interval.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval(pub u64);

const SECOND: u64 = 1_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
const YEAR: u64 = 365 * DAY;

/// The bins of a histogram of gaps: the longest gap of each, and its label.
pub const GAP_BINS: [(Interval, &str); 9] = [
    (Interval(0), "none"),
    (Interval(MINUTE), "up to a minute"),
    (Interval(HOUR), "up to an hour"),
    (Interval(DAY), "up to a day"),
    (Interval(7 * DAY), "up to a week"),
    (Interval(30 * DAY), "up to 30 days"),
    (Interval(90 * DAY), "up to 90 days"),
    (Interval(YEAR), "up to a year"),
    (Interval(u64::MAX), "over a year"),
];

impl Interval {
    /// One second.
    pub(crate) const SECOND: Self = Self(SECOND);
    /// One hour.
    pub const HOUR: Self = Self(HOUR);
    /// One day.
    pub const DAY: Self = Self(DAY);
    const LONGEST: Self = Self(1_000 * YEAR);

    /// The interval's place among the [`GAP_BINS`].
    #[inline]
    pub fn bin(self) -> usize {
        /// For each number of bits, the bin of the shortest such interval. No bin ends within a
        /// factor of two of another, so the longest is in the same bin or the next.
        const FIRST: [u8; 65] = {
            let (mut first, mut bits, mut bin) = ([0; 65], 1, 0);
            while bits < first.len() {
                bin += (GAP_BINS[bin].0.0 < 1 << (bits - 1)) as usize;
                first[bits] = bin as u8;
                bits += 1;
            }
            first
        };
        let first = usize::from(FIRST[(u64::BITS - self.0.leading_zeros()) as usize]);
        first + usize::from(GAP_BINS[first].0 < self)
    }

    /// The length in days.
    pub fn days(self) -> f64 {
        self.0 as f64 / DAY as f64
    }
}

impl FromStr for Interval {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = match text[number.len()..].to_lowercase().as_str() {
            "s" => Some(SECOND),
            "min" => Some(MINUTE),
            "h" => Some(HOUR),
            "d" | "" => Some(DAY),
            "w" => Some(7 * DAY),
            "mo" => Some(30 * DAY),
            "y" => Some(YEAR),
            _ => None,
        };
        let length = unit.and_then(|unit| decimal::times(number.trim_end().as_bytes(), unit));
        match length.map(|length| u64::try_from(length).map(Self)) {
            Some(Ok(interval)) if interval <= Self::LONGEST => Ok(interval),
            Some(_) => Err(format!("the interval {text:?} is not between 0 and 1000y")),
            None => Err(format!(
                "{text:?} is not an interval; write a number and a unit \
                 (s, min, h, d, w, mo or y), as in 60d"
            )),
        }
    }
}

/// Writes an interval of a day or more in days, and a shorter one in the largest unit that divides
/// it. Parsing the text gives the same interval back.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            DAY.. => {
                // Nine places always suffice: they resolve a tenth of a millisecond.
                let with = |places: usize| format!("{:.places$}d", self.days());
                let shortest = (0..9).map(with).find(|text| text.parse() == Ok(*self));
                f.write_str(&shortest.unwrap_or_else(|| with(9)))
            }
            length @ 1.. if length.is_multiple_of(HOUR) => write!(f, "{}h", length / HOUR),
            length @ 1.. if length.is_multiple_of(MINUTE) => write!(f, "{}min", length / MINUTE),
            length => write!(f, "{}s", length as f64 / SECOND as f64),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_gap_is_in_the_first_bin_that_holds_it() {
        let edges = GAP_BINS.iter().map(|bin| bin.0.0).chain((0..64).map(|bits| 1 << bits));
        for gap in edges.flat_map(|edge| [edge.saturating_sub(1), edge, edge.saturating_add(1)]) {
            assert_eq!(Some(Interval(gap).bin()), GAP_BINS.iter().position(|bin| gap <= bin.0.0));
        }
    }

    #[test]
    fn reads_exactly_and_labels_in_the_largest_unit() {
        for (text, seconds, label) in [
            ("0.7d", 60_480, "1008min"),
            ("182.5", 15_768_000, "182.5d"),
            ("12H", 43_200, "12h"),
            ("25h", 90_000, "1.04166667d"),
            ("2 w", 1_209_600, "14d"),
            ("1mo", 2_592_000, "30d"),
            ("1y", 31_536_000, "365d"),
            ("1.5min", 90, "90s"),
            ("0", 0, "0s"),
        ] {
            let interval: Interval = text.parse().unwrap();
            assert_eq!((interval.0, interval.to_string().as_str()), (seconds * 1_000, label));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn labels_read_back(length in prop_oneof![0..2 * DAY, 0..=Interval::LONGEST.0]) {
            prop_assert_eq!(Interval(length).to_string().parse(), Ok(Interval(length)));
        }
    }
}
