//! Figures as SVG. They use no ids and no style sheet, so any number can share a page, and any
//! drawing program opens them.

use maud::{Markup, html};

use super::{BLACK, Figure, GREY, Panel, Point, Series, Shape};
use crate::text::shortened;

const FONT: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
/// A panel is as wide as a phone, so a page can stack them without shrinking their text.
const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 232.0;
/// The edges of a panel's plot.
const LEFT: f64 = 48.0;
const RIGHT: f64 = 284.0;
const TOP: f64 = 30.0;
const BOTTOM: f64 = 190.0;
/// The most points of a curve that is drawn with dots.
const MOST_DOTS: usize = 30;
const LEGEND_LINE: f64 = 18.0;
const SWATCH: f64 = 24.0;
/// A generous guess at the width of a character.
const CHARACTER: f64 = 6.4;

impl Figure {
    /// The figure as an SVG file: the subject, the legend and the panels side by side, on white.
    pub fn to_svg(&self) -> String {
        let width = WIDTH * self.panels.len() as f64;
        let most = (width / CHARACTER) as usize - 8;
        let subject = shortened(&self.subject, most);
        let room = |text: &str| CHARACTER * text.chars().count() as f64 + 16.0;
        let (mut x, mut y) = (6.0 + 1.15 * room(&subject), LEGEND_LINE);
        let mut legend = Vec::new();
        for series in self.legend() {
            let name = shortened(&series.name, most);
            if x + SWATCH + room(&name) > width {
                (x, y) = (6.0, y + LEGEND_LINE);
            }
            legend.push(html! {
                g transform={ "translate(" (tenths(x)) " " (y - 10.0) ")" } {
                    (series.swatch())
                    text x=(SWATCH + 4.0) y="10" { (name) }
                }
            });
            x += SWATCH + room(&name);
        }
        let content = html! {
            rect width="100%" height="100%" fill="#ffffff" {}
            text x="6" y=(LEGEND_LINE) font-size="13" font-weight="bold" { (subject) }
            @for entry in legend { (entry) }
            @for (at, panel) in self.panels.iter().enumerate() {
                g transform={ "translate(" (WIDTH * at as f64) " " (y + 8.0) ")" } {
                    (panel.drawing())
                }
            }
        };
        let title = format!("{}: {}", self.subject, self.title);
        canvas(width, y + 8.0 + HEIGHT, &title, content).into_string() + "\n"
    }

    /// The figure as separate SVG elements, which a page lays out to suit its width.
    pub fn to_html(&self) -> Markup {
        html! {
            .panels {
                @for panel in &self.panels {
                    (canvas(WIDTH, HEIGHT, &panel.title, panel.drawing()))
                }
            }
            .legend {
                @for series in self.legend() {
                    span {
                        svg width=(SWATCH) height="12" aria-hidden="true" { (series.swatch()) }
                        (series.name)
                    }
                }
            }
        }
    }
}

fn canvas(width: f64, height: f64, title: &str, content: Markup) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } role="img"
            font-family=(FONT) font-size="11.5" fill=(BLACK) {
            title { (title) }
            (content)
        }
    }
}

fn tenths(value: f64) -> f64 {
    (10.0 * value).round() / 10.0
}

impl Panel {
    fn across(&self, x: f64) -> f64 {
        tenths(LEFT + (RIGHT - LEFT) * self.x.place(x))
    }

    fn down(&self, y: f64) -> f64 {
        tenths(BOTTOM - (BOTTOM - TOP) * self.y.place(y))
    }

