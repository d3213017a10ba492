//! Numbers as text.

use std::borrow::Cow;
use std::fmt::NumBuffer;

pub use raisweep_common::decimal::grouped;

/// The powers that give nine digits to the numbers from 10^-5 on.
const POWERS_OF_TEN: [f64; 14] =
    [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13];

/// The nearest number with nine significant digits, which is how files hold numbers.
pub fn nine_digits(value: f64) -> f64 {
    if let Some((digits, places)) = quick_digits(value) {
        return f64::from(digits) / POWERS_OF_TEN[places];
    }
    // Adding zero turns -0 into 0.
    format!("{value:.8e}").parse::<f64>().unwrap_or(value) + 0.0
}

/// [`nine_digits`], written as briefly as it can be.
pub fn for_file(value: f64) -> String {
    briefly(nine_digits(value))
}

/// Appends what [`for_file`] gives.
#[inline]
pub fn push_for_file(text: &mut Vec<u8>, value: f64) {
    let Some((mut digits, mut places)) = quick_digits(value) else {
        return text.extend_from_slice(
            if value == 0.0 { "0".into() } else { Cow::from(for_file(value)) }.as_bytes(),
        );
    };
    while places > 0 && digits % 10 == 0 {
        (digits, places) = (digits / 10, places - 1);
    }
    let mut buffer = NumBuffer::new();
    let digits = digits.format_into(&mut buffer).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    text.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if places > 0 {
        text.extend_from_slice(&b".0000"[..1 + places - fraction.len()]);
        text.extend_from_slice(fraction);
    }
}

/// A positive number's nine significant digits, and how many places they reach after the point.
/// `None` for a number that is very small or large, or too near a tie for this arithmetic.
#[inline]
fn quick_digits(value: f64) -> Option<(u32, usize)> {
    let places = POWERS_OF_TEN.iter().filter(|&&power| value * power < 1e8).count();
    let scaled = value * POWERS_OF_TEN.get(places)?;
    let digits = (scaled + 0.5) as u32;
    (scaled < 1e9 && (scaled - f64::from(digits)).abs() < 0.4999).then_some((digits, places))
}

/// A number in the fewest characters that keep all of its digits.
pub fn briefly(value: f64) -> String {
    match value {
        small if small != 0.0 && small.abs() < 1e-5 => format!("{small:e}"),
        value => value.to_string(),
    }
}

/// `1 user`, `1,200 users`
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A percentage with one decimal. Only an exact 0 is shown as 0.0%, and only an exact 1 as 100.0%.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        few if few > 0.0 && few < 0.05 => "<0.1%".into(),
        most if (99.95..100.0).contains(&most) => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// A number of bytes, to two significant digits: `590 kB`, `1.9 MB`
pub fn size(bytes: f64) -> String {
    let rounded = format!("{:.1e}", bytes.round()).parse().unwrap_or(bytes);
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (unit, name) = units.into_iter().find(|unit| rounded >= unit.0).unwrap_or((1.0, "bytes"));
    format!("{} {name}", rounded / unit)
}

/// `+1.25%`
pub fn signed_percent(share: f64) -> String {
    format!("{:+.2}%", 100.0 * share + 0.0)
}

/// A score: `0.8527`
pub fn score(value: f64) -> String {
    format!("{value:.4}")
}

/// A change in a score: `-0.0195`
pub fn signed(change: f64) -> String {
    format!("{change:+.4}")
}

/// `.037`, or `<.001`
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<.001".into() } else { format!("{p:.3}").trim_start_matches('0').into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_get_nine_significant_digits() {
        let values = [2.0 / 3.0, 4.0, -0.0, 182.5, -0.000_311_190_542_4, 1.234_567_891e-30];
        let texts = ["0.666666667", "4", "0", "182.5", "-0.000311190542", "1.23456789e-30"];
        assert_eq!(values.map(for_file), texts);
    }

    #[test]
    fn the_quick_way_gives_the_digits_of_the_standard_library() {
        let spread = (1..200_000).map(|at| f64::from(at).sin() * 10f64.powi(at % 19 - 8));
        let round = (-9..12).flat_map(|power| {
            [1.0, 0.999_999_999_6, 1.000_000_005, 2.5].map(|of| of * 10f64.powi(power))
        });
        for value in spread.chain(round).chain([0.0, f64::INFINITY]) {
            let (expected, mut text) = (format!("{value:.8e}").parse().unwrap(), Vec::new());
            push_for_file(&mut text, value);
            assert_eq!((nine_digits(value), text), (expected, briefly(expected).into_bytes()));
        }
    }

    #[test]
    fn screens_get_short_numbers() {
        assert_eq!([7, 1_000, 20_000_263].map(grouped), ["7", "1,000", "20,000,263"]);
        let sizes = [56.4, 587_339.0, 999_999.0, 1_949_000_000.0];
        assert_eq!(sizes.map(size), ["56 bytes", "590 kB", "1 MB", "1.9 GB"]);
        let shares = [0.0, 0.0001, 0.6317, 0.9999, 1.0];
        assert_eq!(shares.map(percent), ["0.0%", "<0.1%", "63.2%", ">99.9%", "100.0%"]);
    }
}
