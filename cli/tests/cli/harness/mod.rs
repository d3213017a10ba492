//! What runs the binary for a test.

pub mod mock_worker;
pub mod process;
pub mod sandbox;
