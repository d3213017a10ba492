//! Times as people write them. How a file writes them is decided once, never row by row.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use raisweep_common::{Timestamp, decimal};

use crate::assemble::TIME_LIMIT;
use crate::quoted;

/// From March 1973 to the year 5138. These are a factor of 1,000 apart, so that a number in this
/// range in one unit is outside it in every other.
const PLAUSIBLE: Range<i64> = TIME_LIMIT as i64 / 1_000..TIME_LIMIT as i64;

/// How dates are spelled; a time of day may follow. Where one text fits two of them, the earlier
/// puts the day first and the next the month.
const DATES: [&str; 15] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%m %d, %Y",
];
/// Dates that look like numbers, with their numbers of digits.
const DIGITS: [(&str, usize); 4] =
    [("%Y%m%d", 8), ("%Y%m%d%H", 10), ("%Y%m%d%H%M", 12), ("%Y%m%d%H%M%S", 14)];
const CLOCKS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// The unit of a number that counts from 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeUnit {
    /// `d`
    Days,
    /// `s`
    Seconds,
    /// `ms`
    Milliseconds,
    /// `us`
    Microseconds,
    /// `ns`
    Nanoseconds,
}

impl TimeUnit {
    const NAMES: [(Self, &str, &str); 5] = [
        (Self::Seconds, "s", "seconds"),
        (Self::Milliseconds, "ms", "milliseconds"),
        (Self::Microseconds, "us", "microseconds"),
        (Self::Nanoseconds, "ns", "nanoseconds"),
        (Self::Days, "d", "days"),
    ];

    #[inline(always)]
    fn milliseconds(self, text: &[u8]) -> Option<i64> {
        match self {
            Self::Days => decimal::times(text, 86_400_000),
            Self::Seconds => decimal::fixed::<3>(text),
            _ => self.of_whole(decimal::fixed::<0>(text)?),
        }
    }

    #[inline]
    fn of_whole(self, number: i64) -> Option<i64> {
        let per = |units: i64| Some(number.checked_add(units / 2)?.div_euclid(units));
        match self {
            Self::Days => number.checked_mul(86_400_000),
            Self::Seconds => number.checked_mul(1_000),
            Self::Milliseconds => Some(number),
            Self::Microseconds => per(1_000),
            Self::Nanoseconds => per(1_000_000),
        }
    }
}

impl FromStr for TimeUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::NAMES.iter().find(|(_, short, long)| {
            [short, long].iter().any(|name| name.eq_ignore_ascii_case(text))
        });
        found.map(|found| found.0).ok_or_else(|| "write s, ms, us, ns or d".into())
    }
}

/// How a file writes its times.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TimeFormat {
    /// A number in a unit that the user or the file gave.
    Unit(TimeUnit),
    /// Text in a `strftime` format, in UTC unless it has an offset.
    Text(String),
    /// A number in the unit that its size suggests, so that one of another size is a mistake.
    Guessed(TimeUnit),
    /// A date spelled in one of the usual ways, with any time of day.
    Date(&'static str),
}

impl TimeFormat {
    /// The formats that most of these times fit: one, or two if the day and month could be swapped.
    pub(crate) fn guess(sample: &[&[u8]]) -> Result<Vec<Self>, String> {
        let Some(&example) = sample.first() else {
            return Ok(vec![Self::Guessed(TimeUnit::Seconds)]);
        };
        let is_digits = |length| {
            sample
                .iter()
                .filter(|text| {
                    text.len() == length && matches!(text, [b'1', b'9', ..] | [b'2', b'0', ..])
                })
                .count()
                * 2
                > sample.len()
        };
        let digits = DIGITS
            .iter()
            .filter(|(_, length)| is_digits(*length))
            .map(|(format, _)| Self::Text((*format).into()));
        let units = TimeUnit::NAMES[..4].iter().map(|(unit, ..)| Self::Guessed(*unit));
        let formats: Vec<_> = digits.chain(units).chain(DATES.map(Self::Date)).collect();
        let fits =
            |format: &Self| sample.iter().filter(|text| format.parse(text).is_some()).count();

        let first = formats
            .iter()
            .position(|format| 2 * fits(format) > sample.len())
            .or_else(|| formats.iter().position(|format| fits(format) > 0));
        match first.map(|at| &formats[at..]) {
            Some([day @ Self::Date("%d/%m/%Y" | "%d-%m-%Y"), month, ..]) => {
                Ok(match fits(day).cmp(&fits(month)) {
                    std::cmp::Ordering::Greater => vec![day.clone()],
                    std::cmp::Ordering::Less => vec![month.clone()],
                    std::cmp::Ordering::Equal => vec![day.clone(), month.clone()],
                })
            }
            Some(found) => Ok(vec![found[0].clone()]),
            None if decimal::times(example, 1).is_some_and(|number| number < PLAUSIBLE.start) => {
                Err(format!(
                    "the times, such as {}, are too small to be Unix seconds; give their --time-unit \
                 (s, ms, us, ns or d), or choose another column with --columns",
                    quoted(example)
                ))
            }
            None => Err(format!(
                "the times, such as {}, are in no known form; give their --time-format, \
                 as in '%d/%m/%y %H:%M', or choose another column with --columns",
                quoted(example)
            )),
        }
    }

    /// `None` if the text doesn't fit the format, or the time is out of range.
    #[inline(always)]
    pub(crate) fn parse(&self, text: &[u8]) -> Option<Timestamp> {
        let time = match self {
            Self::Guessed(unit) | Self::Unit(unit) => unit.milliseconds(text),
            Self::Text(format) => in_format(format, text),
            Self::Date(format) => date_and_clock(format, text),
        };
        self.in_range(time?)
    }

