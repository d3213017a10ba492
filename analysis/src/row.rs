//! One setting's scores, and the judgement of the setting against the full history.

use std::fmt;

use raisweep_common::{
    GroupScores, Kind, ListScores, Metric, MetricRange, Paired, Plan, Reason, ReasonCounts,
    SettingScores, Tolerance, Treatment,
};
use serde::{Deserialize, Serialize};

use crate::stored;
use crate::t_test::{SIGNIFICANCE, TTest};

/// What pruning did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// The score improved significantly, and coverage held.
    Better,
    /// Nearly as many cases are predicted, and the score worsened by no more than the tolerance.
    Harmless,
    /// Coverage didn't hold, or the score worsened significantly.
    Harmful,
    /// None of the other effects was shown.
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

/// A setting's scores against a baseline's, on the cases that both predict.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The number of cases that both predict.
    pub paired: u64,
    /// The number of users who have such a case.
    pub users: u64,
    /// The mean over users of each user's mean change in the table's metric.
    #[serde(alias = "delta_mae")]
    pub delta: Option<f64>,
    /// The test of whether `delta` is zero.
    pub test: Option<TTest>,
    /// For a group of the ranking test's cases: the full history's score on them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
}

impl Change {
    fn of(Paired { cases, users }: Paired) -> Self {
        Self {
            paired: cases as u64,
            users: users.count as u64,
            delta: users.mean(),
            test: TTest::of(&users),
            baseline: None,
        }
    }

    fn of_group(GroupScores { baseline, changes }: GroupScores) -> Self {
        Self { baseline: baseline.mean(), ..Self::of(changes) }
    }

    /// The change, if it is significant after Holm's correction.
    pub fn shown(&self) -> Option<f64> {
        self.delta.filter(|_| self.test.is_some_and(|test| test.p_holm < SIGNIFICANCE))
    }
}

/// A setting against the full history.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AgainstFull {
    /// The change on all cases.
    pub change: Change,
    /// The change on the cases of the users who lost ratings.
    pub on_cut_users: Change,
    /// Whether the paper's rule holds: a better score, and coverage down by at most five points.
    pub applicable: bool,
    /// The judgement by the paired test, the tolerance and coverage.
    pub effect: Effect,
}

/// One setting's results at one `k`, or under one ranked model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The setting.
    pub setting: Treatment,
    /// The training ratings that the setting keeps. The ranking test counts every row.
    pub ratings_kept: u64,
    /// The number of test cases.
    pub tests: u64,
    /// The number of test cases that were predicted.
    pub predicted: u64,
    /// The other test cases, by reason.
    #[serde(
        flatten,
        serialize_with = "stored::write_missing",
        deserialize_with = "stored::read_missing"
    )]
    missing: ReasonCounts,
    /// The score in each of the table's metrics, by the metric's name.
    #[serde(
        flatten,
        serialize_with = "stored::write_scores",
        deserialize_with = "stored::read_scores"
    )]
    scores: Vec<(&'static str, Option<f64>)>,
    /// The comparison with the full history. `None` for the full history itself.
    pub comparison: Option<AgainstFull>,
    /// In the ranking test: the change from the full history for each of the
    /// [`HISTORY_LENGTHS`](raisweep_common::HISTORY_LENGTHS). Empty for the full history itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_length: Vec<Change>,
    /// For an interval that has a control: the change from the control.
    pub against_control: Option<Change>,
    /// With validation: the change on the inner holdout.
    #[serde(alias = "validation_delta_mae")]
    pub validation_delta: Option<f64>,
}

impl Row {
    pub(crate) fn new(
        setting: Treatment,
        scores: &SettingScores,
        lists: Option<&ListScores>,
        tests: u64,
        plan: &Plan,
        metric: Metric,
    ) -> Self {
        let comparison = || AgainstFull {
            change: Change::of(scores.cut + scores.uncut),
            on_cut_users: Change::of_group(GroupScores {
                baseline: lists.map(|lists| lists.cut_baseline).unwrap_or_default(),
                changes: scores.cut,
            }),
            applicable: false,
            effect: Effect::Undecided,
        };
        let has_control = plan.controls && setting.kind() == Some(Kind::Rai);
        let sums = |of: Metric| match lists {
            Some(lists) if of == Metric::RECALL => &lists.recall,
            Some(lists) if of == Metric::HIT_RATE => &lists.hit_rate,
            _ => &scores.errors,
        };
        let is_compared = setting != Treatment::BASELINE;
        let by_length = lists.filter(|_| is_compared).map(|lists| lists.by_length.groups());
        Self {
            setting,
            ratings_kept: scores.ratings_kept as u64,
            tests,
            predicted: scores.errors.count as u64,
            missing: scores.missing,
            scores: metric.with_secondary().map(|of| (of.name, of.score(sums(of)))).collect(),
            comparison: is_compared.then(comparison),
            by_length: by_length.into_iter().flatten().map(Change::of_group).collect(),
            against_control: has_control.then(|| Change::of(scores.control)),
            validation_delta: None,
        }
    }

