//! Whole lists from a ranked model, for `recommend` and `explain`.
//!
//! The neighbours, fades and votes are those of the ranking test. But there is just one setting, and
//! no list can be skipped. The histories are already pruned.

mod ballots;
mod count;
mod explanation;
mod lister;
mod offer;
mod target;

pub use explanation::{ScoreParts, score_parts};
pub use lister::Lister;
