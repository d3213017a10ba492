//! A panel as SVG: its title, axes and curves.

use maud::{Html, html};
use raisweep_common::Direction;

use super::callouts::{self, Area};
use super::lettering::{self, fitted};
use super::marks::tenths;
use super::panel::Panel;
use super::series::{BLACK, GREY, Point, Series, Shape};

/// A panel is as wide as a phone, so a page can stack them without shrinking their text.
pub const WIDTH: f64 = 300.0;
pub const HEIGHT: f64 = 244.0;
/// The edges of a panel's plot.
const LEFT: f64 = 50.0;
const RIGHT: f64 = 286.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 202.0;
const SMALL: f64 = 10.5;
/// The most points of a curve that all get a marker.
const MOST_MARKED: usize = 30;

impl Panel {
    fn across(&self, x: f64) -> f64 {
        tenths(LEFT + (RIGHT - LEFT) * self.x.place(x))
    }

    fn down(&self, y: f64) -> f64 {
        let place = self.y.place(y);
        let height = if self.better == Some(Direction::Lower) { 1.0 - place } else { place };
        tenths(BOTTOM - (BOTTOM - TOP) * height)
    }

    fn place(&self, point: &Point) -> (f64, f64) {
        (self.across(point.x), self.down(point.y))
    }

    pub(super) fn drawing(&self) -> Html {
        let middle = f64::midpoint(LEFT, RIGHT);
        let grid = self.y.ticks.iter().map(|(y, _)| format!("M{LEFT} {}H{RIGHT}", self.down(*y)));
        let ticks = self.x.ticks.iter().map(|(x, _)| format!("M{} {BOTTOM}v4", self.across(*x)));
        let measure = match (self.better, self.measure.as_str()) {
            (None, measure) => measure.into(),
            (Some(_), "") => "↑ better".into(),
            (Some(_), measure) => format!("↑ better: {measure}"),
        };
        html! {
            text x="6" y="15" font-size="12" font-weight="bold" {
                (fitted(&self.title, 12.0, WIDTH - 8.0))
            }
            @if !measure.is_empty() {
                text x="6" y="29" font-size=(SMALL) fill=(GREY) {
                    (fitted(&measure, SMALL, WIDTH - 8.0))
                }
            }
            @if self.is_empty() {
                text x=(middle) y=(f64::midpoint(TOP, BOTTOM)) text-anchor="middle" fill=(GREY) {
                    "nothing to compare"
                }
            } @else {
                path d=(String::from_iter(grid)) stroke="#e6e6e6" fill="none" {}
                g text-anchor="end" font-size=(SMALL) {
                    @for (y, label) in &self.y.ticks {
                        text x=(LEFT - 5.0) y=(tenths(self.down(*y) + 3.5)) {
                            (label.replace('-', "−"))
                        }
                    }
                }
                @for series in &self.series { (self.band(series)) }
                // The first series is the one that matters most, so it goes on top.
                @for series in self.series.iter().rev() { (self.plotted(series)) }
                (self.drawn_callouts())
            }
            path d={ "M" (LEFT) " " (BOTTOM) "H" (RIGHT) (String::from_iter(ticks)) }
                stroke=(GREY) stroke-width="0.6" fill="none" {}
            g text-anchor="middle" font-size=(SMALL) {
                @for (x, label) in &self.x.ticks {
                    @let last = tenths(WIDTH - lettering::width(label, SMALL) / 2.0);
                    text x=(self.across(*x).min(last)) y=(BOTTOM + 17.0) { (label) }
                }
            }
            text x=(middle) y=(BOTTOM + 33.0) text-anchor="middle" { (self.x.label) }
        }
    }

    fn pair(&self, x: f64, y: f64) -> String {
        format!("{} {} ", self.across(x), self.down(y))
    }

    fn line(&self, points: &[Point]) -> String {
        format!("M{}", String::from_iter(points.iter().map(|point| self.pair(point.x, point.y))))
    }

