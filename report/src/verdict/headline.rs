//! The whole report in a sentence or two for each test.

use raisweep_analysis::{ResultTable, Verdict};
use raisweep_common::TestKind;

use super::sentences::sentences;
use crate::Report;
use crate::comparability::Comparability;
use crate::content::View;

/// The answer of each test that was run. Where there are two, each starts with its test's name.
pub fn headline(report: &Report) -> Vec<String> {
    let tests = report.tests();
    let answer = |&test: &TestKind| {
        let views = Vec::from_iter(report.views().filter(|view| view.test() == test));
        let runs = Vec::from_iter(views.chunk_by(|a, b| std::ptr::eq(a.dataset, b.dataset)));
        let answer = answer(report, test, &runs);
        let name = if test == TestKind::Rating { "Rating test" } else { "Ranking test" };
        match runs[..] {
            [run] if report.datasets.len() > 1 => {
                format!("{name}, on {}: {answer}", run[0].dataset.label())
            }
            _ if tests.len() > 1 => format!("{name}: {answer}"),
            _ => answer,
        }
    };
    tests.iter().map(answer).collect()
}

/// One test's answer, from the views of each of its `runs`.
fn answer(report: &Report, test: TestKind, runs: &[&[View]]) -> String {
    let (units, (preposition, nouns)) = match (runs, test) {
        ([[view]], _) => return sentences(*view).swap_remove(0),
        ([run], TestKind::Rating) => (run.chunks(1).collect(), ("at", "values of k".into())),
        ([run], TestKind::Ranking) => (run.chunks(1).collect(), ("with", "models".into())),
        _ => (runs.to_vec(), what_is_counted(report, test)),
    };
    let count = |holds: &dyn Fn(&ResultTable) -> bool| {
        units.iter().filter(|views| views.iter().any(|view| holds(view.table))).count()
    };
    let naming = |names: fn(Verdict) -> bool| count(&|table| names(table.verdict()));
    let among = |helped| match (helped, units.len()) {
        (0, 2) => format!("{preposition} either of the two {nouns}"),
        (0, all) => format!("{preposition} any of the {all} {nouns}"),
        (2, 2) => format!("{preposition} both {nouns}"),
        (_, all) if helped == all => format!("{preposition} all {all} {nouns}"),
        (_, all) => format!("{preposition} {helped} of the {all} {nouns}"),
    };
    let (cut, faded) = (naming(|of| of.recommended.is_some()), naming(|of| of.half_life.is_some()));
    // "Helps on 2 of the 5" would suggest that it doesn't on the other three.
    let helps = |helped| match helped == units.len() {
        true => format!("helps {}", among(helped)),
        false => format!("was shown to help {}", among(helped)),
    };
    let fading = format!("Fading old events {}.", helps(faded));
    match (cut, faded) {
        (0, 0) => format!("No setting was shown to beat the full history {}.", among(0)),
        (_, 0) => format!("Pruning {}.", helps(cut)),
        (0, _) if count(&|table| table.cuts().next().is_some()) == 0 => fading,
        (0, _) => format!("{fading} No cut was shown to beat the full history."),
        _ if cut == units.len() && faded == cut => {
            format!("Pruning helps {}, and so does fading old events.", among(cut))
        }
        _ => format!("Pruning {}. {fading}", helps(cut)),
    }
}

/// The preposition and the nouns for a count of runs. Only comparable runs are called datasets.
fn what_is_counted(report: &Report, test: TestKind) -> (&'static str, String) {
    let runs = Comparability::of(report, test);
    if runs.is_comparable() {
        return ("on", "datasets".into());
    }
    let data = match runs.datasets() {
        1 => " on one dataset".into(),
        count if count < runs.count() => format!(" on {count} datasets"),
        _ => String::new(),
    };
    let methods = if runs.has_one_method() { "" } else { ", with different methods" };
    ("in", format!("runs{data}{methods}"))
}
