//! What runs the binary for a test.

pub mod process;
pub mod sandbox;