    fn drawing(&self) -> Markup {
        let middle = f64::midpoint(LEFT, RIGHT);
        let grid = self.y.ticks.iter().map(|(y, _)| format!("M{LEFT} {}H{RIGHT}", self.down(*y)));
        let ticks = self.x.ticks.iter().map(|(x, _)| format!("M{} {BOTTOM}v4", self.across(*x)));
        html! {
            text x="6" y="16" font-size="12" font-weight="bold" { (self.title) }
            @if self.is_empty() {
                text x=(middle) y=(f64::midpoint(TOP, BOTTOM)) text-anchor="middle" fill=(GREY) {
                    "no cases"
                }
            } @else {
                path d=(String::from_iter(grid)) stroke="#e6e6e6" fill="none" {}
                g text-anchor="end" font-size="10.5" {
                    @for (y, label) in &self.y.ticks {
                        text x=(LEFT - 5.0) y=(tenths(self.down(*y) + 3.5)) {
                            (label.replace('-', "−"))
                        }
                    }
                }
                // The first series is the one that matters most, so it goes on top.
                @for series in self.series.iter().rev() { (self.plotted(series)) }
            }
            path d={ "M" (LEFT) " " (BOTTOM) "H" (RIGHT) (String::from_iter(ticks)) }
                stroke=(BLACK) stroke-width="0.8" fill="none" {}
            g text-anchor="middle" font-size="10.5" {
                @for (x, label) in &self.x.ticks {
                    text x=(self.across(*x)) y=(BOTTOM + 16.0) { (label) }
                }
            }
            text x=(middle) y=(BOTTOM + 33.0) text-anchor="middle" { (self.x.label) }
        }
    }

    fn plotted(&self, series: &Series) -> Markup {
        let points = &series.points;
        let each = |part: &dyn Fn(&Point) -> String| String::from_iter(points.iter().map(part));
        let pair = |x: f64, y: f64| format!("{} {} ", self.across(x), self.down(y));
        let dots = html! {
            @for point in points { (series.dot(self.across(point.x), self.down(point.y))) }
        };
        match series.shape {
            Shape::Level => {
                series.stroke(&each(&|p| format!("M{LEFT} {}H{RIGHT}", self.down(p.y))))
            }
            Shape::Mark => {
                series.stroke(&each(&|p| format!("M{} {TOP}V{BOTTOM}", self.across(p.x))))
            }
            Shape::Bars | Shape::Grouped(_) => {
                series.stroke(&each(&|p| format!("M{}V{}", pair(p.x, 0.0), self.down(p.y))))
            }
            Shape::Line | Shape::Dashes if points.len() > 1 => {
                let lows = each(&|p| pair(p.x, p.extent().0));
                let highs = points.iter().rev().map(|p| pair(p.x, p.extent().1));
                html! {
                    @if points.iter().any(|point| point.interval.is_some()) {
                        path d={ "M" (lows) (String::from_iter(highs)) "Z" }
                            fill=(series.colour) fill-opacity="0.16" {}
                    }
                    (series.stroke(&format!("M{}", each(&|p| pair(p.x, p.y)))))
                    @if points.len() <= MOST_DOTS { (dots) }
                }
            }
            Shape::Line | Shape::Dashes | Shape::Dots => {
                let whisker =
                    |p: &Point| format!("M{}V{}", pair(p.x, p.extent().0), self.down(p.extent().1));
                html! { (series.stroke(&each(&whisker))) (dots) }
            }
        }
    }
}

impl Series {
    fn stroke(&self, path: &str) -> Markup {
        let (width, dashes) = match self.shape {
            Shape::Line => (1.7, None),
            Shape::Dashes => (1.5, Some("5 3")),
            Shape::Dots => (1.3, None),
            Shape::Bars => (19.0, None),
            Shape::Grouped(share) => (tenths(share * (RIGHT - LEFT)), None),
            Shape::Level => (1.0, None),
            Shape::Mark => (1.2, Some("1.5 2.5")),
        };
        html! {
            path d=(path.trim_end()) fill="none" stroke=(self.colour) stroke-width=(width)
                stroke-dasharray=[dashes] stroke-linejoin="round" {}
        }
    }

    fn dot(&self, x: f64, y: f64) -> Markup {
        let fill = if self.shape == Shape::Dashes { "#ffffff" } else { self.colour };
        html! { circle cx=(x) cy=(y) r="2.2" fill=(fill) stroke=(self.colour) {} }
    }

    fn swatch(&self) -> Markup {
        match self.shape {
            Shape::Mark => self.stroke("M18 0v12"),
            _ => self.stroke("M1 6h22"),
        }
    }
}
