//! The figures of one grid, each against the setting's value.

use raisweep_analysis::{Change, Row};
use raisweep_common::{Direction, Kind, Reason, Setting, Treatment};

use super::gain::{GainScale, callout, position};
use super::styles::{HALF_LIFE_STYLE, SPARE_STYLE, style_of};
use super::view::{View, share};
use super::wording::gain_name;
use crate::change_format::ChangeFormat;
use crate::chart::{Axis, Figure, GREY, Panel, Point, Series, Shape, Unit};
use crate::number::percent;
use crate::sample::is_same_grid;

/// A setting that stands for the grid of one kind of cut.
fn grid_of(kind: Kind) -> Treatment {
    Treatment::Setting(Setting::Cut(kind, 0))
}

impl<'a> View<'a> {
    /// The rating test's figures of one kind of cut, with the main figure first.
    pub fn figures(self, kind: Kind) -> Vec<Figure> {
        let mut figures = vec![self.main(kind), self.cut_users(kind), self.missing(kind)];
        if self.rows(kind).any(|row| row.against_control.is_some()) {
            figures.push(self.against_controls(kind));
        }
        figures
    }

    /// The terminal's panel of the paired gain, for one kind of cut.
    pub fn change(self, kind: Kind) -> Panel {
        self.gains_over(grid_of(kind), "")
    }

    /// The panel of the paired gain over the grid that `grid` belongs to. It names the settings that
    /// the verdict rests on.
    pub(super) fn gains_over(self, grid: Treatment, title: &str) -> Panel {
        let (table, gains) = (self.table, self.gains());
        let mut series = self.curves(grid, |x, row| gains.point(x, row.change()));
        // The validation cases have an NDCG of their own for a gain to be a share of.
        let inner = self.ranking.and_then(|of| of.validation.as_ref()?.baseline());
        let inner = GainScale::relative_to(inner, table.metric);
        let validation = self.points(grid, |x, row| {
            let has_same_unit = inner.whole.is_some() == gains.whole.is_some();
            has_same_unit.then_some(Point::at(x, inner.gain(row.validation_delta?)).aside())
        });
        series.push(Series::styled("validation cases", SPARE_STYLE, Shape::Dashes, validation));
        let verdict = table.verdict();
        let half_life = verdict.half_life.or(table.chosen_half_life.and_then(|of| table.row(of)));
        let named = [verdict.recommended.or(table.chosen_row()), half_life].into_iter().flatten();
        let callouts = named.filter(|row| is_same_grid(&row.setting, &grid)).filter_map(|row| {
            Some((gains.point(position(row.setting)?, row.change())?, callout(row)))
        });
        gains.panel(title, &self.axis(grid), series).naming(callouts)
    }

    /// Gains in the unit of the view's tables.
    fn gains(self) -> GainScale {
        GainScale { metric: self.table.metric, whole: ChangeFormat::of(self.table).whole }
    }

    fn main(self, kind: Kind) -> Figure {
        let (grid, metric) = (grid_of(kind), self.table.metric);
        let mut coverage = self.curves(grid, |x, row| Some(Point::at(x, row.coverage()?)));
        coverage.push(Series::baseline(self.table.full().coverage()));
        let kept = self.curves(grid, |x, row| Some(Point::at(x, self.kept(row)?)));
        let panels = vec![
            self.gains_over(grid, "Accuracy"),
            Panel::new("Coverage", &self.axis(grid), Unit::Whole, coverage)
                .of_quality(Direction::Higher),
            Panel::new("Training ratings kept", &self.axis(grid), Unit::Whole, kept),
        ];
        let note = format!(
            "The {} is against the full history, in rating points, on the cases that both predict. \
             The band is each setting's own 95% interval. Cuts are harsher to the left.",
            gain_name(metric)
        );
        self.figure(&kind.to_string(), "error, coverage and size after pruning", &note, panels)
    }

