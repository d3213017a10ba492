//! Ways to build large arrays on all threads of the current Rayon pool. No result depends on the
//! number of threads.
//!
//! The threads write straight into the final array, whose pages they are the first to touch, so
//! nothing of any size is copied or zeroed by one thread alone.

mod arrays;
mod grouping;
mod jagged;
mod parts;

pub use arrays::{accumulate, places_in, try_map};
pub use grouping::{Grouped, sorted_by_key};
pub use jagged::Jagged;
pub use parts::take;
