//! The paper's user study (section 4.1): what participants get, and what their answers show.
//!
//! A [`Key`] says which variants proposed each participant's items. `handout` makes a participant's
//! files, `answers` checks the answers against the key, and an [`Analysis`] compares the variants.

mod analysis;
mod answers;
mod created;
mod figures;
mod handout;
mod id;
mod key;
mod lookup;
mod record;
mod tables;
mod view;

pub use analysis::Analysis;
pub use created::Created;
pub use handout::Handout;
pub use id::SurveyId;
pub use key::{Item, Key, Participant};

use crate::number::grouped;

/// The highest score of satisfaction. The lowest is 0.
pub const TOP_SCORE: u8 = 10;

/// The most names that a sentence lists. The JSON has them all.
const MOST_NAMED: usize = 5;

/// Lists the first few of `names`, and counts the rest.
fn some_of(names: &[String]) -> String {
    let (first, rest) = names.split_at(names.len().min(MOST_NAMED));
    match rest.len() {
        0 => first.join("; "),
        more => format!("{}; and {} more", first.join("; "), grouped(more as u64)),
    }
}
