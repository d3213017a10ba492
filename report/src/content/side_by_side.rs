//! Datasets and kinds of cut side by side: the paper's Table 8, Figure 5 and Table 9.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use raisweep_analysis::{Effect, Row};
use raisweep_common::{K, Kind, Metric, TestKind, Treatment};

use super::view::{View, kinds};
use super::wording::by_direction;
use crate::Report;
use crate::chart::{Axis, BLACK, COLOURS, Figure, GREY, Panel, Point, Series, Shape, Unit};
use crate::comparability::{Comparability, Method, share_data};
use crate::number::{percent, signed_percent};
use crate::sample::{self, sample};
use crate::table::{Column, DisplayTable, Line};

const SCORES: [&str; 4] = ["unpaired", "paired", "coverage", "removed"];

/// The name of a change for the better: `MAE reduction`.
fn gain_name(metric: Metric) -> String {
    format!("{} {}", metric.label, by_direction(metric, ["reduction", "gain"]))
}

fn scores_legend(metric: Metric) -> String {
    format!("unpaired and paired: {}. coverage: its change, in points.", gain_name(metric))
}

fn gains_note(metric: Metric) -> String {
    let (label, gains) = (metric.label, by_direction(metric, ["Reductions", "Gains"]));
    let note = format!("{gains} are shares of the full history's {label}; positive is better.");
    if !metric.has_coverage() {
        return note;
    }
    format!(
        "{note} The unpaired one is the paper's. It compares {label}s over different cases, so \
         merely losing hard cases raises it. The paired one uses the cases that both predict."
    )
}

fn matrix_legend(metric: Metric) -> String {
    let (label, better) = (metric.label, by_direction(metric, ["lower", "higher"]));
    format!(
        "+: applicable by the paper's rule, which is a {better} {label} and coverage down by at \
         most 5 points. That {label} is unpaired and untested, so + is no evidence of a gain. ++: \
         also shown to be better by the paired test. -: not applicable."
    )
}

fn best_note(metric: Metric) -> String {
    format!(
        "The best has the {} paired change of those that keep coverage, if any does. It is picked \
         on the test cases, which flatters it.",
        by_direction(metric, ["lowest", "highest"])
    )
}

/// A value for each of the [`SCORES`].
type Scores = [Option<f64>; 4];

/// The runs that were swept at one `k`, with one metric and one [`Method`].
pub struct SideBySide<'a> {
    k: K,
    metric: Metric,
    /// The options that set the runs apart from the report's others, as in `k=all, holdout=last:3`.
    label: String,
    /// Whether there are several runs, each on data of its own.
    has_means: bool,
    views: Vec<View<'a>>,
    /// Each setting, in the order of a table, with each dataset's row of it.
    settings: Vec<(Treatment, Vec<Option<&'a Row>>)>,
}

impl<'a> SideBySide<'a> {
    /// Returns a comparison for each `k` and method that has several runs or several kinds of cut.
    pub fn all(report: &'a Report) -> Vec<Self> {
        let mut groups: Vec<Vec<View>> = Vec::new();
        for view in report.datasets.iter().flat_map(|dataset| dataset.detailed()) {
            let kind = |view: View| {
                (view.table.k, view.table.metric, Method::of(view.dataset, view.test()))
            };
            match groups.iter_mut().find(|views| kind(views[0]) == kind(view)) {
                Some(views) => views.push(view),
                None => groups.push(vec![view]),
            }
        }
        groups.retain(|views| views.len() > 1 || views[0].kinds().len() > 1);
        let comparability = Comparability::of(report, TestKind::Rating);
        let test = report.has_ranking_test().then(|| TestKind::Rating.to_string());
        groups.into_iter().map(|views| Self::new(views, test.clone(), &comparability)).collect()
    }

    /// `test` is the name of the test, if the titles need it.
    fn new(views: Vec<View<'a>>, test: Option<String>, comparability: &Comparability) -> Self {
        let mut settings = BTreeMap::new();
        for (at, view) in views.iter().enumerate() {
            for row in view.table.cuts() {
                let place = (row.setting.kind(), Reverse(row.setting));
                settings.entry(place).or_insert_with(|| vec![None; views.len()])[at] = Some(row);
            }
        }
        let settings = settings.into_iter().map(|((_, Reverse(setting)), rows)| (setting, rows));
        let (k, metric) = (views[0].table.k, views[0].table.metric);
        let mut label = Vec::from_iter(test.into_iter().chain([views[0].variant()]));
        label.extend(comparability.distinctions(views[0].dataset));
        let is_repeat = |at: usize| {
            views[..at].iter().any(|earlier| share_data(earlier.dataset, views[at].dataset))
        };
        let has_means = views.len() > 1 && !(0..views.len()).any(is_repeat);
        Self { k, metric, label: label.join(", "), has_means, settings: settings.collect(), views }
    }

