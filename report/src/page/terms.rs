//! The definitions of the effects, the tolerance and the scores.

use maud::{Html, html};
use raisweep_analysis::tolerance_for;
use raisweep_common::{Holdout, Kind, Metric, Setting, TestKind, Tolerance};

use crate::Report;
use crate::content::View;
use crate::number::score;
use crate::text::capitalised;
use crate::verdict::cut_in_words;

pub fn terms(report: &Report) -> Html {
    let (rates, ranks) = (report.has_rating_test(), report.has_ranking_test());
    let metrics =
        Metric::NDCG.with_secondary().filter(|_| ranks).chain(rates.then_some(Metric::MAE));
    html! {
        aside #terms {
            h2 { "Definitions" }
            dl {
                (term("better", html! {
                    "A gain over the full history was shown: p is under .05, after Holm's "
                    "correction for the number of settings."
                    @if report.views().any(|view| view.table.is_validated) {
                        " A setting that validation chose needs no correction."
                    }
                    @if rates { " Coverage fell by at most 5 points." }
                }))
                (term("harmless", html! {
                    "No gain was shown, but the 95% interval rules out any loss beyond the "
                    "tolerance."
                    @if rates { " At least 99% as many ratings are predicted." }
                }))
                (term("harmful", html! {
                    "A loss was shown, and it may exceed the tolerance. The tables say why: "
                    @if ranks { i { "worse lists" } @if rates { ", " } }
                    @if rates {
                        i { "more error" } ", or " i { "lost coverage" } " of over 5 points, "
                        "which is harmful whatever the error"
                    }
                    "."
                }))
                (term("undecided", html! {
                    "None of those was shown. That doesn't mean “no effect”: the interval says "
                    "what is still possible."
                }))
                (term("tolerance", html! {
                    "The largest loss that counts as harmless. Here it is "
                    (tolerances(report)) ". " code { "--tolerance" } " sets it."
                }))
                @for metric in metrics {
                    (term(metric.label, html! { (capitalised(metric.definition)) "." }))
                }
                @if report.views().any(|view| matches!(view.plan().holdout(), Holdout::After(_))) {
                    (term("window", html! {
                        "A period in which a model is tested, after it has learned from all "
                        "earlier rows."
                    }))
                }
                @if rates {
                    (term("coverage", html! { "The share of the hidden ratings that were predicted." }))
                }
                @for setting in examples(report) {
                    @let words = cut_in_words(setting, "item", "rows");
                    (term(&setting.to_string(), html! { (words) "." }))
                }
                @if report.views().any(|view| view.table.half_lives().next().is_some()) {
                    (term("half-life", html! {
                        "Deleting nothing, and giving an event of this age half its weight."
                    }))
                }
            }
        }
    }
}

/// A setting of each kind of cut that was tried, if possible a good one.
fn examples(report: &Report) -> impl Iterator<Item = Setting> {
    Kind::CUTS.into_iter().filter_map(|kind| {
        let best = |view: View<'_>| view.table.best(Some(kind)).map(|row| row.setting);
        let any = || report.views().find_map(|view| Some(view.rows(kind).next()?.setting));
        Some(
            report
                .ranking_views()
                .chain(report.rating_views())
                .find_map(best)
                .or_else(any)?
                .pruning(),
        )
    })
}

fn term(word: &str, meaning: Html) -> Html {
    html! { div { dt { (word) } " " dd { (meaning) } } }
}

/// Each test's tolerance, with the datasets that have it if they differ.
fn tolerances(report: &Report) -> String {
    let of_test = |test: TestKind| {
        let views = Vec::from_iter(report.views().filter(|view| view.test() == test));
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for &view in &views {
            let (words, name) = (tolerance(view, views.len() == 1), view.dataset.label());
            match groups.iter_mut().find(|(known, _)| *known == words) {
                Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
                None => groups.push((words, vec![name])),
            }
        }
        let in_words = |(words, names): &(String, Vec<String>)| match groups.len() {
            1 => words.clone(),
            _ => format!("{words} on {}", names.join(", ")),
        };
        Vec::from_iter(groups.iter().map(in_words)).join("; ")
    };
    Vec::from_iter(report.tests().into_iter().rev().map(of_test)).join(", and ")
}

/// A view's tolerance. A share is also given as a score if the view `is_alone` in its test.
fn tolerance(view: View, is_alone: bool) -> String {
    let metric = view.table.metric;
    match tolerance_for(metric, view.plan().tolerance) {
        Tolerance::Points(points) => format!("{points} rating points of {}", metric.label),
        share => {
            let size = view.table.baseline().filter(|_| is_alone).map(|full| share.points(full));
            let size = size.map_or(String::new(), |size| format!(" ({})", score(size)));
            format!("{share} of the full history's {}{size}", metric.label)
        }
    }
}
