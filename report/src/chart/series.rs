//! The points of one curve, and the style that tells it from the others.

use std::collections::BTreeSet;

use super::axis::Axis;

/// Colours that the colour-blind can tell apart: six of Okabe and Ito's, and two of Paul Tol's.
pub const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255"];
pub const BLACK: &str = "#1a1a1a";
pub const GREY: &str = "#6e6e6e";

/// A point that rests on fewer users than this is drawn hollow, and can't stretch its axis far. A
/// user counts once for each window, as in the paired test.
pub const FEW_USERS: u64 = 50;

/// The number of vertical strips in a panel. A curve keeps only its highest and lowest point in
/// each.
const STRIPS: f64 = 100.0;

#[derive(Clone)]
pub struct Series {
    /// The series' name in the legend. With an empty name, the legend leaves the series out.
    pub name: String,
    pub colour: &'static str,
    /// The number of the series' marker and dashes, which tell it from others without colour.
    pub style: usize,
    pub shape: Shape,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Line,
    /// A dashed line without markers, for a curve that the others are compared with.
    Dashes,
    Dots,
    Bars,
    /// Bars that stand in groups, each as wide as this share of the axis.
    Grouped(f64),
    /// A horizontal line through each point.
    Level,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    /// Whether the point rests on fewer than [`FEW_USERS`].
    pub has_few_users: bool,
    /// Whether the point stands beside the panel's curves, which it mustn't flatten either.
    pub is_aside: bool,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, interval: None, has_few_users: false, is_aside: false }
    }

    pub fn within(self, interval: Option<(f64, f64)>) -> Self {
        Self { interval, ..self }
    }

    pub fn resting_on(self, users: u64) -> Self {
        Self { has_few_users: users < FEW_USERS, ..self }
    }

    pub fn aside(self) -> Self {
        Self { is_aside: true, ..self }
    }

    pub(super) fn extent(&self) -> (f64, f64) {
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
        Self { name: name.into(), colour, style: 0, shape, points: points.into_iter().collect() }
    }

    /// A series with the colour, marker and dashes that have the number `style`. There are as many
    /// styles as [`COLOURS`]. Further numbers pair the same colours with other markers.
    pub fn styled(
        name: &str,
        style: usize,
        shape: Shape,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let (colour, round) = (COLOURS[style % COLOURS.len()], style / COLOURS.len());
        Self { style: (style + round) % COLOURS.len(), ..Self::new(name, colour, shape, points) }
    }

    /// A horizontal reference line at the full history's value, `y`.
    pub fn baseline(y: Option<f64>) -> Self {
        Self::new("full history", BLACK, Shape::Level, y.map(|y| Point::at(0.0, y)))
    }

    /// Drops the points that no eye could tell from their neighbours, but no peak or trough.
    pub(super) fn thin(&mut self, x: &Axis) {
        let strip = |point: &Point| ((x.place(point.x) * STRIPS) as u32, point.has_few_users);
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
