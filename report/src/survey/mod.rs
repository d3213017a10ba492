//! The paper's user study (section 4.1): what participants get, and what their answers show.
//!
//! A [`Key`] says which variants proposed each participant's items. `handout` makes a participant's
//! files, `marking` checks the answers against the key, and an [`Analysis`] compares the variants.

mod analysis;
mod created;
mod figures;
mod handout;
mod id;
mod key;
mod lookup;
mod marking;
mod record;
mod sheets;
mod view;

pub use analysis::Analysis;
pub use created::Created;
pub use handout::Handout;
pub use id::SurveyId;
pub use key::{Item, Key, Participant};

use crate::number::grouped;

/// Satisfaction goes from 0 to this.
pub const TOP_SCORE: u8 = 10;

/// Prose names so many cases of a kind. JSON has them all.
const MOST_NAMED: usize = 5;

/// The first few, and a count of the rest.
fn some_of(names: &[String]) -> String {
    let (first, rest) = names.split_at(names.len().min(MOST_NAMED));
    match rest.len() {
        0 => first.join("; "),
        more => format!("{}; and {} more", first.join("; "), grouped(more as u64)),
    }
}
