//! The settings on which the two tests disagree.

use std::collections::BTreeSet;

use raisweep_analysis::{Effect, Row};
use raisweep_common::Treatment;

use super::phrases::listed;
use crate::content::View;
use crate::test_kind::TestKind;
use crate::{DatasetReport, Report};

/// A paragraph for each dataset that has [`disagreements`]. It names the dataset if there are
/// several.
pub fn all_disagreements(report: &Report) -> Vec<String> {
    let paragraph = |dataset: &DatasetReport| match disagreements(dataset).join(" ") {
        words if words.is_empty() => None,
        words if report.datasets.len() == 1 => Some(words),
        words => Some(format!("{}: {words}", dataset.label())),
    };
    report.datasets.iter().filter_map(paragraph).collect()
}

/// A sentence for each cut that a verdict of one test names, and that the other test finds harmful.
/// An undecided effect contradicts nothing.
pub fn disagreements(dataset: &DatasetReport) -> Vec<String> {
    let views = Vec::from_iter(dataset.detailed().chain(dataset.ranking_views()));
    let named = |view: &View| {
        let verdict = view.table.verdict();
        let rows = [verdict.recommended, verdict.harmless];
        Vec::from_iter(rows.into_iter().flatten().map(|row| row.setting))
    };
    let sentence = |setting: Treatment, test: TestKind| {
        let effect = |view: &View| view.table.row(setting).and_then(Row::effect);
        let (own, other): (Vec<&View>, _) = views.iter().partition(|view| view.test() == test);
        let naming = Vec::from_iter(own.into_iter().filter(|view| named(view).contains(&setting)));
        let findings = |views: &[&View], wanted: Effect| {
            let found = views.iter().filter(|view| effect(view) == Some(wanted));
            let found = Vec::from_iter(found.map(|view| view.variant()));
            let test = views.first().filter(|_| !found.is_empty())?.test();
            Some(format!("{wanted} in the {test} ({})", found.join(", ")))
        };
        let good = [Effect::Better, Effect::Harmless].map(|effect| findings(&naming, effect));
        let good = Vec::from_iter(good.into_iter().flatten());
        let harm = findings(&other, Effect::Harmful).filter(|_| !good.is_empty())?;
        Some(format!("The tests disagree about {setting}: it is {}, but {harm}.", listed(&good)))
    };
    let settings = BTreeSet::from_iter(views.iter().flat_map(named));
    let sentences =
        settings.into_iter().flat_map(|of| TestKind::BOTH.map(|test| sentence(of, test)));
    sentences.flatten().collect()
}
