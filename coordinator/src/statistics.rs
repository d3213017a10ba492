//! The paired t-test, and Holm's correction.

use raisweep_common::Moments;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A two-sided test of whether some changes average zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TTest {
    /// The low end of the mean's 95% interval.
    pub ci_low: f64,
    /// Its high end.
    pub ci_high: f64,
    /// The p-value of this test alone.
    pub p: f64,
    /// The p-value after Holm's correction for the other settings tested.
    pub p_holm: f64,
}

impl TTest {
    /// `None` with fewer than two distinct changes. The test is not yet corrected.
    pub(crate) fn of(changes: &Moments) -> Option<Self> {
        let (mean, error) = (changes.mean()?, changes.standard_error()?);
        let t = StudentsT::new(0.0, 1.0, (changes.count - 1) as f64).ok()?;
        let (margin, p) = (t.inverse_cdf(0.975) * error, 2.0 * t.sf((mean / error).abs()));
        Some(Self { ci_low: mean - margin, ci_high: mean + margin, p, p_holm: p })
    }
}

/// Sets each `p_holm`. Each inner list holds copies of one test, which count once.
pub(crate) fn correct(mut tests: Vec<Vec<&mut TTest>>) {
    tests.sort_by(|a, b| a[0].p.total_cmp(&b[0].p));
    let (count, mut corrected) = (tests.len(), 0f64);
    for (rank, copies) in tests.into_iter().enumerate() {
        corrected = corrected.max(copies[0].p * (count - rank) as f64).min(1.0);
        copies.into_iter().for_each(|test| test.p_holm = corrected);
    }
}
