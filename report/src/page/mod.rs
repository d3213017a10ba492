//! `report.html`: one page that needs no script and no other file.

mod files;
mod reproduce;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use raisweep_common::{Kind, Metric, TestKind};

pub use files::ReportFile;

use self::files::{FIGURES, Files, TABLES};
use crate::basis::{Basis, ranking_basis};
use crate::chart::Figure;
use crate::comparability::caveats;
use crate::content::{SideBySide, View, overviews};
use crate::table::DisplayTable;
use crate::test_kind::heading_of;
use crate::text::printable;
use crate::verdict::{all_disagreements, headline, in_words, sentences};
use crate::{DatasetReport, Report, describe};

/// The page's content security policy. Even if some text were not escaped, the browser would run no
/// script and fetch nothing.
pub(crate) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

impl Report {
    /// The report's files: its figures and tables, and last `report.html`.
    pub fn files(&self) -> Vec<ReportFile> {
        let mut page = Page::default();
        let text = page.whole(self);
        page.into_files(&text)
    }
}

/// Wraps `content` in an HTML document with the content security policy `policy`.
pub(crate) fn document(title: &str, policy: &str, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                // Without an icon here, a browser asks the server for one.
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
    /// Returns the files of the figures and tables, and last `report.html`, which holds `text`.
    pub fn into_files(mut self, text: &str) -> Vec<ReportFile> {
        self.files.all.push(ReportFile::new(ReportFile::PAGE.into(), text));
        self.files.all
    }

    fn whole(&mut self, report: &Report) -> String {
        let across = SideBySide::all(report);
        let only = report.views().next().filter(|_| report.views().nth(1).is_none());
        let names = Vec::from_iter(report.datasets.iter().map(DatasetReport::label));
        let is_one_dataset = report.datasets.len() == 1;
        let rows = if report.has_ranking_test() { "data" } else { "ratings" };
        let metrics = report.tests().into_iter().flat_map(|test| match test {
            TestKind::Rating => vec![Metric::MAE],
            TestKind::Ranking => Metric::NDCG.with_secondary().collect(),
        });
        let content = html! {
            header {
                p.question { "raisweep · Does pruning old " (rows) " help?" }
                h1 {
                    @for (at, answer) in headline(report).iter().enumerate() {
                        @if at > 0 { " " br; }
                        (answer)
                    }
                }
                @if let Some(view) = only {
                    p.lead { (sentences(view)[1..].join(" ")) }
                }
                @for remark in [all_disagreements(report), caveats(report)].concat() {
                    p.verdict { (remark) }
                }
                @if !is_one_dataset { (contents(report, !across.is_empty())) }
            }
            @for table in overviews(report) { (self.table(table)) }
            @if !is_one_dataset { (self.across(&across)) }
            @for (at, dataset) in report.datasets.iter().enumerate() {
                (self.dataset(at, dataset, only.is_none(), report.tests().len() > 1))
            }
            @if is_one_dataset { (self.across(&across)) }
            (reproduce::reproduce(report))
            footer {
                "The rating abstention interval is from D. Margaris and C. Vassilakis, "
                "“Exploiting Rating Abstention Intervals for Addressing Concept Drift in "
                "Social Network Recommender Systems” (2018), here “the paper”."
                @for metric in metrics {
                    " " (metric.label[..1].to_uppercase()) (&metric.label[1..])
                    " is " (metric.definition) "."
                }
            }
        };
        document(&format!("raisweep: {}", names.join(", ")), POLICY, content)
    }

    fn across(&mut self, all: &[SideBySide]) -> Markup {
        html! {
            @if !all.is_empty() { h2 #across { "Side by side" } }
            @for across in all {
                @for (kind, figure) in across.figures() {
                    h3 { (heading(kind)) }
                    .figures { (self.figure(figure)) }
                }
                @for table in across.tables() { (self.table(table)) }
            }
        }
    }

    fn dataset(
        &mut self,
        at: usize,
        dataset: &DatasetReport,
        needs_verdict: bool,
        has_both_tests: bool,
    ) -> Markup {
        let heading =
            |test: TestKind| html! { @if has_both_tests { h3.test { (heading_of(test)) } } };
        html! {
            h2 id={ "dataset-" (at + 1) } { (dataset.label()) }
            p { (describe(&dataset.summary)) "." }
            @for why in &dataset.left_out { p { (printable(why)) } }
            @if dataset.has_rating_test() {
                (heading(TestKind::Rating))
                (self.rating_test(dataset, needs_verdict))
            }
            @if let Some(basis) = ranking_basis(dataset) {
                (heading(TestKind::Ranking))
                p { (basis) }
                @for view in dataset.ranking_views() {
                    h3 { "Lists from " (view.variant()) }
                    @if needs_verdict { p.verdict { (in_words(view)) } }
                    (self.table(view.results()))
                    @for table in view.further_tables() { (self.table(table)) }
                }
            }
        }
    }

    fn rating_test(&mut self, dataset: &DatasetReport, needs_verdict: bool) -> Markup {
        html! {
            p { (Basis::of(dataset).in_words()) }
            @for (place, view) in dataset.detailed().enumerate() {
                @let content = html! {
                    @if needs_verdict { p.verdict { (in_words(view)) } }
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
            (self.table(view.results()))
            @for table in view.further_tables() { (self.table(table)) }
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

    pub fn table(&mut self, table: DisplayTable) -> Markup {
        self.tables += 1;
        let formats = [("md", table.to_markdown()), ("tex", table.to_latex())];
        let stem = self.files.add(TABLES, &table.name, &formats);
        let (number, file) = (format!("Table {}", self.tables), format!("{stem}.md, .tex"));
        html! {
            figure.sheet {
                (caption(&number, &table.title, &table.notes.join(" "), &file))
                .scroll tabindex="0" { (table.to_html()) }
            }
        }
    }
}

/// A caption that names the figure's or table's file. The name is not a link, since the page may be
/// sent on without its folders.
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
