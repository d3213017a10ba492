//! What a figure shows, apart from how it is drawn: as SVG, or as text.

mod axis;
mod svg;
mod text;

use std::collections::BTreeSet;

pub use axis::{Axis, Unit};

/// Colours that the colour-blind can tell apart (Okabe and Ito).
pub const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
pub const BLACK: &str = "#1a1a1a";
pub const GREY: &str = "#777777";

/// The number of vertical strips in a panel. A curve keeps only its highest and lowest point in
/// each.
const STRIPS: f64 = 100.0;

/// Panels that share a legend and a caption.
pub struct Figure {
    /// The stem of the name of the figure's file.
    pub name: String,
    /// The data that the figure is about, such as the dataset and `k`.
    pub subject: String,
    pub title: String,
    pub note: String,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    /// What the vertical axis measures.
    title: String,
    x: Axis,
    y: Axis,
    unit: Unit,
    series: Vec<Series>,
}

#[derive(Clone)]
pub struct Series {
    /// The series' name in the legend. With an empty name, the legend leaves the series out.
    pub name: String,
    pub colour: &'static str,
    pub shape: Shape,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Line,
    /// A line that stays distinct in black and white.
    Dashes,
    Dots,
    Bars,
    /// Bars that stand in groups, each as wide as this share of the axis.
    Grouped(f64),
    /// A horizontal line through each point.
    Level,
    /// A vertical line through each point.
    Mark,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }

    fn extent(&self) -> (f64, f64) {
        self.interval.unwrap_or((self.y, self.y))
    }
}

impl Series {
    pub fn new(
        name: &str,
        colour: &'static str,
        shape: Shape,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { name: name.into(), colour, shape, points: points.into_iter().collect() }
    }

    /// A horizontal reference line at the full history's value, `y`.
    pub fn baseline(y: Option<f64>) -> Self {
        Self::new("full history", GREY, Shape::Level, y.map(|y| Point::at(0.0, y)))
    }

    /// Drops the points that no eye could tell from their neighbours, but no peak or trough.
    fn thin(&mut self, x: &Axis) {
        let strip = |point: &Point| (x.place(point.x) * STRIPS) as u32;
        let extremes = |points: &[Point]| {
            let by_height = |&a: &usize, &b: &usize| points[a].y.total_cmp(&points[b].y);
            let all = 0..points.len();
            let ends = [all.clone().min_by(by_height), all.max_by(by_height)];
            let places = BTreeSet::from_iter(ends.into_iter().flatten());
            Vec::from_iter(places.into_iter().map(|at| points[at]))
        };
        let strips = self.points.chunk_by(|a, b| strip(a) == strip(b));
        self.points = strips.flat_map(extremes).collect();
    }
}

impl Panel {
    pub fn new(title: &str, x: &Axis, unit: Unit, mut series: Vec<Series>) -> Self {
        series.retain(|series| !series.points.is_empty());
        series.iter_mut().for_each(|series| series.thin(x));
        let measured = series.iter().filter(|series| series.shape != Shape::Mark);
        let points = Vec::from_iter(measured.flat_map(|series| &series.points));
        let (low, high) = axis::range(points.iter().map(|point| point.y));
        let (lowest, highest) =
            axis::range(points.iter().flat_map(|point| <[f64; 2]>::from(point.extent())));
        // The wide interval of a few cases is cut off, or the curve would look flat.
        let reach = if high > low { 1.5 * (high - low) } else { f64::INFINITY };
        let y = Axis::linear(lowest.max(low - reach), highest.min(high + reach), unit);
        Self { title: title.into(), x: x.clone(), y, unit, series }
    }

    /// Returns the panel with a vertical axis that spans `values`, whatever its points are.
    pub fn spanning(self, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = axis::range(values.into_iter());
        Self { y: Axis::linear(low, high, self.unit), ..self }
    }

    /// Gives two panels one vertical axis, so that the eye can compare them.
    pub fn share_scale(&mut self, other: &mut Self) {
        let (low, high) = axis::range(self.y.ticks.iter().chain(&other.y.ticks).map(|(y, _)| *y));
        self.y = Axis::linear(low, high, self.unit);
        other.y = self.y.clone();
    }

    /// Whether the panel has nothing to show but reference lines.
    pub fn is_empty(&self) -> bool {
        self.series.iter().all(|series| matches!(series.shape, Shape::Level | Shape::Mark))
    }
}

impl Figure {
    /// The first series of each name, with the reference lines last.
    pub fn legend(&self) -> Vec<&Series> {
        let mut named: Vec<&Series> = Vec::new();
        for series in self.panels.iter().flat_map(|panel| &panel.series) {
            if !series.name.is_empty() && named.iter().all(|other| other.name != series.name) {
                named.push(series);
            }
        }
        named.sort_by_key(|series| matches!(series.shape, Shape::Level | Shape::Mark));
        named
    }
}
