//! Times that are written as numbers.

use std::str::FromStr;

use crate::{Interval, decimal};

/// Spreadsheets count days from 30 December 1899, so this is 1 January 1970.
pub const SPREADSHEET_1970: i64 = 25_569;
const DAY: i64 = Interval::DAY.0 as i64;

/// The unit of a number that counts from 1970, or in a spreadsheet, from 1899.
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
    /// `excel`
    SpreadsheetDays,
}

impl TimeUnit {
    pub(super) const NAMES: [(Self, &str, &str); 6] = [
        (Self::Seconds, "s", "seconds"),
        (Self::Milliseconds, "ms", "milliseconds"),
        (Self::Microseconds, "us", "microseconds"),
        (Self::Nanoseconds, "ns", "nanoseconds"),
        (Self::Days, "d", "days"),
        (Self::SpreadsheetDays, "excel", "spreadsheet days"),
    ];

    #[inline(always)]
    pub(super) fn milliseconds(self, text: &[u8]) -> Option<i64> {
        match self {
            Self::Days => decimal::times(text, DAY as u64),
            Self::SpreadsheetDays => {
                decimal::times(text, DAY as u64)?.checked_sub(SPREADSHEET_1970 * DAY)
            }
            Self::Seconds => decimal::fixed::<3>(text),
            _ => self.of_whole(decimal::fixed::<0>(text)?),
        }
    }

    #[inline]
    pub(super) fn of_whole(self, number: i64) -> Option<i64> {
        let per = |units: i64| Some(number.checked_add(units / 2)?.div_euclid(units));
        match self {
            Self::Days => number.checked_mul(DAY),
            Self::SpreadsheetDays => number.checked_sub(SPREADSHEET_1970)?.checked_mul(DAY),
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
        found
            .map(|found| found.0)
            .ok_or_else(|| "write s, ms, us, ns or d, or for a spreadsheet's dates, excel".into())
    }
}
