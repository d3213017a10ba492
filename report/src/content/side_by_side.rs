//! Datasets and kinds of cut side by side: the paper's Table 8, Figure 5 and Table 9.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use raisweep_analysis::{Effect, Row};
use raisweep_common::{Direction, K, Kind, Metric, TestKind, Treatment};

use super::effects::{effect_cells, effect_columns};
use super::view::{View, kinds};
use super::wording::{by_direction, gain_name, long_name};
use crate::Report;
use crate::chart::{Axis, BLACK, COLOURS, Figure, Panel, Point, Series, Shape, Unit};
use crate::comparability::{Comparability, Method, share_data};
use crate::number::{percent, signed_percent};
use crate::sample::{self, sample};
use crate::table::{Column, DisplayTable, Line};

const SCORES: [&str; 4] = ["unpaired", "paired", "coverage", "removed"];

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

    /// A figure for each kind of cut, if there are several datasets. More datasets than there are
    /// colours get further figures.
    pub fn figures(&self) -> Vec<Figure> {
        let kinds = self.kinds().into_iter().filter(|_| self.views.len() > 1);
        let firsts = (0..self.views.len()).step_by(COLOURS.len());
        kinds.flat_map(|kind| firsts.clone().map(move |first| self.figure(kind, first))).collect()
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
        let line = |name: String, setting: String, scores, effect: [Option<String>; 2]| {
            Line::new([&[Some(name), Some(setting)][..], &cells(scores), &effect].concat(), false)
        };
        let mut lines = Vec::new();
        for &view in &self.views {
            for kind in view.kinds() {
                let row = view.table.best(Some(kind));
                let setting = row.map_or(format!("{kind}: none"), |row| row.setting.to_string());
                let effect = effect_cells(view.table, row);
                lines.push(Line {
                    stands_out: row.and_then(Row::effect) == Some(Effect::Better),
                    ..line(view.dataset.label(), setting, scores(view, row), effect)
                });
            }
        }
        for kind in kinds.into_iter().filter(|&kind| self.has_means && self.has_one_grid(kind)) {
            let rows = Vec::from_iter(self.views.iter().map(|view| view.table.best(Some(kind))));
            if rows.iter().all(Option::is_some) {
                lines.push(line("mean".into(), kind.to_string(), self.mean(&rows), [None, None]));
            }
        }
        let labels = [Column::text("dataset"), Column::text("setting").pinned()];
        let columns = [&labels[..], &SCORES.map(Column::number), &effect_columns()].concat();
        let notes = [best_note, scores_legend, gains_note];
        self.table(("best", "The best of each kind of cut"), &notes, columns, (lines, None))
    }

    /// The figure of one kind of cut, on the datasets from the `first` on.
    fn figure(&self, kind: Kind, first: usize) -> Figure {
        let settings = self.settings.iter().filter(|(setting, _)| setting.kind() == Some(kind));
        let axis = Axis::of_settings(kind, settings.clone().map(|(setting, _)| setting.pruning()));
        let noun = if self.has_means { "dataset" } else { "run" };
        let panel = |score: usize, title: &str| {
            // A point has few users if any of the rows behind it has.
            let point = |setting: &Treatment, scores: Scores, rows: &[Option<&Row>]| {
                let cases = rows.iter().flatten().map(|row| cases(row)[score]).min()?;
                Some(Point::at(setting.number()?, scores[score]?).resting_on(cases))
            };
            let means = settings.clone().filter(|_| self.has_means);
            let means = means.filter_map(|(setting, rows)| point(setting, self.mean(rows), rows));
            let mut series = vec![Series::new("mean", BLACK, Shape::Dashes, means)];
            for (at, &view) in self.views.iter().enumerate().skip(first).take(COLOURS.len()) {
                let points = settings.clone().filter_map(|(setting, rows)| {
                    point(setting, scores(view, rows[at]), &rows[at..=at])
                });
                series.push(Series::styled(&view.dataset.label(), at, Shape::Line, points));
            }
            series.push(Series::baseline(Some(0.0)));
            Panel::new(title, &axis, Unit::SignedPercent, series).of_quality(Direction::Higher)
        };
        let gain = gain_name(self.metric);
        let titles = [
            &format!("{gain}, unpaired"),
            &format!("{gain}, paired"),
            "Change in coverage, in percentage points",
        ];
        let [mut unpaired, mut paired, coverage] = std::array::from_fn(|at| panel(at, titles[at]));
        unpaired.share_scale(&mut paired);
        Figure {
            name: format!("mean-reduction-k-{}-{kind}", self.k),
            subject: format!("{} {noun}s, {}", self.views.len(), self.label),
            title: format!("{gain} from {}", long_name(kind)),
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

/// The number of cases behind each of a row's [`scores`].
fn cases(row: &Row) -> [u64; 4] {
    [row.predicted, row.change().map_or(0, |change| change.users), row.tests, row.tests]
}

fn cells([unpaired, paired, coverage, removed]: Scores) -> [Option<String>; 4] {
    [
        unpaired.map(signed_percent),
        paired.map(signed_percent),
        coverage.map(|change| format!("{:+.1}", 100.0 * change)),
        removed.map(percent),
    ]
}
