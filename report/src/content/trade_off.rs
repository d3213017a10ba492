//! The opening figure: quality against the share of the data that is kept.

use raisweep_analysis::{Row, Verdict};
use raisweep_common::{Direction, Kind, Metric, TestKind};

use super::gain::{GainScale, callout};
use super::styles::{HALF_LIFE_STYLE, style_of};
use super::view::{View, kinds};
use super::wording::{gain_name, short_name};
use crate::chart::{Axis, Figure, Panel, Point, Series, Shape, Unit};
use crate::number::score;
use crate::{DatasetReport, Report};

const TITLE: &str = "quality against data kept";

impl Report {
    /// Each dataset's figure of quality against data kept, as SVG.
    pub fn charts(&self) -> Vec<String> {
        self.datasets.iter().map(|dataset| dataset.trade_off().to_svg()).collect()
    }

    /// Quality against data kept, with a panel for each dataset and a curve for each of its models.
    pub(crate) fn trade_off(&self) -> Figure {
        let all = Vec::from_iter(self.datasets.iter().flat_map(DatasetReport::summed_up));
        let has_one_kind = kinds(all.iter().flat_map(|of| of.table.cuts())).len() < 2;
        let name = |view: View| match view.leading_kind() {
            Some(kind) if !has_one_kind => format!("{} ({kind})", view.product()),
            _ => view.product(),
        };
        let mut names = Vec::new();
        let mut series = |view: View, shape, points| {
            let name = name(view);
            let style = names.iter().position(|known| *known == name).unwrap_or(names.len());
            names.extend((style == names.len()).then(|| name.clone()));
            Series::styled(&name, style, shape, points)
        };
        let panels = Vec::from_iter(self.datasets.iter().map(|of| of.summary_panel(&mut series)));
        let kinds = if has_one_kind { "" } else { " Each model has its best kind of cut." };
        let coverage = match self.has_rating_test() {
            true => " Cuts may also lose coverage, which each dataset's own figure shows.",
            false => "",
        };
        Figure {
            name: "trade-off".into(),
            subject: "Each dataset".into(),
            title: TITLE.into(),
            note: format!("{} Each panel has its own scale.{kinds}{coverage}", note(&all)),
            panels,
        }
    }
}

impl DatasetReport {
    /// The views that share the dataset's panel in a figure of several datasets: each ranked model's
    /// and the first `k`'s, unless their full history scores 0, of which there is no percentage.
    fn summed_up(&self) -> impl Iterator<Item = View<'_>> {
        let views = self.ranking_views().chain(self.detailed().take(1));
        views.filter(|view| view.relative_gains().whole.is_some())
    }

    /// The dataset's panel in a figure of several. `series` gives points their view's name and style.
    fn summary_panel(&self, mut series: impl FnMut(View, Shape, Vec<Point>) -> Series) -> Panel {
        let (views, mut all, mut faded) = (Vec::from_iter(self.summed_up()), vec![], vec![]);
        for (at, &view) in views.iter().enumerate() {
            let curve = view.leading_kind().map(|kind| view.gain_against_kept(kind));
            let point = view.faded(Axis::faded_place(at, self.ranking.len()));
            all.push(series(view, Shape::Line, curve.unwrap_or_default()));
            all.push(series(view, Shape::Dots, Vec::from_iter(point)));
            faded.extend(point);
        }
        let mut gains = Vec::from_iter(views.iter().map(|view| gain_name(view.table.metric)));
        gains.dedup();
        let panel = GainScale { metric: Metric::NDCG, whole: Some(1.0) }
            .panel(&self.label(), &Axis::of_data_kept(has_half_lives(&views)), all)
            .measuring(&gains.join(", or "));
        faded.retain(|point| !panel.covers(point));
        panel.naming(faded.into_iter().map(|point| (point, format!("{:+.0}%", 100.0 * point.y))))
    }

    /// Quality against data kept, with a panel for each ranked model and each `k`, and one for the
    /// rating test's coverage.
    pub(crate) fn trade_off(&self) -> Figure {
        let views = Vec::from_iter(self.ranking_views().chain(self.detailed()));
        let verdicts = || views.iter().map(|view| view.table.verdict());
        let named =
            verdicts().find_map(|of| of.recommended).or(verdicts().find_map(|of| of.harmless));
        let mut panels = Vec::from_iter(views.iter().map(|view| view.trade_off(named)));
        panels.extend(self.detailed().next().map(View::coverage_against_kept));
        Figure {
            name: format!("{}-trade-off", self.slug()),
            subject: self.label(),
            title: TITLE.into(),
            note: note(&views),
            panels,
        }
    }
}