    pub fn tables(&self) -> Vec<DisplayTable> {
        let mut tables = match self.views.len() {
            1 => vec![self.best()],
            _ if self.has_means => vec![self.matrix(), self.means(), self.best()],
            _ => vec![self.matrix(), self.best()],
        };
        tables.retain(|table| !table.lines.is_empty());
        tables
    }

    /// A figure for each kind of cut, if there are several datasets.
    pub fn figures(&self) -> Vec<(Kind, Figure)> {
        let kinds = self.kinds().into_iter().filter(|_| self.views.len() > 1);
        kinds.map(|kind| (kind, self.figure(kind))).collect()
    }

    fn kinds(&self) -> Vec<Kind> {
        kinds(self.views.iter().flat_map(|view| view.table.cuts()))
    }

    /// Whether every run tried the same settings of this kind. The best of a larger grid tends to
    /// look better, so only the best of equal grids are averaged.
    fn has_one_grid(&self, kind: Kind) -> bool {
        let settings = self.settings.iter().filter(|(setting, _)| setting.kind() == Some(kind));
        settings.flat_map(|(_, rows)| rows).all(Option::is_some)
    }

    /// The mean scores of a row from each dataset. A mean is `None` if any dataset lacks
    /// that score.
    fn mean(&self, rows: &[Option<&Row>]) -> Scores {
        let all =
            Vec::from_iter(self.views.iter().zip(rows).map(|(&view, &row)| scores(view, row)));
        let total = |at: usize| all.iter().map(|scores| scores[at]).sum::<Option<f64>>();
        std::array::from_fn(|at| Some(total(at)? / all.len() as f64))
    }

    /// A line for each of a sample of the settings whose rows `qualify`.
    fn by_setting(
        &self,
        qualify: fn(&[Option<&Row>]) -> bool,
        cells: impl Fn(&[Option<&Row>]) -> Vec<Option<String>>,
    ) -> (Vec<Line>, Option<String>) {
        let all = self.settings.iter().filter(|(_, rows)| qualify(rows));
        let settings = Vec::from_iter(all.clone().map(|(setting, _)| *setting));
        let listed =
            sample(&settings, &Vec::from_iter(self.views.iter().flat_map(|view| view.notable())));
        let line = |(setting, rows): &(Treatment, Vec<_>)| {
            Line::new([Some(setting.to_string())].into_iter().chain(cells(rows)), false)
        };
        let lines = Vec::from_iter(all.filter(|(setting, _)| listed.contains(setting)).map(line));
        let note = sample::note(lines.len(), settings.len(), TestKind::Rating);
        (lines, note)
    }

    fn table(
        &self,
        (name, title): (&str, &str),
        notes: &[fn(Metric) -> String],
        columns: Vec<Column>,
        (lines, note): (Vec<Line>, Option<String>),
    ) -> DisplayTable {
        DisplayTable {
            name: format!("{name}-k-{}", self.k),
            title: format!("{title}, {}", self.label),
            notes: notes.iter().map(|note| note(self.metric)).chain(note).collect(),
            columns,
            lines,
        }
    }

    fn matrix(&self) -> DisplayTable {
        let sign = |row: &Option<&Row>| {
            let comparison = (*row)?.comparison?;
            Some(String::from(match (comparison.applicable, comparison.effect) {
                (true, Effect::Better) => "++",
                (true, _) => "+",
                (false, _) => "-",
            }))
        };
        let mut columns = vec![Column::text("setting")];
        columns.extend(self.views.iter().map(|view| Column::number(&view.dataset.label())));
        let lines = self.by_setting(|_| true, |rows| rows.iter().map(sign).collect());
        self.table(
            ("applicability", "Where each setting is applicable"),
            &[matrix_legend],
            columns,
            lines,
        )
    }

    fn means(&self) -> DisplayTable {
        let columns = [&[Column::text("setting")][..], &SCORES.map(Column::number)].concat();
        let in_all = |rows: &[Option<&Row>]| rows.iter().all(Option::is_some);
        let lines = self.by_setting(in_all, |rows| cells(self.mean(rows)).into());
        let title = format!("Each setting's mean over {} datasets", self.views.len());
        self.table(("mean-reduction", &title), &[scores_legend, gains_note], columns, lines)
    }

