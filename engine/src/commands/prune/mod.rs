//! `raisweep prune`: Listing 1, or another cut, as a step before any other recommender.
//!
//! A first reading finds where each history is cut. A second one passes every row on, to one
//! output or the other.

mod anchor;
mod command;
mod cutoffs;
mod judge;
mod limit;
mod outputs;
mod saving;

pub use self::anchor::AsOf;
pub(crate) use self::anchor::why_stray;
pub use self::command::Prune;
pub use self::limit::RemovalLimit;
pub(crate) use self::saving::saving;
