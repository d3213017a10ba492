//! Numbers as text.

pub use raisweep_common::decimal::grouped;

/// The nearest number with nine significant digits, which is how files hold numbers.
pub fn nine_digits(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    format!("{value:.8e}").parse::<f64>().unwrap_or(value) + 0.0
}

/// [`nine_digits`], written as briefly as it can be.
pub fn for_file(value: f64) -> String {
    briefly(nine_digits(value))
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
    fn screens_get_short_numbers() {
        assert_eq!([7, 1_000, 20_000_263].map(grouped), ["7", "1,000", "20,000,263"]);
        let sizes = [56.4, 587_339.0, 999_999.0, 1_949_000_000.0];
        assert_eq!(sizes.map(size), ["56 bytes", "590 kB", "1 MB", "1.9 GB"]);
        let shares = [0.0, 0.0001, 0.6317, 0.9999, 1.0];
        assert_eq!(shares.map(percent), ["0.0%", "<0.1%", "63.2%", ">99.9%", "100.0%"]);
    }
}
