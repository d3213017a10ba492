//! The verdict on one table, of either test.

use raisweep_common::TestKind;

use super::{ranking, rating};
use crate::content::View;

/// The verdict in sentences. The first sentence is the answer.
pub fn sentences(view: View) -> Vec<String> {
    match view.test() {
        TestKind::Rating => rating::sentences(view),
        TestKind::Ranking => ranking::sentences(view),
    }
}

/// The [`sentences`] as a paragraph.
pub fn in_words(view: View) -> String {
    sentences(view).join(" ")
}
