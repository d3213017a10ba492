//! What a figure shows, and how it is drawn: as SVG, or as text.

mod axis;
mod callouts;
mod figure;
mod lettering;
mod marks;
mod panel;
mod plot;
mod series;
mod svg;
mod text;

pub use axis::{Axis, Unit};
pub use figure::Figure;
pub use panel::Panel;
pub use series::{BLACK, COLOURS, GREY, Point, Series, Shape};
