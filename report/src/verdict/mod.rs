//! The verdicts in plain words.

mod cut_users;
mod disagreement;
mod headline;
mod phrases;
mod ranking;
mod rating;
mod sentences;

pub use cut_users::cut_users;
pub use disagreement::{all_disagreements, disagreements};
pub use headline::headline;
pub use phrases::{cut_in_words, listed};
pub use ranking::{half_life_length, local_losses};
pub use sentences::in_words;
