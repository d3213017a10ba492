//! One pair of axes with its curves.

use raisweep_common::Direction;

use super::axis::{self, Axis, Unit};
use super::series::{Point, Series, Shape};

/// An interval is cut off at the panel's edge if it is this many times wider than both the median
/// interval and the range of the points.
const WIDEST_INTERVAL: f64 = 3.0;
/// A point that stands aside may lie beyond the others by this many times their range.
const FURTHEST_ASIDE: f64 = 3.0;

pub struct Panel {
    pub(super) title: String,
    /// What the vertical axis measures, if the title doesn't say.
    pub(super) measure: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// The lowest and the highest value that the vertical axis must cover.
    pub(super) range: (f64, f64),
    pub(super) unit: Unit,
    pub(super) series: Vec<Series>,
    /// The points that are named in the plot.
    pub(super) callouts: Vec<(Point, String)>,
    /// Which values are better, if the panel shows a quality. Those are always drawn higher.
    pub(super) better: Option<Direction>,
    pub(super) has_own_legend: bool,
}

impl Panel {
    pub fn new(title: &str, x: &Axis, unit: Unit, mut series: Vec<Series>) -> Self {
        series.retain(|series| !series.points.is_empty());
        series.iter_mut().for_each(|series| series.thin(x));
        let (low, high) =
            range_to_show(&Vec::from_iter(series.iter().flat_map(|series| &series.points)));
        Self {
            title: title.into(),
            measure: String::new(),
            x: x.clone(),
            y: Axis::tight(low, high, unit),
            range: (low, high),
            unit,
            series,
            callouts: Vec::new(),
            better: None,
            has_own_legend: false,
        }
    }

    /// Returns the panel as one of a quality, drawn with its `better` values at the top.
    pub fn of_quality(self, better: Direction) -> Self {
        Self { better: Some(better), ..self }
    }

    /// Returns the panel with a line under its title that says what the vertical axis measures.
    pub fn measuring(self, measure: &str) -> Self {
        Self { measure: measure.into(), ..self }
    }

    /// Returns the panel with these points named in its plot.
    pub fn naming(self, callouts: impl IntoIterator<Item = (Point, String)>) -> Self {
        Self { callouts: callouts.into_iter().collect(), ..self }
    }

    /// Returns the panel with a legend of its own, for series that the figure's other panels lack.
    pub fn with_own_legend(self) -> Self {
        Self { has_own_legend: true, ..self }
    }

    /// Returns the panel with a vertical axis that spans `values`, whatever its points are.
    pub fn spanning(self, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = axis::range(values.into_iter());
        Self { y: Axis::linear(low, high, self.unit), range: (low, high), ..self }
    }

    /// Gives two panels one vertical axis, so that the eye can compare them.
    pub fn share_scale(&mut self, other: &mut Self) {
        let ends = [self.range, other.range].into_iter().flat_map(<[f64; 2]>::from);
        let (low, high) = axis::range(ends);
        for panel in [self, other] {
            (panel.y, panel.range) = (Axis::tight(low, high, panel.unit), (low, high));
        }
    }

    /// Whether the point lies within the vertical axis. Any other is drawn at the edge, with an arrow.
    pub fn covers(&self, point: &Point) -> bool {
        self.y.covers(point.y)
    }

    /// Whether the panel has nothing to show but reference lines.
    pub fn is_empty(&self) -> bool {
        self.series.iter().all(|series| series.shape == Shape::Level)
    }

    /// Whether any point rests on few users.
    pub(super) fn has_few_users(&self) -> bool {
        self.points().any(|point| point.has_few_users)
    }

    pub(super) fn curves(&self) -> usize {
        self.series.iter().filter(|series| series.shape == Shape::Line).count()
    }

    pub(super) fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }
}

/// The values that a vertical axis must cover. A very wide interval is left beyond it, and so is a
/// far point that has few users or stands aside, since they would flatten the other points.
fn range_to_show(all: &[&Point]) -> (f64, f64) {
    let heights = |points: &[&Point]| axis::range(points.iter().map(|point| point.y));
    let (mut main, mut others): (Vec<&Point>, Vec<&Point>) =
        all.iter().partition(|point| !point.has_few_users && !point.is_aside);
    if heights(&main).0 == heights(&main).1 && main.iter().all(|of| of.interval.is_none()) {
        main.append(&mut others);
    }
    let (low, high) = heights(&main);
    let width = |point: &&Point| point.interval.map(|(low, high)| high - low);
    let mut widths = Vec::from_iter(main.iter().filter_map(width));
    widths.sort_by(f64::total_cmp);
    let median = widths.get(widths.len().saturating_sub(1) / 2).copied().unwrap_or_default();
    let usual = median.max(high - low);
    others.retain(|point| {
        let reach = if point.has_few_users { usual } else { FURTHEST_ASIDE * usual };
        (low - reach..=high + reach).contains(&point.y)
    });
    let whole = main.iter().chain(others.iter().filter(|point| !point.has_few_users));
    let narrow = whole.filter(|point| width(point) <= Some(WIDEST_INTERVAL * usual));
    let ends = narrow.flat_map(|point| <[f64; 2]>::from(point.extent()));
    axis::range(main.iter().chain(&others).map(|point| point.y).chain(ends))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_cases_and_wide_intervals_stretch_the_axis_only_a_little() {
        let point = |y: f64, margin: f64, cases| {
            Point::at(0.0, y).within(Some((y - margin, y + margin))).resting_on(cases)
        };
        let (first, second) = (point(0.0, 1.0, 900), point(4.0, 1.0, 900));
        for (third, range) in [
            (point(90.0, 50.0, 3), (-1.0, 5.0)),
            (point(7.0, 50.0, 3), (-1.0, 7.0)),
            (point(2.0, 50.0, 900), (-1.0, 5.0)),
            (point(90.0, 50.0, 900), (-1.0, 140.0)),
            (point(11.0, 1.0, 900).aside(), (-1.0, 12.0)),
            (point(90.0, 1.0, 900).aside(), (-1.0, 5.0)),
        ] {
            assert_eq!(range_to_show(&[&first, &second, &third]), range);
        }
        assert_eq!(range_to_show(&[&Point::at(0.0, 0.0), &point(9.0, 2.0, 3)]), (0.0, 11.0));
    }
}
