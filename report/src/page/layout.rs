//! The order of the page's parts.

use maud::html;
use raisweep_common::TestKind;

use super::datasets::{dataset_section, test_sections};
use super::document::{POLICY, document};
use super::exhibits::Exhibits;
use super::files::ReportFile;
use super::opening::{opening, remarks};
use super::reproduce::reproduce;
use super::section::Section;
use super::terms::terms;
use crate::content::{SideBySide, overviews};
use crate::number::grouped;
use crate::sample::MOST_LOOKED_UP;
use crate::{DatasetReport, Report};

impl Report {
    /// The report's files: its figures and tables, and last `report.html`.
    pub fn files(&self) -> Vec<ReportFile> {
        // Exhibits are numbered as they are made, so the parts are made in the page's order.
        let mut exhibits = Exhibits::default();
        let opening = opening(self, &mut exhibits);
        let mut sections = match &self.datasets[..] {
            [only] => test_sections(only, &mut exhibits),
            all => {
                let each = all.iter().enumerate();
                each.map(|(at, dataset)| dataset_section(at, dataset, &mut exhibits)).collect()
            }
        };
        sections.extend(side_by_side(self, &mut exhibits));
        sections.push(Section::new("reproduce", "How to reproduce it", reproduce(self)));
        sections.extend(every_setting(self, &mut exhibits));
        let content = html! {
            (opening)
            (remarks(self))
            nav #contents aria-label="Contents" {
                b { "Contents" }
                a href="#top" { "What to do" }
                a href="#terms" { "Definitions" }
                @for section in &sections { (section.link()) }
            }
            (terms(self))
            @for section in &sections { (section.to_html()) }
            footer {
                "The rating abstention interval is from D. Margaris and C. Vassilakis, "
                "“Exploiting Rating Abstention Intervals for Addressing Concept Drift in "
                "Social Network Recommender Systems” (2018), here “the paper”."
            }
        };
        let names = Vec::from_iter(self.datasets.iter().map(DatasetReport::label));
        exhibits.into_files(&document(&format!("raisweep: {}", names.join(", ")), POLICY, content))
    }
}

fn side_by_side(report: &Report, exhibits: &mut Exhibits) -> Option<Section> {
    let content = html! {
        @for table in overviews(report) { (exhibits.table(table)) }
        @for across in SideBySide::all(report) {
            @let figures = across.figures();
            @if !figures.is_empty() { (exhibits.figures(figures)) }
            @for table in across.tables() { (exhibits.table(table)) }
        }
    };
    (!content.clone().into_string().is_empty())
        .then(|| Section::new("across", "Side by side", content))
}

/// The tables that list every setting of the grids that the other tables only sample.
fn every_setting(report: &Report, exhibits: &mut Exhibits) -> Option<Section> {
    let views = report.datasets.iter().flat_map(|of| of.ranking_views().chain(of.detailed()));
    let tables = Vec::from_iter(views.flat_map(|view| view.look_up_tables()));
    let files = Vec::from_iter(report.tests().into_iter().map(TestKind::csv_name));
    (!tables.is_empty()).then(|| {
        let content = html! {
            p {
                "To look a setting up, follow a link or search the page for it. These tables list "
                "up to " (grouped(MOST_LOOKED_UP as u64)) " values of each grid, and every value "
                "is in " (files.join(" and ")) "."
            }
            @let id = |at: usize| format!("settings-{}", at + 1);
            @if tables.len() > 1 {
                ul {
                    @for (at, table) in tables.iter().enumerate() {
                        li { a href={ "#" (id(at)) } { (table.title) } }
                    }
                }
            }
            @for (at, table) in tables.into_iter().enumerate() {
                (exhibits.look_up_table(&id(at), table))
            }
        };
        Section::new("settings", "Every setting", content)
    })
}
