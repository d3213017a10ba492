//! The tables and figures of a report, whatever they are shown on.

mod cuts;
mod effects;
mod gain;
mod groups;
mod list_figures;
mod overview;
mod pauses;
mod results;
mod side_by_side;
mod styles;
mod trade_off;
mod view;
mod windows;
mod wording;

pub use overview::overviews;
pub use side_by_side::SideBySide;
pub use view::View;
pub use wording::{gain_name, long_name};
