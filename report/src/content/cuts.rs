//! The figures of one kind of cut, each against the cut's value.

use raisweep_analysis::{Change, Row};
use raisweep_common::{Kind, Reason};

use super::view::{View, share};
use super::wording::by_direction;
use crate::change_format::ChangeFormat;
use crate::chart::{Axis, BLACK, COLOURS, Figure, Panel, Point, Series, Shape, Unit};
use crate::number::percent;
use crate::{DatasetReport, Report};

/// A value to plot for a row, with its 95% interval if it has one.
type Estimate = Option<(f64, Option<(f64, f64)>)>;

fn with_interval(change: Option<Change>) -> Estimate {
    Some((change?.delta?, change?.test.map(|test| (test.ci_low, test.ci_high))))
}

fn plain(value: Option<f64>) -> Estimate {
    Some((value?, None))
}

impl Report {
    /// The main figure of each dataset, `k` and kind of cut, as SVG.
    pub fn charts(&self) -> Vec<String> {
        let views = self.datasets.iter().flat_map(DatasetReport::detailed);
        let figures =
            views.flat_map(|view| view.kinds().into_iter().map(move |kind| view.main(kind)));
        figures.map(|figure| figure.to_svg()).collect()
    }
}

impl View<'_> {
    /// The figures of one kind of cut, with the main figure first.
    pub fn figures(self, kind: Kind) -> Vec<Figure> {
        let mut figures = vec![self.main(kind), self.cut_users(kind)];
        figures.extend(self.table.metric.has_coverage().then(|| self.missing(kind)));
        if self.rows(kind).any(|row| row.against_control.is_some()) {
            figures.push(self.against_controls(kind));
        }
        figures
    }

    /// The panel of the paired change in the table's metric.
    pub fn change(self, kind: Kind) -> Panel {
        let whole = ChangeFormat::of(self.table).whole;
        let scaled = |estimate: Estimate| {
            let ((change, interval), whole) = (estimate?, whole.unwrap_or(1.0));
            Some((change / whole, interval.map(|(low, high)| (low / whole, high / whole))))
        };
        let mut series = self.curves(kind, |row| scaled(with_interval(row.change())));
        let validation = self.points(kind, |row| scaled(plain(row.validation_delta)));
        series.push(Series::new("validation cases", COLOURS[2], Shape::Dashes, validation));
        series.push(Series::baseline(Some(0.0)));
        let metric = self.table.metric;
        let better = by_direction(metric, ["lower", "higher"]);
        self.panel(
            kind,
            &format!("Change in {} ({better} is better)", metric.label),
            if whole.is_some() { Unit::Percent } else { Unit::Signed },
            series,
        )
    }

    pub(super) fn main(self, kind: Kind) -> Figure {
        let (metric, mut panels) = (self.table.metric, vec![self.change(kind)]);
        if metric.has_coverage() {
            let mut coverage = self.curves(kind, |row| plain(row.coverage()));
            coverage.push(Series::baseline(self.table.full().coverage()));
            panels.push(self.panel(kind, "Coverage", Unit::Whole, coverage));
        }
        let kept = self.curves(kind, |row| plain(self.kept(row)));
        panels.push(self.panel(kind, "Training ratings kept", Unit::Whole, kept));
        let note = "The change is against the full history, on the cases that both predict. The \
                    band is each setting's own 95% interval, uncorrected for the others. Cuts are \
                    harsher to the left.";
        let coverage = if metric.has_coverage() { ", coverage" } else { "" };
        let title = format!("{}{coverage} and size after pruning", metric.noun);
        self.figure(&kind.to_string(), &title, note, panels)
    }

    fn cut_users(self, kind: Kind) -> Figure {
        let mut change =
            self.curves(kind, |row| with_interval(row.comparison.map(|c| c.on_cut_users)));
        change.push(Series::baseline(Some(0.0)));
        let cases = self.curves(kind, |row| {
            plain(row.comparison.and_then(|c| share(c.on_cut_users.paired, c.change.paired)))
        });
        let title = format!("Change in {}, users who lost ratings", self.table.metric.label);
        let panels = vec![
            self.panel(kind, &title, Unit::Signed, change),
            self.panel(kind, "Their share of the paired cases", Unit::Whole, cases),
        ];
        let note = "Other users are affected only through their neighbours, and dilute the overall \
                    change. Each setting cuts different users.";
        self.figure(&format!("{kind}-cut-users"), "The users who lost ratings", note, panels)
    }

    fn missing(self, kind: Kind) -> Figure {
        let mut series = Vec::new();
        for (reason, colour) in [
            (Reason::NoNeighbour, COLOURS[3]),
            (Reason::UnseenItem, COLOURS[4]),
            (Reason::NoHistory, COLOURS[5]),
            (Reason::NoInfluencer, COLOURS[2]),
        ] {
            if series.is_empty() || self.rows(kind).any(|row| row.missing(reason) > 0) {
                let name = match reason {
                    Reason::NoNeighbour if self.dataset.model.is_some() => "other".into(),
                    _ => reason.to_string().replace('-', " "),
                };
                let points = self.points(kind, |row| plain(share(row.missing(reason), row.tests)));
                series.push(Series::new(&name, colour, Shape::Line, points));
            }
        }
        let panel =
            Panel::new("Cases without a prediction", &self.axis(kind), Unit::Percent, series);
        let note = format!(
            "The full history misses {}.",
            percent(1.0 - self.table.full().coverage().unwrap_or_default())
        );
        self.figure(&format!("{kind}-missing"), "Why predictions are missing", &note, vec![panel])
    }

    fn against_controls(self, kind: Kind) -> Figure {
        let points = self.points(kind, |row| with_interval(row.against_control));
        let zero = Series { name: String::new(), ..Series::baseline(Some(0.0)) };
        let series = vec![Series::new("", COLOURS[0], Shape::Line, points), zero];
        let metric = self.table.metric;
        let title = format!("Change in {} against the control", metric.label);
        let panel = self.panel(kind, &title, Unit::Signed, series);
        let note = format!(
            "A control gives each user the cut of another with an equally long history. {} zero, \
             cutting at pauses does better than cutting as much elsewhere.",
            by_direction(metric, ["Below", "Above"])
        );
        let title = "Is it the pause, or just less history?";
        self.figure(&format!("{kind}-controls"), title, &note, vec![panel])
    }

    fn axis(self, kind: Kind) -> Axis {
        Axis::of_settings(kind, self.rows(kind).map(|row| row.setting.pruning()))
    }

    /// Makes a panel, with a mark at the setting that the verdict rests on.
    fn panel(self, kind: Kind, title: &str, unit: Unit, mut series: Vec<Series>) -> Panel {
        let recommended = self.table.verdict().recommended.map(|row| (row.setting, "recommended"));
        let named = recommended.or(self.table.chosen.map(|it| (it, "chosen by validation")));
        if let Some((setting, why)) = named.filter(|(setting, _)| setting.kind() == Some(kind)) {
            let at = setting.number().map(|x| Point::at(x, 0.0));
            series.push(Series::new(&format!("{setting}, {why}"), BLACK, Shape::Mark, at));
        }
        Panel::new(title, &self.axis(kind), unit, series)
    }

    /// The curve of `measure` for a kind of cut, and for its controls if it has any.
    fn curves(self, kind: Kind, measure: impl Fn(&Row) -> Estimate) -> Vec<Series> {
        let mut curves =
            vec![Series::new("pruned", COLOURS[0], Shape::Line, self.points(kind, &measure))];
        if kind == Kind::Rai {
            let points = self.points(Kind::Control, &measure);
            curves.push(Series::new("control", COLOURS[1], Shape::Dashes, points));
        }
        curves
    }

    fn points(self, kind: Kind, measure: impl Fn(&Row) -> Estimate) -> Vec<Point> {
        let point = |row: &Row| {
            let (y, interval) = measure(row)?;
            Some(Point { x: row.setting.number()?, y, interval })
        };
        self.rows(kind).filter_map(point).collect()
    }
}
