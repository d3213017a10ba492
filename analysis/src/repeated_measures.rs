//! A survey's statistics, in which every participant scores every variant. A variant's *column*
//! holds each participant's mean score for that variant.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::t_test::{SIGNIFICANCE, TTest};

/// A smaller spread or difference, in points of satisfaction, is only rounding.
const ROUNDING: f64 = 1e-9;

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Values as their mean and their deviations from it.
pub struct Centred {
    /// The mean of the values.
    pub mean: f64,
    deviations: Vec<f64>,
}

impl Centred {
    /// Centres `values` on their mean.
    pub fn new(values: &[f64]) -> Self {
        let mean = mean(values);
        Self { mean, deviations: values.iter().map(|value| value - mean).collect() }
    }

    /// Centres the differences `first[i] - second[i]`.
    pub fn difference(first: &[f64], second: &[f64]) -> Self {
        Self::new(&Vec::from_iter(first.iter().zip(second).map(|(a, b)| a - b)))
    }

    fn covariance(&self, other: &Self) -> f64 {
        let products = self.deviations.iter().zip(&other.deviations).map(|(a, b)| a * b);
        products.sum::<f64>() / (self.deviations.len() - 1) as f64
    }

    /// The sample's standard deviation. `None` for a single value.
    pub fn spread(&self) -> Option<f64> {
        (self.deviations.len() > 1).then(|| self.covariance(self).sqrt())
    }

    /// Takes away what a regression on `other` explains.
    fn remove(&mut self, other: &Self) {
        let slope = self.covariance(other) / other.covariance(other);
        self.mean -= slope * other.mean;
        self.deviations.iter_mut().zip(&other.deviations).for_each(|(a, b)| *a -= slope * b);
    }

    /// The standard error of the mean. `None` unless the values vary.
    fn error(&self) -> Option<f64> {
        let spread = self.spread().filter(|&spread| spread > ROUNDING)?;
        Some(spread / (self.deviations.len() as f64).sqrt())
    }
}

/// One of several paired t-tests, with Bonferroni's correction.
#[derive(Debug, Clone, Copy)]
pub struct BonferroniTest {
    /// The mean difference over its standard error.
    pub t: f64,
    /// The p-value of this test alone.
    pub p: f64,
    /// `p` times the number of tests, at most 1.
    pub p_bonferroni: f64,
    /// The mean's interval, widened so that it leaves out zero just where the corrected test is
    /// significant.
    pub interval: (f64, f64),
}

impl BonferroniTest {
    /// Tests `differences` as one of `tests` comparisons. `None` unless the differences vary.
    pub fn of(differences: &Centred, tests: usize) -> Option<Self> {
        let (mean, error, tests) = (differences.mean, differences.error()?, tests as f64);
        let TTest { ci_low, ci_high, p, .. } =
            TTest::new(mean, error, differences.deviations.len(), SIGNIFICANCE / tests)?;
        let p_bonferroni = (p * tests).min(1.0);
        Some(Self { t: mean / error, p, p_bonferroni, interval: (ci_low, ci_high) })
    }

    /// Whether the difference is significant after the correction.
    pub fn is_significant(&self) -> bool {
        self.p_bonferroni < SIGNIFICANCE
    }
}

/// Hotelling's test of whether all variants satisfy alike.
///
/// With `n` participants, whose `r` differences from the first variant have the means `d` and the
/// covariance `S`: `T² = n d' S⁻¹ d`, and `F = T² (n − r) / (r (n − 1))` on `r` and `n − r` degrees
/// of freedom.
#[derive(Debug, Clone, Copy)]
pub struct Manova {
    /// Hotelling's T².
    pub t_squared: f64,
    /// The F statistic.
    pub f: f64,
    /// The degrees of freedom of `f`.
    pub freedom: (usize, usize),
    /// The p-value.
    pub p: f64,
    /// The differences that were left out, since the others determine them for every participant.
    pub redundant: usize,
}

impl Manova {
    /// Tests the columns of all variants. The error says in words why no test is possible.
    pub fn of(columns: &[Vec<f64>]) -> Result<Self, String> {
        let (variants, n) = (columns.len(), columns[0].len());
        if variants == 1 {
            return Err("all variants gave the same lists".into());
        }
        if n <= variants {
            return Err(format!(
                "it needs more participants than variants, and has {n} participant{} for \
                 {variants} variants",
                if n == 1 { "" } else { "s" }
            ));
        }
        // Gram-Schmidt makes the differences uncorrelated, and T² the sum of their t².
        let (mut independent, mut t_squared) = (Vec::new(), 0.0);
        for column in &columns[1..] {
            let mut rest = Centred::difference(column, &columns[0]);
            independent.iter().for_each(|earlier| rest.remove(earlier));
            if let Some(error) = rest.error() {
                t_squared += (rest.mean / error).powi(2);
                independent.push(rest);
            } else if rest.mean.abs() > ROUNDING {
                let why = "the covariance is singular: some combination of the variants differs by \
                           the same amount for every participant, so T² would be infinite";
                return Err(why.into());
            }
        }
        let rank = independent.len();
        let fisher = FisherSnedecor::new(rank as f64, (n - rank) as f64)
            .map_err(|_| "no participant scored any variant above another")?;
        let f = t_squared * (n - rank) as f64 / (rank * (n - 1)) as f64;
        let redundant = variants - 1 - rank;
        Ok(Self { t_squared, f, freedom: (rank, n - rank), p: fisher.sf(f), redundant })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: [f64; 6] = [5.0, 6.0, 4.5, 7.0, 3.0, 6.5];
    const B: [f64; 6] = [6.0, 8.0, 4.0, 9.5, 5.0, 7.0];

    #[test]
    fn a_variant_that_others_determine_adds_nothing() {
        let between = Vec::from_iter(A.iter().zip(B).map(|(a, b)| (a + 2.0 * b) / 3.0));
        let manova = Manova::of(&[A.into(), B.into(), between]).unwrap();
        let pair = BonferroniTest::of(&Centred::difference(&A, &B), 1).unwrap();
        assert_eq!((manova.freedom, manova.redundant), ((1, 5), 1));
        assert!((manova.t_squared - pair.t.powi(2)).abs() + (manova.p - pair.p).abs() < 1e-9);
    }

    #[test]
    fn differences_that_never_vary_get_no_test() {
        let shifted = A.map(|a| a + 0.1);
        assert!(BonferroniTest::of(&Centred::difference(&A, &shifted), 1).is_none());
        let why = |columns: &[[f64; 6]]| {
            Manova::of(&Vec::from_iter(columns.iter().map(Vec::from))).unwrap_err()
        };
        assert!(why(&[A, B, shifted]).contains("singular"));
        assert!(why(&[A, A]).contains("no participant scored"));
    }
}
