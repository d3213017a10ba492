//! Predictions reduced to counts and integer sums, which add up the same in any order.

use std::ops::AddAssign;

use crate::{Case, CaseOutcomes, Interval, Outcome, Plan, Run, Span};

/// Errors and their changes are counted in units of `1 / NANO` of a rating point.
const NANO: f64 = 1e9;

/// The count, sum and sum of squares of some values, each rounded to 9 places.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Moments {
    /// How many values there are.
    pub count: i64,
    /// Their sum, in units of `1e-9`.
    pub sum: i128,
    /// The sum of their squares, in units of `1e-18`.
    pub squares: i128,
}

impl Moments {
    /// The moments of one value.
    pub fn of(value: f64) -> Self {
        let units = i128::from((value * NANO).round_ties_even() as i64);
        Self { count: 1, sum: units, squares: units * units }
    }

    /// `None` without values.
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / self.count as f64 / NANO)
    }

    /// `None` without values.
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

    fn negated(self) -> Self {
        Self { count: -self.count, sum: -self.sum, squares: -self.squares }
    }
}

impl AddAssign for Moments {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }
}

/// The scores of one setting at one `k`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SettingScores {
    /// The absolute errors of the predicted cases.
    pub errors: Moments,
    /// The comparison with `full`: the changes in absolute error, on the cases that both predict.
    pub changes: Moments,
}

impl AddAssign for SettingScores {
    fn add_assign(&mut self, other: Self) {
        self.errors += other.errors;
        self.changes += other.changes;
    }
}

/// The scores of some cases, for the whole plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scores {
    /// The number of cases.
    pub tests: u64,
    /// The cases that came within an hour of the user's previous rating.
    pub within_hour: u64,
    /// For each setting, the training ratings that the cases' users keep.
    pub ratings_kept: Vec<u64>,
    /// For each of the plan's `k`, the scores of each setting.
    pub by_k: Vec<Vec<SettingScores>>,
}

impl Scores {
    /// The scores of no cases.
    pub fn empty(plan: &Plan) -> Self {
        let settings = plan.grid.size().into();
        Self {
            tests: 0,
            within_hour: 0,
            ratings_kept: vec![0; settings],
            by_k: vec![vec![SettingScores::default(); settings]; plan.ks.len()],
        }
    }

    /// Adds the scores of other cases.
    pub fn merge(&mut self, other: &Self) {
        self.tests += other.tests;
        self.within_hour += other.within_hour;
        for (ours, theirs) in self.ratings_kept.iter_mut().zip(&other.ratings_kept) {
            *ours += theirs;
        }
        for (ours, theirs) in self.by_k.iter_mut().flatten().zip(other.by_k.iter().flatten()) {
            *ours += *theirs;
        }
    }
}

/// Scores cases one by one. It holds each setting's difference from the one before, so a run of
/// settings costs the same whatever its length.
pub(crate) struct Scorer {
    tests: u64,
    within_hour: u64,
    ratings_kept: Vec<i64>,
    by_k: Vec<Vec<SettingScores>>,
}

impl Scorer {
    pub fn new(plan: &Plan) -> Self {
        let ratings_kept = vec![0; plan.grid.size().into()];
        Self { tests: 0, within_hour: 0, ratings_kept, by_k: Scores::empty(plan).by_k }
    }

    pub fn add(&mut self, case: &Case, outcomes: &CaseOutcomes) {
        self.tests += 1;
        self.within_hour += u64::from(case.pause.is_some_and(|pause| pause <= Interval::HOUR));
        let mut before = 0;
        for cut in case.cuts.iter().rev() {
            self.ratings_kept[usize::from(cut.span.start)] += i64::from(cut.length) - before;
            before = cut.length.into();
        }

        let error = |run: &Run| match run.outcome {
            Outcome::Predicted { value, .. } => Some((value - outcomes.rating.value()).abs()),
            Outcome::Missing(_) => None,
        };
        for (runs, differences) in outcomes.runs.iter().zip(&mut self.by_k) {
            let baseline = error(&runs[0]);
            for (span, error) in runs.iter().filter_map(|run| Some((run.span, error(run)?))) {
                let changes = baseline.map(|full| Moments::of(error - full)).unwrap_or_default();
                add_over(differences, span, SettingScores { errors: Moments::of(error), changes });
            }
        }
    }

    pub fn finish(self) -> Scores {
        let Self { tests, within_hour, ratings_kept, by_k } = self;
        let ratings_kept = running_sums(ratings_kept).map(|kept| kept as u64).collect();
        let by_k =
            by_k.into_iter().map(|differences| running_sums(differences).collect()).collect();
        Scores { tests, within_hour, ratings_kept, by_k }
    }
}

fn running_sums<T: Copy + Default + AddAssign>(differences: Vec<T>) -> impl Iterator<Item = T> {
    differences.into_iter().scan(T::default(), |sum, difference| {
        *sum += difference;
        Some(*sum)
    })
}

fn add_over(differences: &mut [SettingScores], span: Span, scores: SettingScores) {
    differences[usize::from(span.start)] += scores;
    if let Some(after) = differences.get_mut(usize::from(span.end)) {
        *after +=
            SettingScores { errors: scores.errors.negated(), changes: scores.changes.negated() };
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
