//! A series' lines and markers in SVG.

use maud::{Html, html};

use super::series::{COLOURS, Series, Shape};

/// The width of a legend's sample of a series.
pub const SWATCH: f64 = 26.0;

/// Each style's marker, as a path from its centre, and its dashes. The markers are a circle, a
/// square, a triangle, a diamond, a triangle upside down, a plus, a cross and a star.
const STYLES: [(&str, Option<&str>); COLOURS.len()] = [
    ("m-2.4 0a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0z", None),
    ("m-2.3-2.3h4.6v4.6h-4.6z", None),
    ("m0-3.4l3.1 5.4h-6.2z", None),
    ("m0-3.5l3 3.5l-3 3.5l-3-3.5z", Some("7 2")),
    ("m0 3.4l3.1-5.4h-6.2z", Some("2 2")),
    ("m-.8-3.4h1.6v2.6h2.6v1.6h-2.6v2.6h-1.6v-2.6h-2.6v-1.6h2.6z", Some("8 2 2 2")),
    ("m0-1l2-2l1 1l-2 2l2 2l-1 1l-2-2l-2 2l-1-1l2-2l-2-2l1-1z", Some("4 2")),
    ("m0-3.8l1 2.6h2.7l-2.2 1.8l.8 2.7l-2.3-1.6l-2.3 1.6l.8-2.7l-2.2-1.8h2.7z", Some("1 2")),
];

/// Rounds a coordinate, to keep the page small.
pub fn tenths(value: f64) -> f64 {
    (10.0 * value).round() / 10.0
}

impl Series {
    /// Draws `path` as the series' line. `plot_width` sets the width of grouped bars.
    pub(super) fn stroke(&self, path: &str, plot_width: f64) -> Html {
        let width = match self.shape {
            Shape::Line => 1.6,
            Shape::Dashes => 1.8,
            Shape::Dots => 1.3,
            Shape::Bars => 19.0,
            Shape::Grouped(share) => tenths(share * plot_width),
            Shape::Level => 0.9,
        };
        html! {
            @if !path.is_empty() {
                path d=(path.trim_end()) fill="none" stroke=(self.colour) stroke-width=(width)
                    stroke-dasharray=[self.dashes()] stroke-linejoin="round" {}
            }
        }
    }

    fn dashes(&self) -> Option<&'static str> {
        match self.shape {
            Shape::Line => STYLES[self.style].1,
            Shape::Dashes => STYLES[self.style].1.or(Some("5 3")),
            _ => None,
        }
    }

    /// Draws `path` as a hairline in the series' colour and dashes.
    pub(super) fn hairline(&self, path: &str) -> Html {
        html! {
            @if !path.is_empty() {
                path d=(path.trim_end()) fill="none" stroke=(self.colour) stroke-width="0.6"
                    stroke-dasharray=[self.dashes()] {}
            }
        }
    }

    /// Draws the series' marker at each of `places`.
    pub(super) fn markers(&self, places: &[(f64, f64)], is_hollow: bool) -> Html {
        let marker = |(x, y): &(f64, f64)| format!("M{x} {y}{}", STYLES[self.style].0);
        html! {
            @if !places.is_empty() {
                path d=(String::from_iter(places.iter().map(marker)))
                    fill=(if is_hollow { "#ffffff" } else { self.colour })
                    stroke=(self.colour) stroke-width="0.9" {}
            }
        }
    }

    /// The series' sample in a legend.
    pub(super) fn swatch(&self) -> Html {
        let (line, marker) = match self.shape {
            Shape::Dots => ("M13 0v12", true),
            // Dashes have markers only where a point stands alone or rests on few users.
            Shape::Dashes => {
                let has_few_users = self.points.iter().any(|point| point.has_few_users);
                ("M0 6h26", has_few_users || self.points.len() == 1)
            }
            shape => ("M0 6h26", shape == Shape::Line),
        };
        let sample = match self.shape {
            Shape::Bars | Shape::Grouped(_) => {
                html! { rect x="6" width="14" height="12" fill=(self.colour) {} }
            }
            _ => self.stroke(line, 0.0),
        };
        html! { (sample) @if marker { (self.markers(&[(SWATCH / 2.0, 6.0)], false)) } }
    }
}
