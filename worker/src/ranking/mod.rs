//! The ranking test's models: from a window's training rows to the quality of each case's list in
//! every setting.
//!
//! `training/` holds the window's rows, cut and counted. `users/` and `items/` find neighbours and
//! cast their votes, and `judge.rs` turns votes into lists. `lists/` makes the whole lists of
//! `recommend` from the same parts.

mod bit_set;
mod buffers;
mod case;
mod cosine;
mod items;
mod judge;
mod lists;
mod sieve;
mod task;
mod training;
mod users;
mod votes;

pub(crate) use buffers::Buffers;
pub(crate) use lists::Lister;
pub use lists::{ScoreParts, score_parts};
pub(crate) use task::RankingTest;
pub(crate) use training::Histories;
pub use training::{UNFADED, fades};
pub(crate) use users::COMMON;
