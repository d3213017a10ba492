//! Scores as a table for each `k`, with each setting judged against the full history.

use raisweep_common::{HISTORY_LENGTHS, K, Metric, Moments, Plan, Scores, ScoresAtK, Treatment};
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

/// The results of one dataset at one `k` or under one ranked model, in one window or in all windows
/// together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ResultTable {
    /// The rating test's neighbourhood size. A ranked model has its own, and leaves this at `all`.
    pub k: K,
    /// The metric of every change, effect and verdict in the table.
    #[serde(default = "stored::default_metric", skip_serializing_if = "stored::is_default_metric")]
    pub metric: Metric,
    /// The full history, then kind by kind the settings, from the mildest to the harshest.
    pub rows: Vec<Row>,
    /// The full history's score for each of the [`GAP_BINS`](raisweep_common::GAP_BINS). Empty in
    /// the ranking test.
    pub by_pause: Vec<PauseScore>,
    /// Whether the verdict rests on validation.
    pub is_validated: bool,
    /// The cut that validation chose, if any kept coverage.
    pub chosen: Option<Treatment>,
    /// The half-life that validation chose, if any was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen_half_life: Option<Treatment>,
}

impl ResultTable {
    /// The rating test's table for each of the plan's `k`, or a ranked model's one table.
    /// `validation` holds the scores on the inner holdout. Holm's correction covers the settings of
    /// one table.
    pub fn all(plan: &Plan, scores: &Scores, validation: Option<&Scores>) -> Vec<Self> {
        let at_k = |at: usize| {
            let of = |scores: &Scores| {
                Self::unjudged(plan, plan.ks[at], &scores.by_k[at], scores.census.tests)
            };
            let mut table = of(scores);
            if let Some(inner) = validation.map(of) {
                table.is_validated = true;
                table.chosen = inner.best(None).map(|row| row.setting);
                table.chosen_half_life = inner.best_half_life().map(|row| row.setting);
                for (row, inner) in table.rows.iter_mut().zip(&inner.rows) {
                    row.validation_delta = inner.delta();
                }
            }
            let (full, chosen) = (table.full().clone(), [table.chosen, table.chosen_half_life]);
            for row in &mut table.rows {
                row.judge(&full, table.metric, plan.tolerance, chosen.contains(&Some(row.setting)));
            }
            table
        };
        (0..plan.ks.len()).map(at_k).collect()
    }

    fn unjudged(plan: &Plan, k: K, scores: &ScoresAtK, tests: u64) -> Self {
        let (metric, by_pause) = match plan.ranker() {
            Some(_) => (Metric::NDCG, Vec::new()),
            None => (Metric::MAE, scores.by_pause.iter().map(PauseScore::of).collect()),
        };
        let mut rows = Vec::new();
        for (at, (series, settings)) in plan.series().iter().zip(&scores.by_series).enumerate() {
            // Every series starts with `full`, which is listed once.
            let new = series.treatments().zip(settings).enumerate().skip(usize::from(at > 0));
            rows.extend(new.map(|(number, (setting, own))| {
                let lists = scores.lists.get(at).map(|lists| &lists[number]);
                Row::new(setting, own, lists, tests, plan, metric)
            }));
        }
        // Half-lives and a rival model answer another question than the cuts do, so a large grid of
        // cuts doesn't weaken their tests.
        let cuts = rows.partition_point(|row| matches!(row.setting, Treatment::Setting(_)));
        for family in <[_; 2]>::from(rows.split_at_mut(cuts)) {
            correct_rows(family, |row| row.comparison.as_mut()?.change.test.as_mut());
            for group in 0..HISTORY_LENGTHS.len() {
                correct_rows(family, |row| row.by_length.get_mut(group)?.test.as_mut());
            }
        }
        correct_rows(&mut rows, |row| row.comparison.as_mut()?.on_cut_users.test.as_mut());
        correct_rows(&mut rows, |row| row.against_control.as_mut()?.test.as_mut());
        Self {
            k,
            metric,
            rows,
            by_pause,
            is_validated: false,
            chosen: None,
            chosen_half_life: None,
        }
    }

    /// Whether the table is a ranked model's, and not the rating test's.
    pub fn is_ranking(&self) -> bool {
        self.metric == Metric::NDCG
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

/// Holm's correction of one family of tests. Cuts of one kind are nested, so those that keep as
/// many ratings keep the same ones, and count once.
fn correct_rows(rows: &mut [Row], test: impl Fn(&mut Row) -> Option<&mut TTest>) {
    let key = |row: &Row| Some((row.setting.kind()?, row.ratings_kept));
    let copies = rows.chunk_by_mut(|a, b| key(a).is_some() && key(a) == key(b));
    correct_by_holm(copies.filter_map(|same| same.iter_mut().map(&test).collect()).collect());
}