    fn cut_users(self, kind: Kind) -> Figure {
        let (grid, gains) = (grid_of(kind), self.gains());
        let on_cut_users = |row: &Row| Some(row.comparison?.on_cut_users);
        let change = self.curves(grid, |x, row| gains.point(x, on_cut_users(row)));
        let cases = self.curves(grid, |x, row| {
            let Change { paired, users, .. } = row.change()?;
            Some(Point::at(x, share(on_cut_users(row)?.paired, paired)?).resting_on(users))
        });
        let panels = vec![
            gains.panel("Accuracy for the users who lost ratings", &self.axis(grid), change),
            Panel::new("Their share of the paired cases", &self.axis(grid), Unit::Whole, cases),
        ];
        let note = "Other users are affected only through their neighbours, and dilute the overall \
                    change. Each setting cuts different users.";
        self.figure(&format!("{kind}-cut-users"), "the users who lost ratings", note, panels)
    }

    fn missing(self, kind: Kind) -> Figure {
        let (grid, mut series) = (grid_of(kind), Vec::new());
        let reasons =
            [Reason::NoNeighbour, Reason::UnseenItem, Reason::NoHistory, Reason::NoInfluencer];
        for (reason, style) in reasons.into_iter().zip([3, 4, 5, 6]) {
            if series.is_empty() || self.rows(kind).any(|row| row.missing(reason) > 0) {
                let name = match reason {
                    Reason::NoNeighbour if self.dataset.model.is_some() => "other".into(),
                    _ => reason.to_string().replace('-', " "),
                };
                let point =
                    |x, row: &Row| Some(Point::at(x, share(row.missing(reason), row.tests)?));
                series.push(Series::styled(&name, style, Shape::Line, self.points(grid, point)));
            }
        }
        let panel =
            Panel::new("Cases without a prediction", &self.axis(grid), Unit::Percent, series)
                .of_quality(Direction::Lower)
                .measuring("fewer");
        let note = format!(
            "The full history misses {}.",
            percent(1.0 - self.table.full().coverage().unwrap_or_default())
        );
        self.figure(&format!("{kind}-missing"), "why predictions are missing", &note, vec![panel])
    }

    fn against_controls(self, kind: Kind) -> Figure {
        let (grid, gains) = (grid_of(kind), self.gains());
        let points = self.points(grid, |x, row| gains.point(x, row.against_control));
        let zero = Series { name: "control".into(), ..Series::baseline(Some(0.0)) };
        let series = vec![Series::styled("pruned", style_of(kind), Shape::Line, points), zero];
        let panel =
            Panel::new("Accuracy against the control", &self.axis(grid), Unit::Signed, series)
                .of_quality(Direction::Higher)
                .measuring(&gain_name(gains.metric));
        let note = "A control gives each user the cut of another with an equally long history. \
                    Above zero, cutting at pauses does better than cutting as much elsewhere.";
        let title = "is it the pause, or just less history?";
        self.figure(&format!("{kind}-controls"), title, note, vec![panel])
    }

    fn grid_rows(self, grid: Treatment) -> impl Iterator<Item = &'a Row> {
        self.table.rows.iter().filter(move |row| is_same_grid(&row.setting, &grid))
    }

    fn axis(self, grid: Treatment) -> Axis {
        let settings = self.grid_rows(grid).map(|row| row.setting);
        match grid.kind() {
            Some(kind) => Axis::of_settings(kind, settings.map(Treatment::pruning)),
            None => Axis::of_half_lives(settings),
        }
    }

    /// The curve of a grid's points, and that of its controls if it has any.
    fn curves(self, grid: Treatment, point: impl Fn(f64, &Row) -> Option<Point>) -> Vec<Series> {
        let (name, style) =
            grid.kind().map_or(("faded", HALF_LIFE_STYLE), |kind| ("pruned", style_of(kind)));
        let mut curves = vec![Series::styled(name, style, Shape::Line, self.points(grid, &point))];
        if grid.kind() == Some(Kind::Rai) {
            let points = self.points(grid_of(Kind::Control), &point);
            curves.push(Series::new("control", GREY, Shape::Dashes, points));
        }
        curves
    }

    /// The `point` of each of a grid's rows, given the row's place on the axis.
    fn points(self, grid: Treatment, point: impl Fn(f64, &Row) -> Option<Point>) -> Vec<Point> {
        self.grid_rows(grid).filter_map(|row| point(position(row.setting)?, row)).collect()
    }
}
