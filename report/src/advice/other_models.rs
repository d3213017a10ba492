//! What the other models and the other test say about a decision.

use std::collections::BTreeMap;

use raisweep_common::{TestKind, Treatment};

use super::decision::{Decision, Finding, cut_to_advise};
use crate::content::View;
use crate::text::printable;
use crate::verdict::listed;

/// The kind of recommender that a model's results speak for.
pub fn recommender(view: View) -> String {
    printable(&match (view.test(), &view.dataset.model) {
        (TestKind::Ranking, _) => format!("lists from {}", view.variant()),
        (TestKind::Rating, Some(model)) => format!("ratings predicted by {model}"),
        (TestKind::Rating, None) => format!("predicted ratings ({})", view.variant()),
    })
}

/// The results of the dataset's other models, in either test.
fn others(view: View<'_>) -> impl Iterator<Item = View<'_>> {
    let all = view.dataset.ranking_views().chain(view.dataset.rating_views());
    all.filter(move |other| !std::ptr::eq(other.table, view.table))
}

/// Says what every other model found about a cut that `view` supports, the worst finding first.
pub fn findings(view: View, setting: Treatment) -> String {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for other in others(view) {
        found.entry(Finding::of(other, setting)).or_default().push(recommender(other));
    }
    let lead = match found.keys().next() {
        None => return "No other kind of recommender was tested.".into(),
        Some(worst) if worst.allows_cut() => "This cut is also",
        Some(_) => "But this cut is",
    };
    let parts = found.iter().map(|(finding, recommenders)| {
        let finding = match finding {
            Finding::Harmful => "harmful",
            Finding::Diluted => "harmful to the users whom it touches",
            Finding::Undecided => "undecided, so not known to be safe,",
            Finding::Untested => "untested",
            Finding::Harmless => "harmless",
            Finding::Better => "a gain",
        };
        format!("{finding} for {}", listed(recommenders))
    });
    format!("{lead} {}.", Vec::from_iter(parts).join("; it is "))
}

/// Whether `view`'s dataset has no other model for which a cut is harmful or unproven.
pub fn suits_others(view: View, setting: Treatment) -> bool {
    others(view).all(|other| Finding::of(other, setting).allows_cut())
}

/// Names the cuts that the same test's other models support, where they can't use the decision's.
pub fn own_cuts(Decision { view, cut, .. }: &Decision) -> Option<String> {
    let agrees = |other| cut.is_some_and(|cut| Finding::of(other, cut.row.setting).allows_cut());
    let differing = others(*view).filter(|&other| other.test() == view.test() && !agrees(other));
    let own = differing.filter_map(|other| {
        Some(format!("{} for {}", cut_to_advise(other)?.setting, recommender(other)))
    });
    let own = Vec::from_iter(own);
    (!own.is_empty()).then(|| {
        format!(
            "Other models allow cuts of their own, each for that model alone: {}.",
            listed(&own)
        )
    })
}
