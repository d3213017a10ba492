//! Names beside points, each where it hides the least.

use maud::{Html, html};

use super::lettering;
use super::marks::tenths;
use super::series::BLACK;

const SIZE: f64 = 10.5;
/// The radius of the ring around a named point.
const RING: f64 = 5.0;
/// How far above or below its point a name may stand, the best first.
const RISES: [f64; 8] = [-15.0, 15.0, -28.0, 28.0, -41.0, 41.0, -54.0, 54.0];

/// A rectangle in a panel's coordinates.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Area {
    fn around((x, y): (f64, f64), width: f64, height: f64) -> Self {
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        Self { left, right: left + width, top, bottom: top + height }
    }

    fn is_within(self, other: Self) -> bool {
        self.left >= other.left
            && self.right <= other.right
            && self.top >= other.top
            && self.bottom <= other.bottom
    }

    fn meets(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }
}

/// Draws a ring around each of the `named` places, and its name within `plot`. The names keep clear
/// of each other, and as far as they can, of the `inked` places.
pub fn draw(named: &[((f64, f64), &str)], inked: &[(f64, f64)], plot: Area) -> Html {
    let ring = |&(place, _): &(_, &str)| Area::around(place, 2.0 * RING, 2.0 * RING);
    let mut taken = Vec::from_iter(named.iter().map(ring));
    let mut drawn = Vec::new();
    for &((x, y), name) in named {
        let name = lettering::fitted(name, SIZE, plot.right - plot.left);
        let width = lettering::width(&name, SIZE);
        let area = |centre| Area::around(centre, width, SIZE + 2.0);
        let cost = |&centre: &(f64, f64)| {
            let area = area(centre);
            let clashes = taken.iter().filter(|other| area.meets(**other)).count()
                + usize::from(!area.is_within(plot));
            let hidden = inked.iter().filter(|&&ink| area.meets(Area::around(ink, 4.0, 4.0)));
            10_000 * clashes + 10 * hidden.count() + (centre.1 - y).abs() as usize
        };
        let half = width / 2.0;
        let inside = |x: f64| x.max(plot.left + half + 0.1).min(plot.right - half - 0.1);
        let beside = [-1.0, 1.0].map(|side| (x + side * (half + RING + 3.0), y));
        let apart = RISES
            .into_iter()
            .flat_map(|rise| [0.0, -0.4, 0.4].map(|shift| (inside(x + shift * width), y + rise)));
        let centre = beside.into_iter().chain(apart).min_by_key(cost).unwrap_or((x, y));
        taken.push(area(centre));
        let side = (centre.1 - y).signum();
        let ends = [y + side * RING, centre.1 - side * 6.0].map(tenths);
        // The name's width is a guess, so a name beside its point is set by its nearer end.
        let (start, anchor, leader) = match centre.1 == y {
            true if centre.0 < x => (centre.0 + half, "end", None),
            true => (centre.0 - half, "start", None),
            false => (centre.0, "middle", Some(format!("M{x} {}V{}", ends[0], ends[1]))),
        };
        drawn.push(html! {
            g fill="none" stroke=(BLACK) stroke-width="0.8" {
                circle cx=(x) cy=(y) r=(RING) {}
                @if let Some(leader) = leader { path d=(leader) {} }
            }
            text x=(tenths(start)) y=(tenths(centre.1 + 3.5)) text-anchor=(anchor) font-size=(SIZE) {
                (name)
            }
        });
    }
    html! { @for callout in drawn { (callout) } }
}
