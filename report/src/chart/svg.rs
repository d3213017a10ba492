//! Figures as SVG. They use no ids and no style sheet, so any number can share a page, and any
//! drawing program opens them.

use maud::{Html, html};

use super::figure::Figure;
use super::lettering::{self, FONT, fitted};
use super::marks::{SWATCH, tenths};
use super::panel::Panel;
use super::plot::{HEIGHT, WIDTH};
use super::series::{BLACK, FEW_USERS, GREY, Series, Shape};
use crate::text::capitalised;

const SIZE: f64 = 11.5;
const LINE: f64 = 18.0;
const MARGIN: f64 = 6.0;

/// A sample of some marks, and what they stand for.
type LegendEntry = (Html, String);

impl Figure {
    /// The figure as an SVG file: the subject, the title, the panels and the legend, on white.
    pub fn to_svg(&self) -> String {
        let width = WIDTH * self.columns() as f64;
        let room = width - 2.0 * MARGIN;
        let title = capitalised(&self.title);
        let title = textwrap::wrap(&title, (room / lettering::width("n", SIZE)) as usize);
        let (mut y, mut placed) = ((1 + title.len()) as f64 * LINE + 10.0, Vec::new());
        for row in self.panels.chunks(self.columns()) {
            let drawn = Vec::from_iter(row.iter().map(Panel::with_legend));
            let height = drawn.iter().map(|(_, height)| *height).fold(0.0, f64::max);
            let columns = drawn.into_iter().zip(0..);
            placed.extend(columns.map(|(of, at)| moved(WIDTH * f64::from(at), y, of.0)));
            y += height;
        }
        let (legend, height) = legend(self.legend_entries(), width);
        let content = html! {
            rect width="100%" height="100%" fill="#ffffff" {}
            text x=(MARGIN) y=(LINE) font-size="14" font-weight="bold" {
                (fitted(&self.subject, 14.0, room))
            }
            @for (line, number) in title.iter().zip(2..) {
                text x=(MARGIN) y=(f64::from(number) * LINE) { (fitted(line, SIZE, room)) }
            }
            @for panel in placed { (panel) }
            (moved(0.0, y, legend))
        };
        canvas(width, y + height + MARGIN, &self.heading(), content).into_string() + "\n"
    }

    /// The figure as separate SVG elements, which a page lays out to suit its width.
    pub fn to_html(&self) -> Html {
        html! {
            .legend {
                @for (swatch, name) in self.legend_entries() {
                    span { svg width=(SWATCH) height="12" aria-hidden="true" { (swatch) } (name) }
                }
            }
            .panels {
                @for panel in &self.panels {
                    @let (drawing, height) = panel.with_legend();
                    (canvas(WIDTH, height, &format!("{}: {}", self.subject, panel.title), drawing))
                }
            }
        }
    }

    fn legend_entries(&self) -> Vec<LegendEntry> {
        let mut entries = Vec::from_iter(self.legend().into_iter().map(entry));
        let hollow = |y| Series::new("", GREY, Shape::Dots, []).markers(&[(13.0, y)], true);
        if self.panels.iter().any(Panel::has_few_users) {
            entries.push((hollow(6.0), format!("hollow: under {FEW_USERS} users")));
        }
        if self.panels.iter().any(|panel| panel.points().any(|point| !panel.covers(point))) {
            let arrow = html! { path d="M10 5l3-4l3 4" fill="none" stroke=(BLACK) {} };
            entries.push((html! { (arrow) (hollow(9.0)) }, "beyond the axis".into()));
        }
        entries
    }
}

impl Panel {
    /// The panel's drawing with any legend of its own, and their height.
    fn with_legend(&self) -> (Html, f64) {
        if !self.has_own_legend {
            return (self.drawing(), HEIGHT);
        }
        let named = self.series.iter().filter(|series| series.shape != Shape::Level);
        let (legend, height) = legend(named.map(entry).collect(), WIDTH);
        (html! { (self.drawing()) (moved(0.0, HEIGHT, legend)) }, HEIGHT + height)
    }
}

fn entry(series: &Series) -> LegendEntry {
    (series.swatch(), series.name.clone())
}

/// Sets `entries` in lines of at most `width`, and returns them with their height.
fn legend(entries: Vec<LegendEntry>, width: f64) -> (Html, f64) {
    let (mut x, mut height, mut placed) = (width, 0.0, Vec::new());
    for (swatch, name) in entries {
        let name = fitted(&name, SIZE, width - SWATCH - 2.0 * MARGIN);
        let room = SWATCH + 3.0 + lettering::width(&name, SIZE);
        if x + room > width {
            (x, height) = (MARGIN, height + LINE);
        }
        let content = html! { (swatch) text x=(SWATCH + 3.0) y="10" { (name) } };
        placed.push(moved(tenths(x), height - LINE, content));
        x += room + MARGIN;
    }
    (html! { @for entry in placed { (entry) } }, height)
}

fn moved(x: f64, y: f64, content: Html) -> Html {
    html! { g transform={ "translate(" (x) " " (y) ")" } { (content) } }
}

fn canvas(width: f64, height: f64, title: &str, content: Html) -> Html {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } role="img"
            font-family=(FONT) font-size=(SIZE) fill=(BLACK) {
            title { (title) }
            (content)
        }
    }
}
