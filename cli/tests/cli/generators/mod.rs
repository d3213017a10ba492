//! Seeded inputs for the tests.

pub mod formats;
pub mod ratings;
pub mod side_files;
