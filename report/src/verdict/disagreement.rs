//! The settings on which the two tests disagree.

use std::collections::{BTreeMap, BTreeSet};

use raisweep_analysis::{Effect, Row, Verdict};
use raisweep_common::{TestKind, Treatment};

use super::phrases::listed;
use crate::content::View;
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

/// Sentences on the cuts that a verdict of one test names, and that the other test finds harmful.
/// An undecided effect contradicts nothing. Cuts with the same findings share a sentence.
pub fn disagreements(dataset: &DatasetReport) -> Vec<String> {
    let views = Vec::from_iter(dataset.detailed().chain(dataset.ranking_views()));
    let mut by_findings = BTreeMap::<_, Vec<_>>::new();
    for setting in BTreeSet::from_iter(views.iter().flat_map(named_cuts)) {
        for findings in
            TestKind::BOTH.into_iter().filter_map(|test| conflict(&views, setting, test))
        {
            by_findings.entry(findings).or_default().push(setting.to_string());
        }
    }
    let sentence = |(findings, settings): (String, Vec<String>)| {
        let subject = if settings.len() == 1 { "it" } else { "each" };
        format!("The tests disagree about {}: {subject} is {findings}.", listed(&settings))
    };
    by_findings.into_iter().map(sentence).collect()
}

fn named_cuts(view: &View) -> Vec<Treatment> {
    let Verdict { recommended, harmless, .. } = view.table.verdict();
    [recommended, harmless].into_iter().flatten().map(|row| row.setting).collect()
}

/// What each test found, if a verdict of `test` names `setting` and the other test finds it harmful.
fn conflict(views: &[View], setting: Treatment, test: TestKind) -> Option<String> {
    let (mut naming, others): (Vec<&View>, _) = views.iter().partition(|view| view.test() == test);
    naming.retain(|view| named_cuts(view).contains(&setting));
    let finding = |views: &[&View], effect: Effect| {
        let has_effect =
            |view: &&&View| view.table.row(setting).and_then(Row::effect) == Some(effect);
        let found = Vec::from_iter(views.iter().filter(has_effect));
        let variants = Vec::from_iter(found.iter().map(|view| view.variant())).join(", ");
        Some(format!("{effect} in the {} ({variants})", found.first()?.test()))
    };
    let good = [Effect::Better, Effect::Harmless].map(|effect| finding(&naming, effect));
    let (good, harm) =
        (Vec::from_iter(good.into_iter().flatten()), finding(&others, Effect::Harmful)?);
    (!good.is_empty()).then(|| format!("{}, but {harm}", listed(&good)))
}
