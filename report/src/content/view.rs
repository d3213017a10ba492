//! One table of results with its dataset, and what the tables and figures made from it share.

use std::collections::BTreeSet;

use raisweep_analysis::{ResultTable, Row};
use raisweep_common::{K, Kind, Measure, Plan, Scope, Similarity, TestKind};

use crate::chart::{Figure, Panel};
use crate::text::{printable, slug};
use crate::{DatasetReport, RankingReport, Report};

/// The number of values of `k` that get tables and figures. The overview has the rest.
pub const MOST_DETAILED: usize = 6;
/// The most characters of a dataset's or model's name that go into a file's name.
const LONGEST_SLUG: usize = 60;

/// The results of one dataset at one `k` of the rating test, or under one ranked model.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub dataset: &'a DatasetReport,
    pub table: &'a ResultTable,
    /// The ranked model's results, of which `table` is a part. `None` in the rating test.
    pub ranking: Option<&'a RankingReport>,
}

impl Report {
    /// Each dataset's views of the rating test, and then of the ranking test.
    pub(crate) fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.datasets.iter().flat_map(|of| of.rating_views().chain(of.ranking_views()))
    }

    pub(crate) fn rating_views(&self) -> impl Iterator<Item = View<'_>> {
        self.datasets.iter().flat_map(DatasetReport::rating_views)
    }

    pub(crate) fn ranking_views(&self) -> impl Iterator<Item = View<'_>> {
        self.datasets.iter().flat_map(DatasetReport::ranking_views)
    }
}

impl DatasetReport {
    /// The dataset's name, without control characters.
    pub(crate) fn label(&self) -> String {
        printable(&self.name)
    }

    pub(crate) fn slug(&self) -> String {
        match slug(&self.name) {
            slug if slug.is_empty() => "dataset".into(),
            slug => slug.chars().take(LONGEST_SLUG).collect(),
        }
    }

    pub(crate) fn rating_views(&self) -> impl Iterator<Item = View<'_>> {
        self.tables.iter().map(|table| View { dataset: self, table, ranking: None })
    }

    pub(crate) fn ranking_views(&self) -> impl Iterator<Item = View<'_>> {
        self.ranking.iter().map(|of| View { dataset: self, table: &of.table, ranking: Some(of) })
    }

    /// The rating test's views that get tables and figures.
    pub(crate) fn detailed(&self) -> impl Iterator<Item = View<'_>> {
        self.rating_views().take(MOST_DETAILED)
    }
}

impl<'a> View<'a> {
    pub fn test(self) -> TestKind {
        if self.ranking.is_some() { TestKind::Ranking } else { TestKind::Rating }
    }

    /// The plan of the view's test.
    pub fn plan(self) -> &'a Plan {
        self.ranking.map_or(&self.dataset.plan, |ranking| &ranking.plan)
    }

    /// What sets the view apart from the dataset's others: `k=20`, or `user-knn:200`.
    pub fn variant(self) -> String {
        self.ranking.map_or_else(|| format!("k={}", self.table.k), |of| printable(&of.model()))
    }

    pub(super) fn subject(self) -> String {
        format!("{}, {}", self.dataset.label(), self.variant())
    }

    /// Says which neighbours predict at this `k`, and names any similarity but the paper's.
    pub fn neighbours(self) -> String {
        if let Some(model) = &self.dataset.model {
            return format!("predicted by {}", printable(model));
        }
        let Measure { similarity, shrink } = self.dataset.plan.measure();
        let parts = [
            Some(self.scope().into()),
            (similarity != Similarity::Paper).then(|| format!("similarity {similarity}")),
            (shrink > 0).then(|| format!("shrunk by {shrink}")),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }

    fn scope(self) -> &'static str {
        match (self.table.k, self.dataset.plan.scope) {
            _ if let Some(social) = &self.dataset.social => match social.reach {
                Some(_) => "the influencers who rated the item",
                None => "the influencers in the item's categories who rated it",
            },
            (K::All, _) => "every neighbour who rated the item",
            (K::Best(_), Scope::Raters) => "the best neighbours among the item's raters",
            (K::Best(_), Scope::Global) => "the best neighbours among all users",
        }
    }

    /// The kinds of cut that were tried, without the controls.
    pub fn kinds(self) -> Vec<Kind> {
        kinds(self.table.cuts())
    }

    pub fn rows(self, kind: Kind) -> impl Iterator<Item = &'a Row> {
        self.table.rows.iter().filter(move |row| row.setting.kind() == Some(kind))
    }

    pub(super) fn file_name(self, topic: &str) -> String {
        format!(
            "{}-{}-{topic}",
            self.dataset.slug(),
            String::from_iter(slug(&self.variant()).chars().take(LONGEST_SLUG))
        )
    }

    pub(super) fn figure(self, topic: &str, title: &str, note: &str, panels: Vec<Panel>) -> Figure {
        let (name, subject) = (self.file_name(topic), self.subject());
        Figure { name, subject, title: title.into(), note: note.into(), panels }
    }

    /// The share of the training ratings that a setting keeps.
    pub(super) fn kept(self, row: &Row) -> Option<f64> {
        share(row.ratings_kept, self.table.full().ratings_kept)
    }

    pub(super) fn removed(self, row: &Row) -> Option<f64> {
        self.kept(row).map(|kept| 1.0 - kept)
    }
}

/// The kinds of the rows' settings, each once and in order.
pub fn kinds<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<Kind> {
    let kinds = BTreeSet::from_iter(rows.filter_map(|row| row.setting.kind()));
    Vec::from_iter(kinds)
}

pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
