//! Tests on repeated measures. A variant's *column* holds each participant's satisfaction with it.

use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use crate::number::counted;

/// The chance of any false finding among all the pairs.
pub const ALPHA: f64 = 0.05;
/// A smaller spread or difference, in points of satisfaction, is only rounding.
const ROUNDING: f64 = 1e-9;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Values as their mean and their deviations from it.
pub struct Centred {
    pub mean: f64,
    deviations: Vec<f64>,
}

impl Centred {
    pub fn new(values: &[f64]) -> Self {
        let mean = mean(values);
        Self { mean, deviations: values.iter().map(|value| value - mean).collect() }
    }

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

/// A two-sided paired t-test, as one of several.
#[derive(Debug, Clone, Copy)]
pub struct PairedTest {
    pub t: f64,
    pub p: f64,
    /// `p` times the number of tests, at most 1.
    pub p_bonferroni: f64,
    /// Widened likewise, so it leaves out zero just where the corrected test is significant.
    pub interval: (f64, f64),
}

impl PairedTest {
    /// `None` unless the differences vary.
    pub fn of(differences: &Centred, tests: usize) -> Option<Self> {
        let (mean, error) = (differences.mean, differences.error()?);
        let students = StudentsT::new(0.0, 1.0, (differences.deviations.len() - 1) as f64).ok()?;
        let p_of = |t: f64| 2.0 * students.sf(t.abs());
        // Bisection is exact to the last digits, which statrs's `inverse_cdf` is not.
        let (_, critical) =
            (0..64).fold((0.0, 1e4), |(low, high), _| match f64::midpoint(low, high) {
                middle if p_of(middle) * tests as f64 > ALPHA => (middle, high),
                middle => (low, middle),
            });
        let (t, margin) = (mean / error, critical * error);
        let p = p_of(t);
        let interval = (mean - margin, mean + margin);
        Some(Self { t, p, p_bonferroni: (p * tests as f64).min(1.0), interval })
    }

    pub fn is_significant(&self) -> bool {
        self.p_bonferroni < ALPHA
    }
}

/// Hotelling's test of whether all variants satisfy alike.
///
/// With `n` participants, whose `r` differences from the first variant have the means `d` and the
/// covariance `S`: `T² = n d' S⁻¹ d`, and `F = T² (n − r) / (r (n − 1))` on `r` and `n − r` degrees
/// of freedom.
#[derive(Debug, Clone, Copy)]
pub struct Manova {
    pub t_squared: f64,
    pub f: f64,
    pub freedom: (usize, usize),
    pub p: f64,
    /// The differences that were left out, since the others determine them for every participant.
    pub redundant: usize,
}

impl Manova {
    /// The test, or why there is none.
    pub fn of(columns: &[Vec<f64>]) -> Result<Self, String> {
        let (variants, n) = (columns.len(), columns[0].len());
        if variants == 1 {
            return Err("all variants gave the same lists".into());
        }
        if n <= variants {
            return Err(format!(
                "it needs more participants than variants, and has {} for {variants} variants",
                counted(n as u64, "participant")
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
        let pair = PairedTest::of(&Centred::difference(&A, &B), 1).unwrap();
        assert_eq!((manova.freedom, manova.redundant), ((1, 5), 1));
        assert!((manova.t_squared - pair.t.powi(2)).abs() + (manova.p - pair.p).abs() < 1e-9);
    }

    #[test]
    fn differences_that_never_vary_get_no_test() {
        let shifted = A.map(|a| a + 0.1);
        assert!(PairedTest::of(&Centred::difference(&A, &shifted), 1).is_none());
        let why = |columns: &[[f64; 6]]| {
            Manova::of(&Vec::from_iter(columns.iter().map(Vec::from))).unwrap_err()
        };
        assert!(why(&[A, B, shifted]).contains("singular"));
        assert!(why(&[A, A]).contains("no participant scored"));
    }
}