    fn best(&self) -> DisplayTable {
        let kinds = self.kinds();
        let line = |name: String, setting: String, scores, effect: Option<Effect>| {
            let effect_cell = [effect.map(|effect| effect.to_string())];
            let all = [&[Some(name), Some(setting)][..], &cells(scores), &effect_cell].concat();
            Line::new(all, effect == Some(Effect::Better))
        };
        let mut lines = Vec::new();
        for &view in &self.views {
            for kind in view.kinds() {
                let row = view.table.best(Some(kind));
                let setting = row.map_or(format!("{kind}: none"), |row| row.setting.to_string());
                let effect = row.and_then(Row::effect);
                lines.push(line(view.dataset.label(), setting, scores(view, row), effect));
            }
        }
        for kind in kinds.into_iter().filter(|&kind| self.has_means && self.has_one_grid(kind)) {
            let rows = Vec::from_iter(self.views.iter().map(|view| view.table.best(Some(kind))));
            if rows.iter().all(Option::is_some) {
                lines.push(line("mean".into(), kind.to_string(), self.mean(&rows), None));
            }
        }
        let labels = ["dataset", "setting"].map(Column::text);
        let columns =
            [&labels[..], &SCORES.map(Column::number), &[Column::text("effect")]].concat();
        let notes = [best_note, scores_legend, gains_note];
        self.table(("best", "The best of each kind of cut"), &notes, columns, (lines, None))
    }

    fn figure(&self, kind: Kind) -> Figure {
        let settings = self.settings.iter().filter(|(setting, _)| setting.kind() == Some(kind));
        let axis = Axis::of_settings(kind, settings.clone().map(|(setting, _)| setting.pruning()));
        let noun = if self.has_means { "dataset" } else { "run" };
        let panel = |score: usize, title: &str| {
            let points = |of: &dyn Fn(&[Option<&Row>]) -> Scores| {
                let point = |(setting, rows): &(Treatment, Vec<_>)| {
                    Some(Point::at(setting.number()?, of(rows)[score]?))
                };
                Vec::from_iter(settings.clone().filter_map(point))
            };
            let mean =
                || Series::new("mean", BLACK, Shape::Dashes, points(&|rows| self.mean(rows)));
            let mut series = Vec::from_iter(self.has_means.then(mean));
            for (at, &view) in self.views.iter().enumerate() {
                let (name, colour) = match self.views.len() <= COLOURS.len() {
                    true => (view.dataset.label(), COLOURS[at]),
                    false => (format!("each {noun}"), GREY),
                };
                series.push(Series::new(
                    &name,
                    colour,
                    Shape::Line,
                    points(&|rows| scores(view, rows[at])),
                ));
            }
            series.push(Series::baseline(Some(0.0)));
            Panel::new(title, &axis, Unit::Percent, series)
        };
        let gain = gain_name(self.metric);
        let titles = [
            &format!("{gain}, unpaired"),
            &format!("{gain}, paired"),
            "Change in coverage, in points",
        ];
        let [mut unpaired, mut paired, coverage] = std::array::from_fn(|at| panel(at, titles[at]));
        unpaired.share_scale(&mut paired);
        Figure {
            name: format!("mean-reduction-k-{}-{kind}", self.k),
            subject: format!("{} {noun}s, {}", self.views.len(), self.label),
            title: format!("{gain} on each {noun}, {}", self.label),
            note: gains_note(self.metric),
            panels: vec![unpaired, paired, coverage],
        }
    }
}

fn scores(view: View, row: Option<&Row>) -> Scores {
    let Some(row) = row else { return Scores::default() };
    let (metric, baseline) = (view.table.metric, view.table.baseline());
    let gain = |change: Option<f64>| Some(metric.gain(change?) / baseline.filter(|&it| it > 0.0)?);
    [
        gain(row.score(metric).zip(baseline).map(|(ours, full)| ours - full)),
        gain(row.delta()),
        row.coverage().zip(view.table.full().coverage()).map(|(ours, full)| ours - full),
        view.removed(row),
    ]
}

fn cells([unpaired, paired, coverage, removed]: Scores) -> [Option<String>; 4] {
    [
        unpaired.map(signed_percent),
        paired.map(signed_percent),
        coverage.map(|change| format!("{:+.1}", 100.0 * change)),
        removed.map(percent),
    ]
}
