//! The figures of one kind of cut, each against the cut's value.

use raisweep_analysis::{Change, Row};
use raisweep_common::Kind;

use super::{View, share};
use crate::chart::{Axis, BLACK, COLOURS, Figure, Panel, Point, Series, Shape, Unit};
use crate::number::percent;

/// A measure of a row, and its 95% interval.
type Measure = Option<(f64, Option<(f64, f64)>)>;

/// How many of a row's cases are of some sort.
type Count = fn(&Row) -> u64;

fn with_interval(change: Option<Change>) -> Measure {
    Some((change?.delta_mae?, change?.test.map(|test| (test.ci_low, test.ci_high))))
}

fn plain(value: Option<f64>) -> Measure {
    Some((value?, None))
}

impl View<'_> {
    /// The main figure first.
    pub fn figures(self, kind: Kind) -> Vec<Figure> {
        let mut figures = vec![self.main(kind), self.cut_users(kind), self.missing(kind)];
        if self.rows(kind).any(|row| row.against_control.is_some()) {
            figures.push(self.against_controls(kind));
        }
        figures
    }

    /// The paired change in MAE.
    pub fn change(self, kind: Kind) -> Panel {
        let mut series = self.curves(kind, |row| with_interval(row.comparison.map(|c| c.change)));
        let validation = self.points(kind, |row| plain(row.validation_delta_mae));
        series.push(Series::new("validation cases", COLOURS[2], Shape::Dashes, validation));
        series.push(Series::baseline(Some(0.0)));
        self.panel(kind, "Change in MAE (lower is better)", Unit::Signed, series)
    }

    pub(super) fn main(self, kind: Kind) -> Figure {
        let mut coverage = self.curves(kind, |row| plain(Some(row.coverage())));
        coverage.push(Series::baseline(Some(self.table.full().coverage())));
        let kept = self.curves(kind, |row| plain(self.kept(row)));
        let panels = vec![
            self.change(kind),
            self.panel(kind, "Coverage", Unit::Whole, coverage),
            self.panel(kind, "Training ratings kept", Unit::Whole, kept),
        ];
        let note = "The change is against the full history, on the cases that both predict. The \
                    band is each setting's own 95% interval, uncorrected for the others. Cuts are \
                    harsher to the left.";
        self.figure(&kind.to_string(), "Error, coverage and size after pruning", note, panels)
    }

    fn cut_users(self, kind: Kind) -> Figure {
        let mut change =
            self.curves(kind, |row| with_interval(row.comparison.map(|c| c.on_cut_users)));
        change.push(Series::baseline(Some(0.0)));
        let cases = self.curves(kind, |row| {
            plain(row.comparison.and_then(|c| share(c.on_cut_users.paired, c.change.paired)))
        });
        let panels = vec![
            self.panel(kind, "Change in MAE, users who lost ratings", Unit::Signed, change),
            self.panel(kind, "Their share of the paired cases", Unit::Whole, cases),
        ];
        let note = "Other users are affected only through their neighbours, and dilute the overall \
                    change. Each setting cuts different users.";
        self.figure(&format!("{kind}-cut-users"), "The users who lost ratings", note, panels)
    }

    fn missing(self, kind: Kind) -> Figure {
        let other = if self.dataset.model.is_some() { "other" } else { "no neighbour" };
        let reasons: [(_, _, Count); 4] = [
            (other, COLOURS[3], Row::no_neighbour),
            ("unseen item", COLOURS[4], |row| row.unseen_item),
            ("no history", COLOURS[5], |row| row.no_history),
            ("no influencer", COLOURS[2], |row| row.no_influencer),
        ];
        let occurs = |count: Count| self.rows(kind).any(|row| count(row) > 0);
        let mut series = Vec::new();
        for (at, (name, colour, count)) in reasons.into_iter().enumerate() {
            if at == 0 || occurs(count) {
                let points = self.points(kind, |row| plain(share(count(row), row.tests)));
                series.push(Series::new(name, colour, Shape::Line, points));
            }
        }
        let panel =
            Panel::new("Cases without a prediction", &self.axis(kind), Unit::Percent, series);
        let note =
            format!("The full history misses {}.", percent(1.0 - self.table.full().coverage()));
        self.figure(&format!("{kind}-missing"), "Why predictions are missing", &note, vec![panel])
    }

    fn against_controls(self, kind: Kind) -> Figure {
        let points = self.points(kind, |row| with_interval(row.against_control));
        let zero = Series { name: String::new(), ..Series::baseline(Some(0.0)) };
        let series = vec![Series::new("", COLOURS[0], Shape::Line, points), zero];
        let panel = self.panel(kind, "Change in MAE against the control", Unit::Signed, series);
        let note = "A control gives each user the cut of another with an equally long history. \
                    Below zero, cutting at pauses does better than cutting as much elsewhere.";
        let title = "Is it the pause, or just less history?";
        self.figure(&format!("{kind}-controls"), title, note, vec![panel])
    }

    fn axis(self, kind: Kind) -> Axis {
        Axis::of_settings(kind, self.rows(kind).map(|row| row.setting))
    }

    /// With a mark at the setting that the verdict rests on.
    fn panel(self, kind: Kind, title: &str, unit: Unit, mut series: Vec<Series>) -> Panel {
        let recommended = self.table.verdict().recommended.map(|row| (row.setting, "recommended"));
        let named = recommended.or(self.table.chosen.map(|it| (it, "chosen by validation")));
        if let Some((setting, why)) = named.filter(|(setting, _)| setting.kind() == Some(kind)) {
            let at = setting.number().map(|x| Point::at(x, 0.0));
            series.push(Series::new(&format!("{setting}, {why}"), BLACK, Shape::Mark, at));
        }
        Panel::new(title, &self.axis(kind), unit, series)
    }

    /// A measure of a kind of cut, and of its controls.
    fn curves(self, kind: Kind, measure: impl Fn(&Row) -> Measure) -> Vec<Series> {
        let mut curves =
            vec![Series::new("pruned", COLOURS[0], Shape::Line, self.points(kind, &measure))];
        if kind == Kind::Rai {
            let points = self.points(Kind::Control, &measure);
            curves.push(Series::new("control", COLOURS[1], Shape::Dashes, points));
        }
        curves
    }

    fn points(self, kind: Kind, measure: impl Fn(&Row) -> Measure) -> Vec<Point> {
        let point = |row: &Row| {
            let (y, interval) = measure(row)?;
            Some(Point { x: row.setting.number()?, y, interval })
        };
        self.rows(kind).filter_map(point).collect()
    }
}
