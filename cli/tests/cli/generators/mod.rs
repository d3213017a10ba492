//! Seeded inputs for the tests.

pub mod ratings;
pub mod side_files;
