//! Scores as a table for each `k`, with each setting judged against the full history.

use std::fmt;

use raisweep_common::{K, Kind, Moments, Paired, Plan, Scores, ScoresAtK, Setting, SettingScores};
use serde::{Deserialize, Serialize};

use crate::t_test::{SIGNIFICANCE, TTest, correct_by_holm};

/// What pruning did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

/// A setting's absolute errors against a baseline's, on the cases that both predict.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The number of those cases.
    pub paired: u64,
    /// The number of their users.
    pub users: u64,
    /// The mean of those users' mean changes; negative is better.
    pub delta_mae: Option<f64>,
    /// Its test.
    pub test: Option<TTest>,
}

impl Change {
    fn of(Paired { cases, users }: Paired) -> Self {
        Self {
            paired: cases as u64,
            users: users.count as u64,
            delta_mae: users.mean(),
            test: TTest::of(&users),
        }
    }

    /// The change in MAE, if it is significant after Holm's correction.
    pub fn shown(&self) -> Option<f64> {
        self.delta_mae.filter(|_| self.test.is_some_and(|test| test.p_holm < SIGNIFICANCE))
    }
}

/// A setting against the full history.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// On all cases.
    pub change: Change,
    /// On the cases of the users who lost ratings.
    pub on_cut_users: Change,
    /// The paper's rule: a lower MAE, and coverage down by at most five points.
    pub applicable: bool,
    /// Our judgement.
    pub effect: Effect,
}

/// One setting's results at one `k`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The setting.
    pub setting: Setting,
    /// The training ratings that it keeps.
    pub ratings_kept: u64,
    /// The number of test cases.
    pub tests: u64,
    /// How many of them were predicted.
    pub predicted: u64,
    /// How many weren't, for lack of a history.
    pub no_history: u64,
    /// How many weren't, since nobody has a rating of the item.
    pub unseen_item: u64,
    /// How many weren't, since the user has no influencer.
    #[serde(default)]
    pub no_influencer: u64,
    /// The mean absolute error of the predictions.
    pub mae: Option<f64>,
    /// Their root mean squared error.
    pub rmse: Option<f64>,
    /// `None` for the full history itself.
    pub comparison: Option<Comparison>,
    /// For an interval that has a control: the change from that.
    pub against_control: Option<Change>,
    /// With validation: the change in MAE on the inner holdout.
    pub validation_delta_mae: Option<f64>,
}

impl Row {
    fn new(setting: Setting, scores: &SettingScores, tests: u64, plan: &Plan) -> Self {
        let comparison = |_| Comparison {
            change: Change::of(scores.cut + scores.uncut),
            on_cut_users: Change::of(scores.cut),
            applicable: false,
            effect: Effect::Undecided,
        };
        let has_control = plan.controls && setting.kind() == Some(Kind::Rai);
        Self {
            setting,
            ratings_kept: scores.ratings_kept as u64,
            tests,
            predicted: scores.errors.count as u64,
            no_history: scores.no_history as u64,
            unseen_item: scores.unseen_item as u64,
            no_influencer: scores.no_influencer as u64,
            mae: scores.errors.mean(),
            rmse: scores.errors.root_mean_square(),
            comparison: setting.kind().map(comparison),
            against_control: has_control.then(|| Change::of(scores.control)),
            validation_delta_mae: None,
        }
    }

    /// The share of the cases that were predicted.
    pub fn coverage(&self) -> f64 {
        self.predicted as f64 / self.tests as f64
    }

    /// The cases that had a history and a rater of the item, but no neighbour.
    pub fn no_neighbour(&self) -> u64 {
        self.tests.saturating_sub(
            self.predicted + self.no_history + self.unseen_item + self.no_influencer,
        )
    }

    /// The change in MAE against the full history.
    pub fn delta_mae(&self) -> Option<f64> {
        self.comparison?.change.delta_mae
    }

    /// Whether coverage is at most five points below that of the full history.
    pub fn keeps_coverage(&self, full: &Self) -> bool {
        20 * full.predicted.saturating_sub(self.predicted) <= self.tests
    }

