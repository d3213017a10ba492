//! What runs the binary for a test.

pub mod cells;
pub mod mock_worker;
pub mod outside;
pub mod process;
pub mod sandbox;
pub mod variants;
