//! The ways to cut a history, and which of its newest rows each setting keeps.

mod controls;
mod grid;
mod pruning;
mod setting;

pub(crate) use controls::Donors;
pub(crate) use grid::check_size;
pub use grid::{Grid, Span};
pub use pruning::{Cut, Pruner};
pub(crate) use setting::MILLION;
pub use setting::{Kind, Setting};
