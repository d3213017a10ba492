//! Sums of values as integers, which add up the same in any order.

use derive_more::{Add, AddAssign, SubAssign};

/// Errors and their changes are counted in units of `1 / NANO` of a rating point.
const NANO: f64 = 1e9;

/// The count, sum and sum of squares of some values, each rounded to 9 places.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Add, AddAssign, SubAssign)]
pub struct Moments {
    /// How many values there are.
    pub count: i64,
    /// The sum of the values, in units of `1e-9`.
    pub sum: i128,
    /// The sum of the values' squares, in units of `1e-18`.
    pub squares: i128,
}

impl Moments {
    /// The moments of one value.
    pub fn of(value: f64) -> Self {
        Self::of_units(Self::units(value))
    }

    /// Rounds a value to a whole number of units of `1e-9`.
    pub(crate) fn units(value: f64) -> i64 {
        (value * NANO).round_ties_even() as i64
    }

    /// The value of a whole number of units of `1e-9`.
    pub(crate) fn value(units: i64) -> f64 {
        units as f64 / NANO
    }

    pub(crate) fn of_units(units: i64) -> Self {
        Self { count: 1, sum: units.into(), squares: i128::from(units) * i128::from(units) }
    }

    /// Replaces the values by one value, their mean. Empty moments stay empty.
    pub(crate) fn averaged(self) -> Self {
        self.mean().map(Self::of).unwrap_or_default()
    }

    /// The mean of the values. `None` without values.
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / self.count as f64 / NANO)
    }

    /// The square root of the values' mean square. `None` without values.
    pub fn root_mean_square(&self) -> Option<f64> {
        (self.count > 0).then(|| (self.squares as f64 / self.count as f64).sqrt() / NANO)
    }

    /// The standard error of the mean. `None` with fewer than two distinct values.
    pub fn standard_error(&self) -> Option<f64> {
        let count = i128::from(self.count);
        // Centring on a whole number near the mean is exact, so nothing cancels in floating point.
        let centre = self.sum.checked_div(count)?;
        let rest = self.sum - centre * count;
        let squares = self.squares - centre * (self.sum + rest);
        let n = self.count as f64;
        let spread = squares as f64 - (rest * rest) as f64 / n;
        (squares > 0).then(|| (spread / (n - 1.0) / n).sqrt() / NANO)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments(values: &[f64]) -> Moments {
        let mut all = Moments::default();
        values.iter().for_each(|&value| all += Moments::of(value));
        all
    }

    #[test]
    fn equal_values_have_no_standard_error() {
        for values in [&[][..], &[0.3], &[-0.1; 7], &[1e-10, -2e-10]] {
            assert_eq!(moments(values).standard_error(), None, "{values:?}");
        }
    }

    #[test]
    fn a_tiny_spread_around_a_large_mean_is_kept() {
        let error = moments(&[1_000.0, 1_000.000_000_001]).standard_error().unwrap();
        assert!((error - 0.5e-9).abs() < 1e-20, "{error}");
    }
}