    /// A setting that validation chose is the only one tested, so its test needs no correction.
    fn judge(&mut self, full: &Self, plan: &Plan, is_chosen: bool) {
        let coverage_holds = self.keeps_coverage(full);
        let Some(Comparison { change, applicable, effect, .. }) = &mut self.comparison else {
            return;
        };
        let shown = match is_chosen {
            true => {
                change.delta_mae.filter(|_| change.test.is_some_and(|test| test.p < SIGNIFICANCE))
            }
            false => change.shown(),
        };
        let worst = change.test.map(|test| test.ci_high).or(change.delta_mae);
        let is_tolerable =
            worst.zip(full.mae).is_some_and(|(worst, mae)| worst <= plan.tolerance.points(mae));
        *effect = if coverage_holds && shown.is_some_and(|change| change < 0.0) {
            Effect::Better
        } else if 100 * self.predicted >= 99 * full.predicted && is_tolerable {
            Effect::Harmless
        } else if !coverage_holds || shown.is_some_and(|change| change > 0.0) {
            Effect::Harmful
        } else {
            Effect::Undecided
        };
        *applicable =
            coverage_holds && self.mae.zip(full.mae).is_some_and(|(ours, full)| ours < full);
    }
}

/// The full history's error on the cases that came after a pause of some length.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PauseError {
    /// The users who have such a case predicted.
    pub users: u64,
    /// The mean of their mean absolute errors.
    pub mae: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<(f64, f64)>,
}

impl PauseError {
    fn of(errors: &Moments) -> Self {
        let interval = TTest::of(errors).map(|test| (test.ci_low, test.ci_high));
        Self { users: errors.count as u64, mae: errors.mean(), interval }
    }
}

/// The results of one dataset at one `k`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ResultTable {
    /// The neighbourhood size.
    pub k: K,
    /// The full history, then kind by kind the settings, from the mildest to the harshest.
    pub rows: Vec<Row>,
    /// For each of the [`GAP_BINS`](raisweep_common::GAP_BINS).
    pub by_pause: Vec<PauseError>,
    /// Whether the verdict rests on validation.
    pub is_validated: bool,
    /// The setting that validation chose, if any kept coverage.
    pub chosen: Option<Setting>,
}

impl ResultTable {
    /// A table for each of the plan's `k`. `validation` holds the scores on the inner holdout.
    pub fn all(plan: &Plan, scores: &Scores, validation: Option<&Scores>) -> Vec<Self> {
        let at_k = |at: usize| {
            let of = |scores: &Scores| {
                Self::unjudged(plan, plan.ks[at], &scores.by_k[at], scores.census.tests)
            };
            let mut table = of(scores);
            if let Some(inner) = validation.map(of) {
                table.is_validated = true;
                table.chosen = inner.lowest(None).map(|row| row.setting);
                for (row, inner) in table.rows.iter_mut().zip(&inner.rows) {
                    row.validation_delta_mae = inner.delta_mae();
                }
            }
            let full = *table.full();
            for row in &mut table.rows {
                row.judge(&full, plan, Some(row.setting) == table.chosen);
            }
            table
        };
        (0..plan.ks.len()).map(at_k).collect()
    }

    fn unjudged(plan: &Plan, k: K, scores: &ScoresAtK, tests: u64) -> Self {
        let mut rows = Vec::new();
        for (grid, settings) in plan.grids().iter().zip(&scores.grids) {
            // Every grid starts with `full`, which is listed once.
            let new = grid.settings().zip(settings).skip(usize::from(!rows.is_empty()));
            rows.extend(new.map(|(setting, scores)| Row::new(setting, scores, tests, plan)));
        }
        // The drift predictor answers another question, so a large grid doesn't weaken its test.
        let drift = rows.partition_point(|row| row.setting.kind() != Some(Kind::Drift));
        for family in <[_; 2]>::from(rows.split_at_mut(drift)) {
            correct_rows(family, |row| row.comparison.as_mut()?.change.test.as_mut());
        }
        correct_rows(&mut rows, |row| row.comparison.as_mut()?.on_cut_users.test.as_mut());
        correct_rows(&mut rows, |row| row.against_control.as_mut()?.test.as_mut());
        let by_pause = scores.by_pause.iter().map(PauseError::of).collect();
        Self { k, rows, by_pause, is_validated: false, chosen: None }
    }

    /// The baseline.
    pub fn full(&self) -> &Row {
        &self.rows[0]
    }
}

/// Holm's correction of one family of tests. Settings of one kind are nested, so those that keep as
/// many ratings keep the same ones, and count once.
fn correct_rows(rows: &mut [Row], test: fn(&mut Row) -> Option<&mut TTest>) {
    let key = |row: &Row| (row.setting.kind(), row.ratings_kept, row.setting == Setting::Drift);
    let copies = rows.chunk_by_mut(|a, b| key(a) == key(b));
    correct_by_holm(copies.filter_map(|same| same.iter_mut().map(test).collect()).collect());
}
