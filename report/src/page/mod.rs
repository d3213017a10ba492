//! `report.html`: one page that needs no script and no other file.

mod files;
mod reproduce;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use raisweep_common::Kind;

pub use files::ReportFile;

use self::files::{FIGURES, Files, TABLES};
use crate::basis::Basis;
use crate::chart::Figure;
use crate::comparability::Comparability;
use crate::content::{Across, View, overviews};
use crate::sheet::Sheet;
use crate::verdict::{headline, in_words, sentences};
use crate::{DatasetReport, Report, describe};

/// Should some text ever escape its escaping, the browser still runs and fetches nothing.
pub(crate) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const QUESTION: &str = "Does pruning old ratings help?";

impl Report {
    /// The figures, the tables, and last the page.
    pub fn files(&self) -> Vec<ReportFile> {
        let mut page = Page::default();
        let text = page.whole(self);
        page.into_files(&text)
    }
}

/// A whole page, under this content security policy.
pub(crate) fn document(title: &str, policy: &str, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                // Or a browser asks the server for an icon.
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main { (content) } }
        }
    };
    page.into_string() + "\n"
}

/// Numbers the figures and tables as they are placed, and keeps a file of each.
#[derive(Default)]
pub(crate) struct Page {
    files: Files,
    figures: u32,
    tables: u32,
}

impl Page {
    /// The figures, the tables, and last the page with this text.
    pub fn into_files(mut self, text: &str) -> Vec<ReportFile> {
        self.files.all.push(ReportFile::new(ReportFile::PAGE.into(), text));
        self.files.all
    }

    fn whole(&mut self, report: &Report) -> String {
        let across = Across::all(report);
        let only = report.views().next().filter(|_| report.views().nth(1).is_none());
        let names = Vec::from_iter(report.datasets.iter().map(DatasetReport::label));
        let is_one_dataset = report.datasets.len() == 1;
        let content = html! {
            header {
                p.question { "raisweep · " (QUESTION) }
                h1 { (headline(report)) }
                @if let Some(view) = only {
                    p.lead { (sentences(view.table)[1..].join(" ")) }
                }
                @for caveat in Comparability::of(report).caveats() { p.verdict { (caveat) } }
                @if !is_one_dataset { (contents(report, !across.is_empty())) }
            }
            @for sheet in overviews(report) { (self.sheet(sheet)) }
            @if !is_one_dataset { (self.across(&across)) }
            @for (at, dataset) in report.datasets.iter().enumerate() {
                (self.dataset(at, dataset, only.is_none()))
            }
            @if is_one_dataset { (self.across(&across)) }
            (reproduce::reproduce(report))
            footer {
                "The rating abstention interval is from D. Margaris and C. Vassilakis, "
                "“Exploiting Rating Abstention Intervals for Addressing Concept Drift in "
                "Social Network Recommender Systems” (2018), here “the paper”."
                @for metric in report.metrics() {
                    " " (metric.label) " is " (metric.definition) "."
                }
            }
        };
        document(&format!("raisweep: {}", names.join(", ")), POLICY, content)
    }

    fn across(&mut self, all: &[Across]) -> Markup {
        html! {
            @if !all.is_empty() { h2 #across { "Side by side" } }
            @for across in all {
                @for (kind, figure) in across.figures() {
                    h3 { (heading(kind)) }
                    .figures { (self.figure(figure)) }
                }
                @for sheet in across.sheets() { (self.sheet(sheet)) }
            }
        }
    }

    fn dataset(&mut self, at: usize, dataset: &DatasetReport, needs_verdict: bool) -> Markup {
        html! {
            h2 id={ "dataset-" (at + 1) } { (dataset.label()) }
            p { (describe(&dataset.summary)) ". " (Basis::of(dataset).in_words()) }
            @for (place, view) in dataset.detailed().enumerate() {
                @let content = html! {
                    @if needs_verdict { p.verdict { (in_words(view.table)) } }
                    (self.view(view, place == 0))
                };
                @if dataset.tables.len() == 1 { (content) } @else {
                    details open[place == 0] {
                        summary { "k=" (view.table.k) " (" (view.neighbours()) ")" }
                        (content)
                    }
                }
            }
        }
    }

    fn view(&mut self, view: View, with_gaps: bool) -> Markup {
        html! {
            @for kind in view.kinds() {
                h3 { (heading(kind)) }
                .figures { @for figure in view.figures(kind) { (self.figure(figure)) } }
            }
            h3 { "Signs of drift" }
            .figures {
                (self.figure(view.drift()))
                @if with_gaps { (self.figure(view.dataset.gaps())) }
            }
            h3 { "The numbers" }
            (self.sheet(view.results()))
            @if let Some(sheet) = view.controls() { (self.sheet(sheet)) }
            @if let Some(sheet) = view.windows() { (self.sheet(sheet)) }
        }
    }

    pub fn figure(&mut self, figure: Figure) -> Markup {
        self.figures += 1;
        let stem = self.files.add(FIGURES, &figure.name, &[("svg", figure.to_svg())]);
        let (number, file) = (format!("Figure {}", self.figures), format!("{stem}.svg"));
        html! {
            figure class={ "of-" (figure.panels.len()) } {
                (figure.to_html())
                (caption(&number, &figure.title, &figure.note, &file))
            }
        }
    }

    pub fn sheet(&mut self, sheet: Sheet) -> Markup {
        self.tables += 1;
        let formats = [("md", sheet.to_markdown()), ("tex", sheet.to_latex())];
        let stem = self.files.add(TABLES, &sheet.name, &formats);
        let (number, file) = (format!("Table {}", self.tables), format!("{stem}.md, .tex"));
        html! {
            figure.sheet {
                (caption(&number, &sheet.title, &sheet.notes.join(" "), &file))
                .scroll tabindex="0" { (sheet.to_html()) }
            }
        }
    }
}

/// It names its file without a link, since the page may travel alone.
fn caption(number: &str, title: &str, note: &str, file: &str) -> Markup {
    html! {
        figcaption {
            b { (number) ". " (title) @if !title.ends_with('?') { "." } } " " (note) " "
            span.file { (file) }
        }
    }
}

fn contents(report: &Report, has_across: bool) -> Markup {
    html! {
        nav {
            @if has_across { a href="#across" { "Side by side" } }
            @for (at, dataset) in report.datasets.iter().enumerate() {
                a href={ "#dataset-" (at + 1) } { (dataset.label()) }
            }
            a href="#reproduce" { "How to reproduce it" }
        }
    }
}

fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Rai | Kind::Control => "Dropping what came before a long pause",
        Kind::Last => "Keeping each user's last ratings",
        Kind::Share => "Keeping the newest share of each user's ratings",
        Kind::Window => "Keeping a window before each user's newest rating",
        Kind::Age => "Dropping ratings above an age",
        Kind::Factor => "Dropping what came before an unusually long pause",
    }
}
