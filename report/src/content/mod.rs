//! The tables and figures of a report, whatever they are shown on.

mod across;
mod cuts;
mod overview;
mod pauses;
mod results;
mod view;
mod windows;
mod wording;

pub use across::Across;
pub use overview::overviews;
pub use view::View;
