//! Scores as a table for each `k`, with each setting judged against the full history.

use std::fmt;

use raisweep_common::{K, Plan, Scores, Setting, SettingScores};

use crate::statistics::{TTest, correct};

/// Below this corrected p-value, a change counts as shown.
const SIGNIFICANCE: f64 = 0.05;

/// What pruning did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The error fell significantly, and coverage held.
    Better,
    /// Nearly as many cases are predicted, and the error rose by no more than the tolerance.
    Harmless,
    /// Coverage didn't hold, or the error rose significantly.
    Harmful,
    /// None of these was shown.
    Undecided,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Better => "better",
            Self::Harmless => "harmless",
            Self::Harmful => "harmful",
            Self::Undecided => "undecided",
        })
    }
}

/// A setting against the full history, on the cases that both predict.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Comparison {
    /// The number of those cases.
    pub paired: u64,
    /// Their mean change in absolute error; negative is better.
    pub delta_mae: Option<f64>,
    /// Its test.
    pub test: Option<TTest>,
    /// The paper's rule: a lower MAE, and coverage down by at most five points.
    pub applicable: bool,
    /// Our judgement.
    pub effect: Effect,
}

/// One setting's results at one `k`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row {
    /// The setting.
    pub setting: Setting,
    /// The training ratings that it keeps.
    pub ratings_kept: u64,
    /// The number of test cases.
    pub tests: u64,
    /// How many of them were predicted.
    pub predicted: u64,
    /// The mean absolute error of the predictions.
    pub mae: Option<f64>,
    /// Their root mean squared error.
    pub rmse: Option<f64>,
    /// `None` for the full history itself.
    pub comparison: Option<Comparison>,
}

impl Row {
    /// The share of the cases that were predicted.
    pub fn coverage(&self) -> f64 {
        self.predicted as f64 / self.tests as f64
    }

    fn compare(
        &self,
        full: &Self,
        scores: &SettingScores,
        test: Option<TTest>,
        plan: &Plan,
    ) -> Comparison {
        let delta_mae = scores.changes.mean();
        let coverage_holds = 20 * full.predicted.saturating_sub(self.predicted) <= self.tests;
        let shown = delta_mae.filter(|_| test.is_some_and(|test| test.p_holm < SIGNIFICANCE));
        let worst = test.map(|test| test.ci_high).or(delta_mae);
        let is_tolerable =
            worst.zip(full.mae).is_some_and(|(worst, mae)| worst <= plan.tolerance.points(mae));
        let effect = if coverage_holds && shown.is_some_and(|change| change < 0.0) {
            Effect::Better
        } else if 100 * self.predicted >= 99 * full.predicted && is_tolerable {
            Effect::Harmless
        } else if !coverage_holds || shown.is_some_and(|change| change > 0.0) {
            Effect::Harmful
        } else {
            Effect::Undecided
        };
        let applicable =
            coverage_holds && self.mae.zip(full.mae).is_some_and(|(ours, full)| ours < full);
        Comparison { paired: scores.changes.count as u64, delta_mae, test, applicable, effect }
    }
}

/// The results of one dataset at one `k`.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// The neighbourhood size.
    pub k: K,
    /// The full history, then the other settings from the mildest to the harshest.
    pub rows: Vec<Row>,
}

impl Table {
    /// A table for each of the plan's `k`.
    pub fn all(plan: &Plan, scores: &Scores) -> Vec<Self> {
        let table = |(&k, settings): (&K, &Vec<_>)| Self { k, rows: rows(plan, scores, settings) };
        plan.ks.iter().zip(&scores.by_k).map(table).collect()
    }

    /// The baseline.
    pub fn full(&self) -> &Row {
        &self.rows[0]
    }
}

fn rows(plan: &Plan, scores: &Scores, settings: &[SettingScores]) -> Vec<Row> {
    let kept = &scores.ratings_kept;
    let mut tests: Vec<_> =
        kept.iter().zip(settings).map(|(kept, s)| (kept, TTest::of(&s.changes))).collect();
    // Settings are nested, so those that keep as many ratings keep the same ones.
    let copies = tests.chunk_by_mut(|a, b| a.0 == b.0);
    correct(
        copies
            .filter_map(|same| same.iter_mut().map(|(_, test)| test.as_mut()).collect())
            .collect(),
    );

    let mut rows: Vec<Row> = Vec::new();
    for ((setting, own), (&ratings_kept, test)) in plan.grid.settings().zip(settings).zip(tests) {
        let row = Row {
            setting,
            ratings_kept,
            tests: scores.tests,
            predicted: own.errors.count as u64,
            mae: own.errors.mean(),
            rmse: own.errors.root_mean_square(),
            comparison: None,
        };
        rows.push(Row {
            comparison: rows.first().map(|full| row.compare(full, own, test, plan)),
            ..row
        });
    }
    rows
}
