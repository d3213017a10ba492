//! The paired t-test, and Holm's correction.

use std::cell::RefCell;
use std::collections::HashMap;

use raisweep_common::{Metric, Moments};
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

/// A change is significant if its corrected p-value is below this level.
pub const SIGNIFICANCE: f64 = 0.05;

/// The most critical values that a thread remembers.
const MOST_REMEMBERED: usize = 4_096;

/// A two-sided test of whether some changes average zero.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TTest {
    /// The low end of the mean's 95% interval.
    pub ci_low: f64,
    /// The high end of the mean's 95% interval.
    pub ci_high: f64,
    /// The p-value of this test alone.
    pub p: f64,
    /// The p-value after Holm's correction for the other settings tested.
    pub p_holm: f64,
}

impl TTest {
    /// The least and the greatest gain in `metric` that the interval allows.
    pub fn gains(self, metric: Metric) -> (f64, f64) {
        let (a, b) = (metric.gain(self.ci_low), metric.gain(self.ci_high));
        (a.min(b), a.max(b))
    }

    /// Tests the mean of `changes`, uncorrected. `None` with fewer than two distinct changes.
    pub(crate) fn of(changes: &Moments) -> Option<Self> {
        Self::new(changes.mean()?, changes.standard_error()?, changes.count as usize, SIGNIFICANCE)
    }

    /// Tests the `mean` of `count` changes. The interval misses the true mean with chance `alpha`,
    /// which is at most [`SIGNIFICANCE`].
    pub(crate) fn new(mean: f64, standard_error: f64, count: usize, alpha: f64) -> Option<Self> {
        let t = StudentsT::new(0.0, 1.0, count.checked_sub(1)? as f64).ok()?;
        let margin = remembered_critical_value(&t, alpha / 2.0) * standard_error;
        let p = 2.0 * t.sf((mean / standard_error).abs());
        Some(Self { ci_low: mean - margin, ci_high: mean + margin, p, p_holm: p })
    }
}

/// [`critical_value`], found once for each distribution and tail. The rows of a large grid mostly
/// have the same numbers of users, and finding the value costs several times the rest of a test.
fn remembered_critical_value(t: &StudentsT, tail: f64) -> f64 {
    thread_local! {
        static FOUND: RefCell<HashMap<[u64; 2], f64>> = RefCell::default();
    }
    FOUND.with_borrow_mut(|found| {
        if found.len() >= MOST_REMEMBERED {
            found.clear();
        }
        let key = [t.freedom(), tail].map(f64::to_bits);
        *found.entry(key).or_insert_with(|| critical_value(t, tail))
    })
}

/// The value that `t` exceeds with chance `tail`, by Newton's method from below. statrs's own
/// `inverse_cdf` is several times too large at millions of degrees of freedom.
fn critical_value(t: &StudentsT, tail: f64) -> f64 {
    let mut value = 1.959;
    // The tail is convex, so no step overshoots.
    while let step = (t.sf(value) - tail) / t.pdf(value)
        && step > 1e-10
    {
        value += step;
    }
    value
}

/// Sets each `p_holm`. Each inner list holds copies of one test, which count once.
pub(crate) fn correct_by_holm(mut tests: Vec<Vec<&mut TTest>>) {
    tests.sort_by(|a, b| a[0].p.total_cmp(&b[0].p));
    let (count, mut corrected) = (tests.len(), 0f64);
    for (rank, copies) in tests.into_iter().enumerate() {
        corrected = corrected.max(copies[0].p * (count - rank) as f64).min(1.0);
        copies.into_iter().for_each(|test| test.p_holm = corrected);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tests `up` changes of 1, `down` changes of -1 and `same` changes of 0.
    fn test_of(up: i64, down: i64, same: i64) -> TTest {
        let (sum, squares) = (i128::from(up - down), i128::from(up + down));
        let changes = Moments {
            count: up + down + same,
            sum: sum * 10i128.pow(9),
            squares: squares * 10i128.pow(18),
        };
        TTest::of(&changes).unwrap()
    }

    #[test]
    fn agrees_with_scipy_from_two_cases_to_millions() {
        // From scipy.stats.ttest_1samp.
        for ((up, down, same), ci_high, p) in [
            ((1, 0, 1), 6.853102368e+00, 5.000000000e-01),
            ((7, 2, 3), 9.204903423e-01, 9.601366566e-02),
            ((400, 100, 500), 3.397542683e-01, 5.278093991e-45),
            ((50_000, 49_450, 200_000), 3.900780221e-03, 8.114940575e-02),
            ((50_000, 49_990, 200_000), 2.099295224e-03, 9.747716814e-01),
            ((2_000_000, 1_996_400, 4_000_000), 9.401935431e-04, 7.173274375e-02),
        ] {
            let test = test_of(up, down, same);
            assert!((test.ci_high / ci_high - 1.0).abs() < 1e-7, "{test:?}");
            assert!((test.p / p - 1.0).abs() < 1e-7, "{test:?}");
        }
    }

    #[test]
    fn a_far_tail_is_found_with_one_degree_of_freedom() {
        // With one degree of freedom, t follows Cauchy's distribution.
        let exact = 1.0 / (std::f64::consts::PI * 0.5e-4).tan();
        let usual = TTest::new(0.0, 1.0, 2, SIGNIFICANCE).unwrap();
        assert!((usual.ci_high - 12.706_204_7).abs() < 1e-6, "{usual:?}");
        let test = TTest::new(0.0, 1.0, 2, 1e-4).unwrap();
        assert!((test.ci_high / exact - 1.0).abs() < 1e-9, "{test:?}");
    }

    #[test]
    fn holm_counts_copies_once_and_never_falls() {
        let mut tests = [0.04, 0.01, 0.01, 0.03, 0.9].map(|p| TTest {
            ci_low: 0.0,
            ci_high: 0.0,
            p,
            p_holm: p,
        });
        correct_by_holm(
            tests.chunk_by_mut(|a, b| a.p == b.p).map(|same| same.iter_mut().collect()).collect(),
        );
        assert_eq!(tests.map(|test| test.p_holm), [0.09, 0.04, 0.04, 0.09, 0.9]);
    }
}
