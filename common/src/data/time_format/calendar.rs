//! Times that are written as a date, perhaps with a time of day and a zone.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};

const CLOCKS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A date and a time of day, as the time since 1970.
#[derive(Clone, Copy)]
pub struct CalendarTime {
    seconds: i64,
    nanoseconds: i64,
}

impl CalendarTime {
    #[inline]
    fn new(date: Date, time: Time, offset: Option<Offset>) -> Option<Self> {
        let midnight = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
        let minutes = i64::from(time.hour()) * 60 + i64::from(time.minute());
        let offset = i64::from(offset.map_or(0, Offset::seconds));
        let seconds = midnight + minutes * 60 + i64::from(time.second()) - offset;
        // `%Y` also takes two digits, which are never meant as that year.
        (date.year() >= 1_000)
            .then_some(Self { seconds, nanoseconds: time.subsec_nanosecond().into() })
    }

    #[inline]
    pub fn milliseconds(self) -> i64 {
        self.seconds * 1_000 + (self.nanoseconds + 500_000) / 1_000_000
    }

    pub fn nanoseconds(self) -> Option<i64> {
        self.seconds.checked_mul(1_000_000_000)?.checked_add(self.nanoseconds)
    }
}

/// Reads a text that a `strftime` format describes in full.
pub fn in_format(format: &str, text: &[u8]) -> Option<CalendarTime> {
    let parsed = BrokenDownTime::parse(format, text).ok()?;
    let (civil, offset) = match parsed.to_datetime() {
        Ok(civil) if parsed.offset().is_some() || parsed.iana_time_zone().is_none() => {
            (civil, parsed.offset())
        }
        Ok(_) => (Offset::UTC.to_datetime(parsed.to_zoned_datetime().ok()?.timestamp()), None),
        Err(_) => (Offset::UTC.to_datetime(parsed.to_timestamp().ok()?), None),
    };
    CalendarTime::new(civil.date(), civil.time(), offset)
}

/// Reads a date in this format, with any time of day and any zone after it.
pub fn date_and_clock(format: &str, text: &[u8]) -> Option<CalendarTime> {
    let (date, rest) = plain_date(format, text).or_else(|| any_date(format, text))?;
    let (time, zone) = match rest {
        [] => return CalendarTime::new(date, Time::midnight(), None),
        [b'[', ..] => (Time::midnight(), rest),
        [b'T' | b't' | b' ' | b',', rest @ ..] => {
            plain_clock(rest).or_else(|| any_clock(rest.trim_ascii()))?
        }
        _ => return None,
    };
    let offset = match zone {
        b"" => Offset::UTC,
        [b'[', name @ .., b']'] => {
            let zone = TimeZone::get(str::from_utf8(name).ok()?).ok()?;
            let utc = Offset::UTC.to_datetime(zone.to_timestamp(date.to_datetime(time)).ok()?);
            return CalendarTime::new(utc.date(), utc.time(), None);
        }
        // Beside an offset, a zone's name adds nothing.
        [.., b']'] => offset(zone.split(|&byte| byte == b'[').next()?)?,
        _ => offset(zone)?,
    };
    CalendarTime::new(date, time, Some(offset))
}

/// The date at the start of the text, and what follows it.
fn any_date<'a>(format: &str, text: &'a [u8]) -> Option<(Date, &'a [u8])> {
    let (date, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    Some((date.to_date().ok()?, &text[length..]))
}

/// The same for `2020-01-31` alone, several times as fast.
#[inline]
fn plain_date<'a>(format: &str, text: &'a [u8]) -> Option<(Date, &'a [u8])> {
    let (&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2], rest) = text.split_first_chunk()? else {
        return None;
    };
    let year = 100 * i16::from(two_digits(y1, y2)?) + i16::from(two_digits(y3, y4)?);
    let date = Date::new(year, two_digits(m1, m2)?, two_digits(d1, d2)?).ok()?;
    (format == "%Y-%m-%d").then_some((date, rest))
}

/// As [`any_clock`] for `18:05:00`, if at most an offset follows it.
#[inline]
fn plain_clock(text: &[u8]) -> Option<(Time, &[u8])> {
    let (&[h1, h2, b':', m1, m2, b':', s1, s2], rest @ ([] | [b'Z' | b'+' | b'-', ..])) =
        text.split_first_chunk()?
    else {
        return None;
    };
    let time = Time::new(two_digits(h1, h2)?, two_digits(m1, m2)?, two_digits(s1, s2)?, 0);
    Some((time.ok()?, rest))
}

#[inline]
fn two_digits(tens: u8, ones: u8) -> Option<i8> {
    (tens.is_ascii_digit() && ones.is_ascii_digit())
        .then(|| (10 * (tens - b'0') + (ones - b'0')) as i8)
}

/// The time of day at the start of the text, and what follows it.
fn any_clock(text: &[u8]) -> Option<(Time, &[u8])> {
    // Most clocks have 24 hours, and then trying the others first would double the time.
    let may_have_12_hours = text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'm'));
    let clocks = if may_have_12_hours { &CLOCKS[..] } else { &CLOCKS[2..] };
    let (clock, length) =
        clocks.iter().find_map(|clock| BrokenDownTime::parse_prefix(clock, text).ok())?;
    Some((clock.to_time().ok()?, text[length..].trim_ascii()))
}

#[inline]
fn offset(text: &[u8]) -> Option<Offset> {
    match text {
        b"Z" | b"z" | b"UTC" | b"GMT" => Some(Offset::UTC),
        _ => ["%:z", "%z", "%:::z"]
            .iter()
            .find_map(|format| BrokenDownTime::parse(format, text).ok())?
            .offset(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_readings_agree_with_the_general_ones() {
        let (mut rng, mut quick) = (fastrand::Rng::with_seed(1), [0; 2]);
        let mut spoiled = |text: &str| {
            let mut text = text.as_bytes().to_vec();
            for _ in 0..3 {
                let at = rng.usize(..text.len());
                text[at] = *rng.choice(b"01234567890123:-. ").unwrap();
            }
            text
        };
        for _ in 0..20_000 {
            let (date, clock) = (spoiled("2020-02-28 1"), spoiled("21:59:50+09"));
            if let Some(found) = plain_date("%Y-%m-%d", &date) {
                assert_eq!(Some(found), any_date("%Y-%m-%d", &date));
                quick[0] += 1;
            }
            if let Some((time, rest)) = plain_clock(&clock) {
                assert_eq!(Some((time, rest.trim_ascii())), any_clock(&clock));
                quick[1] += 1;
            }
        }
        assert!(quick.iter().all(|&count| count > 1_000), "{quick:?}");
        assert_eq!(plain_date("%Y-%d-%m", b"2020-01-02"), None);
    }
}
