//! Times as people write them. How a file writes them is decided once, never row by row. A time in a
//! flag is read as a file of that one time would be.

mod calendar;
mod unit;

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use self::calendar::{CalendarTime, date_and_clock, in_format};
use self::unit::SPREADSHEET_1970;
pub use self::unit::TimeUnit;
use crate::{Timestamp, decimal, quoted};

/// From March 1973 to the year 5138. These are a factor of 1,000 apart, so that a number in this
/// range in one unit is outside it in every other.
const PLAUSIBLE: Range<i64> = Timestamp::LIMIT / 1_000..Timestamp::LIMIT;
/// From 1970 to 2064. As days since 1970, these would be from 2040 on.
const SPREADSHEET_DAYS: Range<i64> = SPREADSHEET_1970..60_000;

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
/// Spellings that aren't a date followed by a usual time of day: Goodreads' and Twitter's, and
/// ISO 8601's basic form.
const WHOLE: [&str; 4] =
    ["%a %b %d %H:%M:%S %z %Y", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%SZ", "%Y%m%dT%H%M%S%z"];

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
    /// The commonest form of a date.
    pub const ISO_8601: Self = Self::Date(DATES[0]);

    /// The formats that most of these times fit: one, or two if the day and month could be swapped.
    pub fn guess(sample: &[&[u8]]) -> Result<Vec<Self>, String> {
        let Some(&example) = sample.first() else {
            return Ok(vec![Self::Guessed(TimeUnit::Seconds)]);
        };
        let is_digits = |length| {
            sample
                .iter()
                .map(|text| without_zero_fraction(text))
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
        let whole = WHOLE.map(|format| Self::Text(format.into()));
        let formats: Vec<_> =
            digits.chain(units).chain(DATES.map(Self::Date)).chain(whole).collect();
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
            None => Err(unknown_form(example)),
        }
    }

    /// `None` if the text doesn't fit the format, or the time is out of range.
    #[inline(always)]
    pub fn parse(&self, text: &[u8]) -> Option<Timestamp> {
        let time = match self {
            Self::Guessed(unit) | Self::Unit(unit) => unit.milliseconds(text),
            _ => self.calendar_time(text).map(CalendarTime::milliseconds),
        };
        self.in_range(time?)
    }

    /// The time in nanoseconds since 1970, if the text may be finer than [`Self::parse`] keeps it,
    /// and 64 bits hold it.
    pub fn nanoseconds(&self, text: &[u8]) -> Option<i64> {
        match self {
            Self::Guessed(unit) | Self::Unit(unit) => match unit {
                TimeUnit::Nanoseconds => decimal::fixed::<0>(text),
                TimeUnit::Microseconds => decimal::fixed::<3>(text),
                _ if !text.contains(&b'.') => None,
                TimeUnit::Milliseconds => decimal::fixed::<6>(text),
                TimeUnit::Seconds => decimal::times(text, 1_000_000_000),
                TimeUnit::Days | TimeUnit::SpreadsheetDays => None,
            },
            _ if !text.contains(&b'.') => None,
            _ => self.calendar_time(text)?.nanoseconds(),
        }
    }

    fn calendar_time(&self, text: &[u8]) -> Option<CalendarTime> {
        match self {
            Self::Text(format) => {
                in_format(format, text).or_else(|| in_format(format, without_zero_fraction(text)))
            }
            Self::Date(format) => date_and_clock(format, text),
            Self::Guessed(_) | Self::Unit(_) => None,
        }
    }

    /// Likewise for a whole number, if this format is a unit.
    #[inline]
    pub fn of_whole(&self, number: i64) -> Option<Timestamp> {
        let (Self::Guessed(unit) | Self::Unit(unit)) = self else { return None };
        self.in_range(unit.of_whole(number)?)
    }

    #[inline]
    fn in_range(&self, time: i64) -> Option<Timestamp> {
        let is_plausible = !matches!(self, Self::Guessed(_)) || PLAUSIBLE.contains(&time);
        Some(Timestamp(time)).filter(|time| is_plausible && time.is_within_limit())
    }

    /// What is wrong with a text that doesn't parse.
    pub fn complaint(&self, text: &[u8]) -> String {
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
            Self::Unit(TimeUnit::SpreadsheetDays) => f.write_str("spreadsheet days"),
            Self::Unit(unit) | Self::Guessed(unit) => TimeUnit::NAMES
                .iter()
                .filter(|named| named.0 == *unit)
                .try_for_each(|named| write!(f, "Unix {}", named.2)),
            Self::Text(format) => write!(f, "the form {format}"),
            Self::Date(format) => write!(f, "the form {format}"),
        }
    }
}

