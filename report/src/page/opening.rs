//! The top of the page: the answer, the advice and one figure.

use maud::{Html, html};

use super::exhibits::Exhibits;
use super::section::dataset_id;
use crate::comparability::caveats;
use crate::text::printable;
use crate::verdict::{disagreements, headline};
use crate::{DatasetReport, Report, describe};

pub fn opening(report: &Report, exhibits: &mut Exhibits) -> Html {
    let rows = if report.has_ranking_test() { "data" } else { "ratings" };
    html! {
        header {
            p.question { "raisweep · Does pruning old " (rows) " help?" }
            h1 {
                @for (at, answer) in headline(report).iter().enumerate() {
                    @if at > 0 { " " br; }
                    (answer)
                }
            }
        }
        @if let [only] = &report.datasets[..] {
            (dataset_opening(only, html! { h2 { "What to do" } }, exhibits))
        } @else {
            .advice {
                h2 { "What to do" }
                dl.answers {
                    @for (at, dataset) in report.datasets.iter().enumerate() {
                        dt { a href={ "#" (dataset_id(at)) } { (dataset.label()) } }
                        dd { (answer(dataset)) }
                    }
                }
                p.aside { "Each dataset's section has its full advice, with the commands." }
            }
            (exhibits.figures([report.trade_off()]))
        }
    }
}

/// The warnings on runs that can't be compared.
pub fn remarks(report: &Report) -> Html {
    html! { @for remark in caveats(report) { p.verdict { (remark) } } }
}

/// What a dataset is, the advice on it under `heading`, and its figure of quality against data kept.
pub fn dataset_opening(dataset: &DatasetReport, heading: Html, exhibits: &mut Exhibits) -> Html {
    let (advice, disagreements) = (dataset.advice(), disagreements(dataset));
    html! {
        p.aside {
            b { (dataset.label()) } ": " (describe(&dataset.summary)) "."
            @for why in &dataset.left_out { " " (printable(why)) }
        }
        .advice {
            (heading)
            @for paragraph in &advice.paragraphs { p { (printable(paragraph)) } }
            @for command in &advice.commands {
                .step {
                    p { (printable(&command.lead_in)) }
                    pre.command { (printable(&command.line)) }
                }
            }
        }
        (exhibits.figures([dataset.trade_off()]))
        @if !disagreements.is_empty() { p.verdict { (disagreements.join(" ")) } }
    }
}

/// The first paragraph of the advice on `dataset`.
fn answer(dataset: &DatasetReport) -> String {
    dataset.advice().paragraphs.first().map(|paragraph| printable(paragraph)).unwrap_or_default()
}