    fn whiskers<'a>(&self, points: impl Iterator<Item = &'a Point>) -> String {
        let whisker = |point: &Point| {
            let (low, high) = point.interval?;
            Some(format!("M{}V{}", self.pair(point.x, low), self.down(high)))
        };
        points.filter_map(whisker).collect()
    }

    /// The intervals of a curve's points that have enough users.
    fn band(&self, series: &Series) -> Html {
        let outline = |run: &[Point]| {
            let lows = run.iter().map(|point| self.pair(point.x, point.extent().0));
            let highs = run.iter().rev().map(|point| self.pair(point.x, point.extent().1));
            format!("M{}Z", String::from_iter(lows.chain(highs)))
        };
        let has_band = matches!(series.shape, Shape::Line | Shape::Dashes)
            && series.points.iter().any(|point| point.interval.is_some());
        // Many bands on top of each other would hide their curves.
        let opacity = if self.series.len() > 4 { 0.09 } else { 0.16 };
        html! {
            @if has_band {
                path d=(String::from_iter(runs_with_enough_users(series).map(outline))) fill=(series.colour)
                    fill-opacity=(opacity) {}
            }
        }
    }

    fn plotted(&self, series: &Series) -> Html {
        let points = &series.points;
        let stroke = |path: String| series.stroke(&path, RIGHT - LEFT);
        let each = |part: &dyn Fn(&Point) -> String| String::from_iter(points.iter().map(part));
        let (mut few, mut enough): (Vec<&Point>, _) =
            points.iter().partition(|of| of.has_few_users);
        let curve = match series.shape {
            Shape::Level => {
                return stroke(each(&|p| format!("M{LEFT} {}H{RIGHT}", self.down(p.y))));
            }
            Shape::Bars | Shape::Grouped(_) => {
                return stroke(each(&|p| format!("M{}V{}", self.pair(p.x, 0.0), self.down(p.y))));
            }
            Shape::Dots => stroke(self.whiskers(enough.iter().copied())),
            Shape::Line | Shape::Dashes => {
                // A point that stands alone has no band, so it needs a whisker.
                let lone = Vec::from_iter(
                    runs_with_enough_users(series).filter(|run| run.len() == 1).flatten(),
                );
                let runs = runs_with_enough_users(series).map(|run| self.line(run));
                if points.len() > MOST_MARKED {
                    (few, enough) = (self.spaced(few, 8.0), self.spaced(enough, 34.0));
                }
                // Markers on a dense curve serve only to tell it from other curves.
                if series.shape == Shape::Dashes
                    || (self.curves() == 1 && points.len() > MOST_MARKED)
                {
                    enough = lone.clone();
                }
                html! {
                    @if !few.is_empty() { (series.hairline(&self.line(points))) }
                    (stroke(String::from_iter(runs) + &self.whiskers(lone.into_iter())))
                }
            }
        };
        let arrow = |point: &&Point| match self.place(point) {
            (x, TOP) => format!("M{x} {TOP}m-3-4l3-4l3 4"),
            (x, _) => format!("M{x} {BOTTOM}m-3 4l3 4l3-4"),
        };
        let places = |points: &[&Point]| Vec::from_iter(points.iter().map(|of| self.place(of)));
        let outliers = Vec::from_iter(points.iter().filter(|point| !self.covers(point)));
        let arrows = String::from_iter(self.spaced(outliers, 6.0).iter().map(arrow));
        html! {
            (curve)
            (series.hairline(&self.whiskers(few.iter().copied())))
            @if !arrows.is_empty() { path d=(arrows) fill="none" stroke=(BLACK) {} }
            (series.markers(&places(&enough), false))
            (series.markers(&places(&few), true))
        }
    }

    /// The `points` that are at least `gap` to the side of the one kept before them.
    fn spaced<'a>(&self, mut points: Vec<&'a Point>, gap: f64) -> Vec<&'a Point> {
        points.dedup_by(|next, kept| (self.across(next.x) - self.across(kept.x)).abs() < gap);
        points
    }

    fn drawn_callouts(&self) -> Html {
        if self.callouts.is_empty() {
            return Html::default();
        }
        let mut inked = Vec::new();
        for Series { shape, points, .. } in &self.series {
            let strokes: Vec<[(f64, f64); 2]> = match shape {
                Shape::Level => {
                    points.iter().map(|p| [LEFT, RIGHT].map(|x| (x, self.down(p.y)))).collect()
                }
                Shape::Dots => {
                    let end = |point: &Point, y| self.place(&Point::at(point.x, y));
                    points.iter().map(|p| [end(p, p.extent().0), end(p, p.extent().1)]).collect()
                }
                _ => {
                    let edges = |point: &Point| {
                        let (low, high) = point.extent();
                        [low, point.y, high].map(|y| self.place(&Point::at(point.x, y)))
                    };
                    let stretch = |[a, b]: &[Point; 2]| edges(a).into_iter().zip(edges(b));
                    points.array_windows().flat_map(stretch).map(<[_; 2]>::from).collect()
                }
            };
            for [from, to] in strokes {
                let steps = ((to.0 - from.0).hypot(to.1 - from.1) / 4.0).ceil().max(1.0);
                let along = (0..steps as u16).map(|step| f64::from(step) / steps);
                inked.extend(along.map(|share| {
                    (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
                }));
            }
        }
        let named = self.callouts.iter().map(|(point, name)| (self.place(point), name.as_str()));
        let plot = Area { left: LEFT, right: WIDTH, top: TOP - 10.0, bottom: BOTTOM };
        callouts::draw(&Vec::from_iter(named), &inked, plot)
    }
}

/// The stretches of a curve whose points all have enough users.
fn runs_with_enough_users(series: &Series) -> impl Iterator<Item = &[Point]> {
    series.points.split(|point| point.has_few_users).filter(|run| !run.is_empty())
}
