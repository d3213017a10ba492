//! Changes as points of a figure. Figures show gains, so that up is better in every metric.

use raisweep_analysis::{Change, Row};
use raisweep_common::{Direction, Metric, Treatment};

use super::view::View;
use super::wording::gain_name;
use crate::chart::{Axis, Panel, Point, Series, Unit};

/// Turns changes in a metric into gains.
#[derive(Clone, Copy)]
pub struct GainScale {
    pub metric: Metric,
    /// The score that counts as 100%, if gains are percentages.
    pub whole: Option<f64>,
}

impl GainScale {
    /// Gains as shares of `baseline`. Where that is 0, they are in the metric's own unit.
    pub fn relative_to(baseline: Option<f64>, metric: Metric) -> Self {
        Self { metric, whole: baseline.filter(|&score| score > 0.0) }
    }

    pub fn gain(self, change: f64) -> f64 {
        self.metric.gain(change) / self.whole.unwrap_or(1.0)
    }

    /// The point at `x` for a change and its 95% interval.
    pub fn point(self, x: f64, change: Option<Change>) -> Option<Point> {
        let Change { users, delta, test, .. } = change?;
        let (ends, whole) = (test.map(|test| test.gains(self.metric)), self.whole.unwrap_or(1.0));
        let interval = ends.map(|(least, most)| (least / whole, most / whole));
        Some(Point::at(x, self.gain(delta?)).within(interval).resting_on(users))
    }

    /// A panel of gains, with a line for no change.
    pub fn panel(self, title: &str, x: &Axis, mut series: Vec<Series>) -> Panel {
        series.push(Series::baseline(Some(0.0)));
        let unit = if self.whole.is_some() { Unit::SignedPercent } else { Unit::Signed };
        let panel = Panel::new(title, x, unit, series).of_quality(Direction::Higher);
        panel.measuring(&gain_name(self.metric))
    }
}

impl View<'_> {
    /// Gains as shares of the full history's score.
    pub(super) fn relative_gains(self) -> GainScale {
        GainScale::relative_to(self.table.baseline(), self.table.metric)
    }
}

/// A setting's place on the axis of its grid.
pub fn position(setting: Treatment) -> Option<f64> {
    if let Treatment::Fade(half_life) = setting {
        Some(half_life.number())
    } else {
        setting.number()
    }
}

/// `rai=60d: better`
pub fn callout(row: &Row) -> String {
    row.effect().map_or(row.setting.to_string(), |effect| format!("{}: {effect}", row.setting))
}