impl View<'_> {
    /// What the view's model makes: `Lists from user-knn:200`.
    pub fn product(self) -> String {
        match self.test() {
            TestKind::Ranking => format!("Lists from {}", self.variant()),
            TestKind::Rating => format!("Predicted ratings, {}", self.variant()),
        }
    }

    /// The view's panel. If its verdict names no cut, the panel names the one that is
    /// `named_elsewhere`, so that a disagreement shows.
    fn trade_off(self, named_elsewhere: Option<&Row>) -> Panel {
        let (table, faded) = (self.table, self.faded(Axis::faded_place(0, 1)));
        let mut series = self.by_kind(|kind| self.gain_against_kept(kind));
        series.push(Series::styled("best half-life", HALF_LIFE_STYLE, Shape::Dots, faded));
        let from = table.baseline().map_or(String::new(), |full| format!(" from {}", score(full)));
        let panel = self
            .relative_gains()
            .panel(&self.product(), &Axis::of_data_kept(faded.is_some()), series)
            .measuring(&(gain_name(table.metric) + &from));

        let Verdict { recommended, harmless, .. } = table.verdict();
        let mut cuts = Vec::from_iter(recommended.into_iter().chain(harmless));
        cuts.dedup();
        if cuts.is_empty() {
            cuts.extend(
                named_elsewhere.and_then(|row| table.row(row.setting)).or(table.leading_cut()),
            );
        }
        let cut = |row| Some((self.gain_at(self.kept(row)?, row)?, callout(row)));
        let half_life = faded.zip(table.leading_half_life()).map(|(point, row)| {
            let gain = format!(", {:+.0}%", 100.0 * point.y);
            (point, callout(row) + if panel.covers(&point) { "" } else { &gain })
        });
        panel.naming(cuts.into_iter().filter_map(cut).chain(half_life))
    }

    fn leading_kind(self) -> Option<Kind> {
        self.table.leading_cut()?.setting.kind()
    }

    /// The gain of the leading half-life, at `x`.
    fn faded(self, x: f64) -> Option<Point> {
        Some(self.gain_at(x, self.table.leading_half_life()?)?.aside())
    }

    fn coverage_against_kept(self) -> Panel {
        let point = |row: &Row| Some(Point::at(self.kept(row)?, row.coverage()?));
        let mut series = self.by_kind(|kind| {
            [self.table.full()].into_iter().chain(self.rows(kind)).filter_map(point).collect()
        });
        series.push(Series::baseline(self.table.full().coverage()));
        let title = format!("Coverage of the ratings, {}", self.variant());
        Panel::new(&title, &Axis::of_data_kept(false), Unit::Whole, series)
            .of_quality(Direction::Higher)
            .measuring("share of the cases that get a prediction")
    }

    fn by_kind(self, curve: impl Fn(Kind) -> Vec<Point>) -> Vec<Series> {
        let series =
            |kind| Series::styled(short_name(kind), style_of(kind), Shape::Line, curve(kind));
        self.kinds().into_iter().map(series).collect()
    }

    /// The gains of one kind of cut. The curve starts at the full history.
    fn gain_against_kept(self, kind: Kind) -> Vec<Point> {
        let mut points =
            Vec::from_iter(self.rows(kind).filter_map(|row| self.gain_at(self.kept(row)?, row)));
        if !points.is_empty() {
            points.insert(0, Point::at(1.0, 0.0));
        }
        points
    }

    fn gain_at(self, x: f64, row: &Row) -> Option<Point> {
        self.relative_gains().point(x, row.change())
    }
}

fn has_half_lives(views: &[View]) -> bool {
    views.iter().any(|view| view.table.half_lives().next().is_some())
}

fn note(views: &[View]) -> String {
    let faded = match has_half_lives(views) {
        true => " “Faded” keeps all the data, and gives old events less weight.",
        false => "",
    };
    format!(
        "Above the line, a setting does better than the full history. Bands and whiskers are 95% \
         intervals.{faded}"
    )
}
