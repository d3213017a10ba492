//! Scores as a table for each `k`, with each setting judged against the full history.

use raisweep_common::{K, Metric, Moments, Plan, Scores, ScoresAtK, Treatment};
use serde::{Deserialize, Serialize};

use crate::row::Row;
use crate::stored;
use crate::t_test::{TTest, correct_by_holm};

/// The full history's score on the cases that came after a pause of some length.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PauseScore {
    /// The users who have such a case predicted.
    pub users: u64,
    /// The mean of those users' scores.
    #[serde(rename = "mae")]
    pub score: Option<f64>,
    /// The 95% interval of `score`.
    pub interval: Option<(f64, f64)>,
}

impl PauseScore {
    fn of(users: &Moments) -> Self {
        let interval = TTest::of(users).map(|test| (test.ci_low, test.ci_high));
        Self { users: users.count as u64, score: users.mean(), interval }
    }
}

/// The results of one dataset at one `k`, in one window or in all windows together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ResultTable {
    /// The neighbourhood size.
    pub k: K,
    /// The metric of every change, effect and verdict in the table.
    #[serde(default = "stored::default_metric", skip_serializing_if = "stored::is_default_metric")]
    pub metric: Metric,
    /// The full history, then kind by kind the settings, from the mildest to the harshest.
    pub rows: Vec<Row>,
    /// The full history's score for each of the [`GAP_BINS`](raisweep_common::GAP_BINS).
    pub by_pause: Vec<PauseScore>,
    /// Whether the verdict rests on validation.
    pub is_validated: bool,
    /// The setting that validation chose, if any kept coverage.
    pub chosen: Option<Treatment>,
}

impl ResultTable {
    /// The rating test's table for each of the plan's `k`. `validation` holds the scores on the
    /// inner holdout. Holm's correction covers the settings of one table.
    pub fn all(plan: &Plan, scores: &Scores, validation: Option<&Scores>) -> Vec<Self> {
        Self::by_metric(Metric::MAE, plan, scores, validation)
    }

    /// Like [`Self::all`], for `scores` that sum the values of `metric`.
    pub fn by_metric(
        metric: Metric,
        plan: &Plan,
        scores: &Scores,
        validation: Option<&Scores>,
    ) -> Vec<Self> {
        let at_k = |at: usize| {
            let of = |scores: &Scores| {
                Self::unjudged(metric, plan, plan.ks[at], &scores.by_k[at], scores.census.tests)
            };
            let mut table = of(scores);
            if let Some(inner) = validation.map(of) {
                table.is_validated = true;
                table.chosen = inner.best(None).map(|row| row.setting);
                for (row, inner) in table.rows.iter_mut().zip(&inner.rows) {
                    row.validation_delta = inner.delta();
                }
            }
            let full = table.full().clone();
            for row in &mut table.rows {
                row.judge(&full, metric, plan.tolerance, Some(row.setting) == table.chosen);
            }
            table
        };
        (0..plan.ks.len()).map(at_k).collect()
    }

    fn unjudged(metric: Metric, plan: &Plan, k: K, scores: &ScoresAtK, tests: u64) -> Self {
        let mut rows = Vec::new();
        for (series, settings) in plan.series().iter().zip(&scores.by_series) {
            // Every series starts with `full`, which is listed once.
            let new = series.treatments().zip(settings).skip(usize::from(!rows.is_empty()));
            rows.extend(
                new.map(|(setting, scores)| Row::new(setting, scores, tests, plan, metric)),
            );
        }
        // A rival model answers another question, so a large grid doesn't weaken its test.
        let rivals = rows.partition_point(|row| row.setting.rival().is_none());
        for family in <[_; 2]>::from(rows.split_at_mut(rivals)) {
            correct_rows(family, |row| row.comparison.as_mut()?.change.test.as_mut());
        }
        correct_rows(&mut rows, |row| row.comparison.as_mut()?.on_cut_users.test.as_mut());
        correct_rows(&mut rows, |row| row.against_control.as_mut()?.test.as_mut());
        let by_pause = scores.by_pause.iter().map(PauseScore::of).collect();
        Self { k, metric, rows, by_pause, is_validated: false, chosen: None }
    }

    /// The row of the full history.
    pub fn full(&self) -> &Row {
        &self.rows[0]
    }

    /// The full history's score in the table's metric.
    pub fn baseline(&self) -> Option<f64> {
        self.full().score(self.metric)
    }

    /// The row of `setting`, if it was tried.
    pub fn row(&self, setting: Treatment) -> Option<&Row> {
        self.rows.iter().find(|row| row.setting == setting)
    }
}

/// Holm's correction of one family of tests. Settings of one kind are nested, so those that keep as
/// many ratings keep the same ones, and count once.
fn correct_rows(rows: &mut [Row], test: fn(&mut Row) -> Option<&mut TTest>) {
    let key = |row: &Row| (row.setting.kind(), row.ratings_kept, row.setting.rival());
    let copies = rows.chunk_by_mut(|a, b| key(a) == key(b));
    correct_by_holm(copies.filter_map(|same| same.iter_mut().map(test).collect()).collect());
}
