//! Seeded inputs for the tests.

pub mod cuts;
pub mod events;
pub mod formats;
pub mod ratings;
pub mod side_files;