    /// The setting's score on the cases that it predicts. `None` if it predicts none.
    pub fn score(&self, metric: Metric) -> Option<f64> {
        self.scores.iter().find(|(name, _)| *name == metric.name)?.1
    }

    /// The share of the cases that were predicted. `None` in a window without cases.
    pub fn coverage(&self) -> Option<f64> {
        (self.tests > 0).then(|| self.predicted as f64 / self.tests as f64)
    }

    /// The number of cases that have no prediction for `reason`.
    pub fn missing(&self, reason: Reason) -> u64 {
        self.missing.get(reason, self.tests.saturating_sub(self.predicted))
    }

    /// Whether the predicted and the missing cases are within the number of all cases.
    pub fn counts_add_up(&self) -> bool {
        let missing = self.tests.checked_sub(self.predicted).and_then(|n| n.try_into().ok());
        missing.is_some_and(|total| self.missing.fit_within(total))
    }

    /// The comparison with the full history on all cases. `None` for the full history.
    pub fn change(&self) -> Option<Change> {
        Some(self.comparison?.change)
    }

    /// The paired change in the table's metric against the full history.
    pub fn delta(&self) -> Option<f64> {
        self.comparison?.change.delta
    }

    /// The setting's effect. `None` for the full history.
    pub fn effect(&self) -> Option<Effect> {
        Some(self.comparison?.effect)
    }

    /// Whether coverage is at most five points below that of the full history.
    pub fn keeps_coverage(&self, full: &Self) -> bool {
        20 * full.predicted.saturating_sub(self.predicted) <= self.tests
    }

    /// Whether the setting predicts at least 99% as many cases as the full history.
    pub(crate) fn predicts_nearly_as_many(&self, full: &Self) -> bool {
        100 * self.predicted >= 99 * full.predicted
    }

    /// Sets the effect. A setting that validation chose (`is_chosen`) is the only one tested, so its
    /// test needs no correction.
    pub(crate) fn judge(
        &mut self,
        full: &Self,
        metric: Metric,
        tolerance: Tolerance,
        is_chosen: bool,
    ) {
        let (coverage_holds, score, baseline) =
            (self.keeps_coverage(full), self.score(metric), full.score(metric));
        let predicts_enough = self.predicts_nearly_as_many(full);
        let Some(AgainstFull { change, applicable, effect, .. }) = &mut self.comparison else {
            return;
        };
        let shown = match is_chosen {
            true => change.delta.filter(|_| change.test.is_some_and(|test| test.p < SIGNIFICANCE)),
            false => change.shown(),
        };
        let shown_gain = shown.map_or(0.0, |change| metric.gain(change));
        let least_gain = match change.test {
            Some(test) => Some(test.gains(metric).0),
            None => change.delta.map(|change| metric.gain(change)),
        };
        let allowed = baseline.and_then(|baseline| allowed_loss(metric, tolerance, baseline));
        let is_tolerable = least_gain.zip(allowed).is_some_and(|(gain, allowed)| -gain <= allowed);
        *effect = if coverage_holds && shown_gain > 0.0 {
            Effect::Better
        } else if predicts_enough && is_tolerable {
            Effect::Harmless
        } else if !coverage_holds || shown_gain < 0.0 {
            Effect::Harmful
        } else {
            Effect::Undecided
        };
        *applicable = coverage_holds
            && score.zip(baseline).is_some_and(|(ours, full)| metric.gain(ours - full) > 0.0);
    }
}

/// The largest loss that is harmless where the full history scores `baseline`. A share of 0 is
/// no evidence that nothing was lost.
pub(crate) fn allowed_loss(metric: Metric, tolerance: Tolerance, baseline: f64) -> Option<f64> {
    let is_empty_share = metric.range == MetricRange::Share && baseline <= 0.0;
    (!is_empty_share).then(|| tolerance_for(metric, tolerance).points(baseline))
}

/// The tolerance that applies to `metric`, where the plan has `tolerance`. Rating points say nothing
/// about a share, which then gets the default.
pub fn tolerance_for(metric: Metric, tolerance: Tolerance) -> Tolerance {
    match (metric.range, tolerance) {
        (MetricRange::Share, Tolerance::Points(_)) => Plan::default().tolerance,
        _ => tolerance,
    }
}
