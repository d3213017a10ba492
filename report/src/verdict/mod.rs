//! The verdicts in plain words.

mod disagreement;
mod headline;
mod phrases;
mod ranking;
mod rating;
mod sentences;

pub use disagreement::{all_disagreements, disagreements};
pub use headline::headline;
pub use sentences::{in_words, sentences};
