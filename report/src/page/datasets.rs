//! Each test's figures, verdicts and tables on one dataset.

use maud::{Html, html};
use raisweep_common::TestKind;

use super::exhibits::Exhibits;
use super::opening::dataset_opening;
use super::section::{Section, dataset_id};
use crate::DatasetReport;
use crate::basis::{Basis, ranking_basis};
use crate::content::{View, long_name};
use crate::test_kind::heading_of;
use crate::verdict::in_words;

/// The section on the `at`th of several datasets.
pub fn dataset_section(at: usize, dataset: &DatasetReport, exhibits: &mut Exhibits) -> Section {
    let id = dataset_id(at);
    let opening = dataset_opening(dataset, html! { h3 { "What to do" } }, exhibits);
    let mut tests = tests(dataset, Level::WithinDataset, exhibits);
    tests.iter_mut().for_each(|test| test.id = format!("{id}-{}", test.id));
    let content = html! {
        @if tests.len() > 1 { nav.links { "Go to " @for test in &tests { (test.link()) " " } } }
        (opening)
        @for test in tests { h3.test id=(test.id) { (test.title) } (test.content) }
    };
    Section::new(&id, &dataset.label(), content)
}

/// A section for each test, in a report of one dataset.
pub fn test_sections(dataset: &DatasetReport, exhibits: &mut Exhibits) -> Vec<Section> {
    tests(dataset, Level::OwnSection, exhibits)
}

/// Where a test stands among the page's headings.
#[derive(Clone, Copy)]
enum Level {
    OwnSection,
    WithinDataset,
}

impl Level {
    /// A heading within the test.
    fn heading(self, text: &str) -> Html {
        match self {
            Self::OwnSection => html! { h3 { (text) } },
            Self::WithinDataset => html! { h4 { (text) } },
        }
    }
}

fn tests(dataset: &DatasetReport, level: Level, exhibits: &mut Exhibits) -> Vec<Section> {
    let section = |id, test: TestKind, content| Section {
        name: format!("The {test}"),
        ..Section::new(id, heading_of(test), content)
    };
    let ranking = ranking_basis(dataset).map(|basis| {
        let content = html! {
            p { (basis) }
            (exhibits.figures(dataset.list_figures()))
            @for view in dataset.ranking_views() {
                (level.heading(&view.product()))
                p.verdict { (in_words(view)) }
                (tables(view, exhibits))
            }
        };
        section("ranking", TestKind::Ranking, content)
    });
    let rating = dataset.has_rating_test().then(|| {
        let content = html! {
            p { (Basis::of(dataset).in_words()) }
            @for (at, view) in dataset.detailed().enumerate() {
                (rating_view(view, at == 0, level, exhibits))
            }
        };
        section("rating", TestKind::Rating, content)
    });
    ranking.into_iter().chain(rating).collect()
}

fn rating_view(view: View, with_gaps: bool, level: Level, exhibits: &mut Exhibits) -> Html {
    let heading = |text: &str| level.heading(&format!("{}: {text}", view.variant()));
    html! {
        (level.heading(&format!("{} ({})", view.product(), view.neighbours())))
        p.verdict { (in_words(view)) }
        (tables(view, exhibits))
        @for kind in view.kinds() {
            (heading(long_name(kind)))
            (exhibits.figures(view.figures(kind)))
        }
        (heading("signs of drift"))
        (exhibits.figures([view.drift()].into_iter().chain(with_gaps.then(|| view.dataset.gaps()))))
    }
}

fn tables(view: View, exhibits: &mut Exhibits) -> Html {
    html! {
        (exhibits.table(view.results()))
        @if view.is_sampled() {
            p.aside { "To look up any other setting, see " a href="#settings" { "Every setting" } "." }
        }
        @for table in view.further_tables() { (exhibits.table(table)) }
    }
}
