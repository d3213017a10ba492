//! The tables and figures of a report, whatever they are shown on.

mod cuts;
mod groups;
mod overview;
mod pauses;
mod results;
mod side_by_side;
mod view;
mod windows;
mod wording;

pub use overview::overviews;
pub use side_by_side::SideBySide;
pub use view::View;