impl FromStr for Timestamp {
    type Err = String;

    /// Reads one time, in any form that a file's times may have without a flag.
    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = text.trim().as_bytes();
        let formats = TimeFormat::guess(&[bytes]).unwrap_or_default();
        let mut times = Vec::from_iter(formats.iter().filter_map(|format| format.parse(bytes)));
        times.dedup();
        match times[..] {
            [time] => Ok(time),
            [] => Err(format!("{text:?} is not a date; write it as in 2015-01-31")),
            _ => Err(format!(
                "in {text:?} the day or the month could come first; write it as in 2015-01-31"
            )),
        }
    }
}

/// What to tell a user whose times, such as this one, fit no format.
fn unknown_form(example: &[u8]) -> String {
    let shown = quoted(example);
    let as_spreadsheet = TimeFormat::Unit(TimeUnit::SpreadsheetDays).parse(example);
    match (decimal::times(example, 1), as_spreadsheet) {
        (Some(days), Some(time)) if SPREADSHEET_DAYS.contains(&days) => format!(
            "the times are too small to be Unix seconds, and look like a spreadsheet's dates, \
             where {shown} is {time}. If so, add --time-unit excel"
        ),
        (Some(number), _) if number < PLAUSIBLE.start => format!(
            "the times, such as {shown}, are too small to be Unix seconds; give their --time-unit \
             (s, ms, us, ns or d), or choose another column with --columns"
        ),
        _ => format!(
            "the times, such as {shown}, are in no known form; give their --time-format, \
             as in '%d/%m/%y %H:%M', or choose another column with --columns"
        ),
    }
}

/// `20200131` for `20200131.0`, which is how pandas writes a column of numbers that has gaps.
fn without_zero_fraction(text: &[u8]) -> &[u8] {
    match text.iter().rposition(|&byte| byte != b'0') {
        Some(point) if text[point] == b'.' => &text[..point],
        _ => text,
    }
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
                "2020-01-31|2020/1/31|31/01/2020|1/31/2020|31.01.2020|31 Jan 2020|31 January 2020|31-Jan-2020|Jan 31, 2020|January 31, 2020|01 31, 2020|20200131|2020013100|20200131.0|2020013100.00",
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
                "Fri Jan 31 11:05:00 -0700 2020|20200131T180500Z|2020-02-01T03:05+09:00[Asia/Tokyo]|2020-02-01T03:05[Asia/Tokyo]",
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
                assert_eq!(text.parse(), Ok(Timestamp(expected)));
            }
        }
    }

    #[test]
    fn what_is_unclear_is_not_guessed() {
        assert_eq!(TimeFormat::guess(&[b"03/04/2020"]).unwrap().len(), 2);
        for (text, flag) in [
            ("43861", "--time-unit excel"),
            ("18292", "--time-unit (s,"),
            ("2020-01-31 18:05[Asia/Atlantis]", "--time-format"),
            ("31/01/20", "--time-format"),
            ("2020-01-31 18:05 EST", "--time-format"),
        ] {
            assert!(TimeFormat::guess(&[text.as_bytes()]).unwrap_err().contains(flag), "{text}");
        }
    }
}
