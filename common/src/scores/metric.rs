//! The metrics that settings are scored by. Tests, verdicts, tables and figures take all that they
//! know of a metric from its declaration here.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Bounds, Moments};

/// A measure of how well a model does, made from one value for each test case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metric {
    /// The name in files, as in the columns `mae` and `delta_mae`.
    pub name: &'static str,
    /// The name on screen.
    pub label: &'static str,
    /// The everyday word for what is measured, for titles.
    pub noun: &'static str,
    /// Completes the sentence "`label` is ...".
    pub definition: &'static str,
    /// Whether lower or higher scores are better.
    pub better: Direction,
    /// The values that a case can have.
    pub range: MetricRange,
    /// What becomes of a case for which the model has no answer.
    pub missing: MissingOutcome,
    /// How the cases' values become a score.
    pub average: Average,
    /// The metrics that are reported, but not tested, where this metric decides the verdict.
    pub secondary: &'static [Metric],
}

/// The end of a metric's range that is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Lower scores are better, as for an error.
    Lower,
    /// Higher scores are better.
    Higher,
}

/// The values that a metric can take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MetricRange {
    /// From 0 to the width of the rating scale.
    RatingPoints,
    /// From 0 to 1.
    Share,
}

/// What a metric does with a case for which the model has no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MissingOutcome {
    /// The case is left out. A setting could then gain by losing hard cases, so coverage is judged
    /// beside the metric.
    LeftOut,
    /// The case has the value 0, so every setting has the same cases.
    ScoresZero,
}

/// How the values of all cases become one score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Average {
    /// The arithmetic mean. Only a mean can decide a verdict, since the paired test compares means.
    Mean,
    /// The square root of the mean square.
    RootMeanSquare,
}

impl Metric {
    /// The mean absolute error, which decides the rating test.
    pub const MAE: Self = Self {
        name: "mae",
        label: "MAE",
        noun: "Error",
        definition: "the mean absolute error, in rating points",
        better: Direction::Lower,
        range: MetricRange::RatingPoints,
        missing: MissingOutcome::LeftOut,
        average: Average::Mean,
        secondary: &[Self::RMSE],
    };

    /// The root mean squared error.
    pub const RMSE: Self = Self {
        name: "rmse",
        label: "RMSE",
        noun: "Error",
        definition: "the root mean squared error, in rating points",
        better: Direction::Lower,
        range: MetricRange::RatingPoints,
        missing: MissingOutcome::LeftOut,
        average: Average::RootMeanSquare,
        secondary: &[],
    };

    /// The normalised discounted cumulative gain, which decides the ranking test.
    pub const NDCG: Self = Self {
        name: "ndcg",
        label: "NDCG",
        definition: "the normalised discounted cumulative gain: 1 if a list starts with the items \
                     that its user went on to choose, and 0 if it has none of them",
        secondary: &[Self::RECALL, Self::HIT_RATE],
        ..Self::RECALL
    };

    /// The share of a case's relevant items that its list holds.
    pub const RECALL: Self = Self {
        name: "recall",
        label: "recall",
        noun: "Quality",
        definition: "the share of a user's next items that their list holds",
        better: Direction::Higher,
        range: MetricRange::Share,
        missing: MissingOutcome::ScoresZero,
        average: Average::Mean,
        secondary: &[],
    };

    /// The share of the lists that hold a relevant item.
    pub const HIT_RATE: Self = Self {
        name: "hit_rate",
        label: "hit rate",
        definition: "the share of the lists that hold any of their user's next items",
        ..Self::RECALL
    };

    /// Every metric that a stored report can name.
    pub const ALL: [Self; 5] = [Self::MAE, Self::RMSE, Self::NDCG, Self::RECALL, Self::HIT_RATE];

    /// Finds the metric that is called `name` in files.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|metric| metric.name == name)
    }

    /// The metric itself, and then its secondary metrics.
    pub fn with_secondary(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.secondary.iter().copied())
    }

    /// The score of the cases whose values add up to `sums`. `None` without cases.
    pub fn score(self, sums: &Moments) -> Option<f64> {
        match self.average {
            Average::Mean => sums.mean(),
            Average::RootMeanSquare => sums.root_mean_square(),
        }
    }

    /// Turns a change in score into a gain, which is positive if the change is for the better.
    pub fn gain(self, change: f64) -> f64 {
        match self.better {
            Direction::Lower => -change,
            Direction::Higher => change,
        }
    }

    /// The largest value that a case can have, where ratings lie within `bounds`.
    pub fn largest(self, bounds: Bounds) -> f64 {
        match self.range {
            MetricRange::RatingPoints => bounds.high.value() - bounds.low.value(),
            MetricRange::Share => 1.0,
        }
    }

    /// Whether settings can differ in the share of the cases that they score.
    pub fn has_coverage(self) -> bool {
        self.missing == MissingOutcome::LeftOut
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::custom(format!("unknown metric {name}")))
    }
}
