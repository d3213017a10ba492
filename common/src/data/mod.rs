//! A dataset: the store of its histories, its ratings and times, and what side files add.

mod activity;
pub mod decimal;
mod rating;
mod side_data;
pub mod store;
mod time;
mod time_format;
mod time_points;
mod user_rows;
mod window;

pub use activity::Activity;
pub use rating::{Bounds, Level, Rating, Scale};
pub use side_data::{Category, Lists, Network, SideData, Tie};
pub use time::{GAP_BINS, Interval, Timestamp};
pub use time_format::{TimeFormat, TimeUnit};
pub use time_points::{HUNDRED_PERCENT, time_points};
pub use user_rows::UserRows;
pub use window::Window;
