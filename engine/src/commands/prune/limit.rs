//! `--max-removed`: a guard against a cut that takes far more than was meant.

use std::str::FromStr;

use raisweep_common::decimal::{self, grouped};

const MILLION: u64 = 1_000_000;

/// The largest share of the rows that may be dropped, written `20%` or `0.2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RemovalLimit {
    millionths: u64,
}

impl FromStr for RemovalLimit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, unit, most) = match text.trim().strip_suffix('%') {
            Some(percent) => (percent, MILLION / 100, MILLION),
            // A bare 1 could be meant as 1%, or as one row.
            None => (text, MILLION, MILLION - 1),
        };
        let millionths =
            decimal::times(number.trim().as_bytes(), unit).and_then(|share| share.try_into().ok());
        let limit = millionths.filter(|&share| share <= most).map(|millionths| Self { millionths });
        limit.ok_or_else(|| "write a share of the rows from 0% to 100%, such as 20%".into())
    }
}

impl RemovalLimit {
    /// Fails with a message if so many of the rows are too many.
    pub(super) fn check(self, dropped: u64, rows: u64) -> Result<(), String> {
        if u128::from(dropped) * u128::from(MILLION)
            <= u128::from(self.millionths) * u128::from(rows)
        {
            return Ok(());
        }
        Err(format!(
            "the cut would drop {} of its {} rows ({:.1}%), which is more than --max-removed {}%; \
             nothing was written",
            grouped(dropped),
            grouped(rows),
            100.0 * dropped as f64 / rows as f64,
            self.millionths as f64 / 1e4,
        ))
    }
}