    /// Likewise for a whole number, if this format is a unit.
    #[inline]
    pub(crate) fn of_whole(&self, number: i64) -> Option<Timestamp> {
        let (Self::Guessed(unit) | Self::Unit(unit)) = self else { return None };
        self.in_range(unit.of_whole(number)?)
    }

    #[inline]
    fn in_range(&self, time: i64) -> Option<Timestamp> {
        let is_plausible = !matches!(self, Self::Guessed(_)) || PLAUSIBLE.contains(&time);
        (is_plausible && time.unsigned_abs() < TIME_LIMIT).then_some(Timestamp(time))
    }

    /// What is wrong with a text that doesn't parse.
    pub(crate) fn complaint(&self, text: &[u8]) -> String {
        match self {
            Self::Guessed(unit)
                if unit.milliseconds(text).is_some_and(|time| time < PLAUSIBLE.start) =>
            {
                format!(
                    "is before 1973 in {self}, the unit of the other times; if that is right, give --time-unit"
                )
            }
            _ => format!("is not a time in {self}"),
        }
    }
}

impl fmt::Display for TimeFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit(unit) | Self::Guessed(unit) => TimeUnit::NAMES
                .iter()
                .filter(|named| named.0 == *unit)
                .try_for_each(|named| write!(f, "Unix {}", named.2)),
            Self::Text(format) => write!(f, "the form {format}"),
            Self::Date(format) => write!(f, "the form {format}"),
        }
    }
}

#[inline]
fn milliseconds(date: Date, time: Time, offset: Option<Offset>) -> Option<i64> {
    let midnight = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
    let minutes = i64::from(time.hour()) * 60 + i64::from(time.minute());
    let offset = i64::from(offset.map_or(0, Offset::seconds));
    let seconds = midnight + minutes * 60 + i64::from(time.second()) - offset;
    let fraction = (i64::from(time.subsec_nanosecond()) + 500_000) / 1_000_000;
    // `%Y` also takes two digits, which are never meant as that year.
    (date.year() >= 1_000).then_some(seconds * 1_000 + fraction)
}

fn in_format(format: &str, text: &[u8]) -> Option<i64> {
    let parsed = BrokenDownTime::parse(format, text).ok()?;
    match parsed.to_datetime() {
        Ok(civil) => milliseconds(civil.date(), civil.time(), parsed.offset()),
        Err(_) => Some(parsed.to_timestamp().ok()?.as_millisecond()),
    }
}

fn date_and_clock(format: &str, text: &[u8]) -> Option<i64> {
    let (date, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    let (date, rest) = (date.to_date().ok()?, &text[length..]);
    let rest = match rest {
        [] => return milliseconds(date, Time::midnight(), None),
        [b'T' | b't' | b' ' | b',', rest @ ..] => rest.trim_ascii(),
        _ => return None,
    };
    // Most clocks have 24 hours, and then trying the others first would double the time.
    let clocks = if rest.iter().any(|byte| byte.eq_ignore_ascii_case(&b'm')) {
        &CLOCKS[..]
    } else {
        &CLOCKS[2..]
    };
    let (clock, length) =
        clocks.iter().find_map(|clock| BrokenDownTime::parse_prefix(clock, rest).ok())?;
    let offset = match rest[length..].trim_ascii() {
        b"" | b"Z" | b"z" | b"UTC" | b"GMT" => None,
        zone => Some(
            ["%:z", "%z", "%:::z"]
                .iter()
                .find_map(|format| BrokenDownTime::parse(format, zone).ok())?
                .offset()?,
        ),
    };
    milliseconds(date, clock.to_time().ok()?, offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_moment_is_that_moment() {
        const MIDNIGHT: i64 = 1_580_428_800_000;
        const EVENING: i64 = MIDNIGHT + 18 * 3_600_000 + 5 * 60_000;
        for (texts, expected) in [
            (
                "2020-01-31|2020/1/31|31/01/2020|1/31/2020|31.01.2020|31 Jan 2020|31 January 2020|31-Jan-2020|Jan 31, 2020|January 31, 2020|01 31, 2020|20200131|2020013100",
                MIDNIGHT,
            ),
            (
                "1580493900|1580493900.0|1.5804939e9|1580493900000|1580493900000000|1580493900000000000|202001311805|20200131180500",
                EVENING,
            ),
            (
                "2020-01-31 18:05|2020-01-31T18:05:00Z|2020-01-31 18:05:00 UTC|1/31/2020 6:05 PM|1/31/2020, 06:05:00 pm",
                EVENING,
            ),
            (
                "2020-01-31T23:35:00+05:30|2020-01-31 13:05:00.000 -0500|2020-01-31 19:05:00+01",
                EVENING,
            ),
            ("2020-01-31 18:05:00.1234|1580493900.123|1580493900122900", EVENING + 123),
        ] {
            for text in texts.split('|') {
                let formats = TimeFormat::guess(&[text.as_bytes()]).unwrap();
                let times: Vec<_> =
                    formats.iter().map(|format| format.parse(text.as_bytes())).collect();
                assert_eq!(times, [Some(Timestamp(expected))], "{text}");
            }
        }
    }

    #[test]
    fn what_is_unclear_is_not_guessed() {
        assert_eq!(TimeFormat::guess(&[b"03/04/2020"]).unwrap().len(), 2);
        for (text, flag) in [
            ("43861", "--time-unit"),
            ("31/01/20", "--time-format"),
            ("2020-01-31 18:05 EST", "--time-format"),
        ] {
            assert!(TimeFormat::guess(&[text.as_bytes()]).unwrap_err().contains(flag), "{text}");
        }
    }
}
