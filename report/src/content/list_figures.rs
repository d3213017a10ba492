//! The ranking test's figures: by setting, by window and by length of history. Each has a panel for
//! each model.

use raisweep_common::{HISTORY_LENGTHS, HalfLife, Kind, Treatment};

use super::gain::GainScale;
use super::groups::{Cases, length_in_words};
use super::styles::{HALF_LIFE_STYLE, SPARE_STYLE, style_of};
use super::view::View;
use super::wording::long_name;
use crate::DatasetReport;
use crate::chart::{Axis, Figure, Panel, Series, Shape};
use crate::reading::date;
use crate::sample::is_same_grid;
use crate::windows::separate;

/// The most dates that fit along an axis.
const MOST_DATES: usize = 4;
/// The distance between the points of one group, as a share of the distance between groups.
const SPREAD: f64 = 0.2;

impl DatasetReport {
    /// The ranking test's figures, in the order of the page.
    pub(crate) fn list_figures(&self) -> Vec<Figure> {
        let mut grids: Vec<Treatment> = Vec::new();
        for row in self.ranking.iter().flat_map(|of| of.table.cuts().chain(of.table.half_lives())) {
            if !grids.iter().any(|known| is_same_grid(known, &row.setting)) {
                grids.push(row.setting);
            }
        }
        let mut figures = Vec::from_iter(grids.iter().map(|&grid| self.by_setting(grid)));
        if !grids.is_empty() {
            figures.extend(self.by_window().into_iter().chain([self.by_length()]));
        }
        figures
    }

    /// The figure of the grid that `setting` belongs to.
    fn by_setting(&self, setting: Treatment) -> Figure {
        let (topic, title, note) = match (setting, setting.kind()) {
            (_, Some(kind)) => (kind.to_string(), long_name(kind), "Cuts are harsher to the left."),
            (Treatment::Fade(HalfLife::Percent(_)), _) => (
                "half-life-percent".into(),
                "fading old events",
                "A half-life of n% is the time that the newest n% of the training rows span.",
            ),
            _ => ("half-life".into(), "fading old events", "Events fade faster to the left."),
        };
        let controls = match setting.kind() == Some(Kind::Rai) && self.ranking[0].plan.controls {
            true => " A control cuts as much as its interval, but not at pauses.",
            false => "",
        };
        let note = format!("{note}{controls} A band is each setting's own 95% interval.");
        self.list_figure(&topic, &format!("lists by setting, {title}"), &note, |view| {
            view.gains_over(setting, &view.product())
        })
    }

    fn by_window(&self) -> Option<Figure> {
        let windows = separate(&self.ranking.first()?.windows);
        let dates = windows.first().map(|_| windows.iter().map(|window| date(window.start)))?;
        let axis = Axis::of_names("window, by the day it opens", dates).thinned_to(MOST_DATES);
        let note = "A result that holds in every window is more likely to last. Each gain is a \
                    share of the full history's NDCG in that window, and is left out where that is 0. \
                    Whiskers are 95% intervals.";
        Some(self.list_figure("windows", "lists by window", note, |view| {
            view.gains_by_group(Cases::OfOneWindow, &axis)
        }))
    }

    fn by_length(&self) -> Figure {
        let lengths = (0..HISTORY_LENGTHS.len()).map(length_in_words);
        let axis = Axis::of_names("the user's history before any cut", lengths);
        let note = "A gain over all users can hide a loss for some. Each gain is a share of the \
                    full history's NDCG for those users, and is left out where that is 0. Whiskers \
                    are 95% intervals.";
        self.list_figure("lengths", "lists by length of history", note, |view| {
            view.gains_by_group(Cases::OfOneLength, &axis)
        })
    }

    fn list_figure(
        &self,
        topic: &str,
        title: &str,
        note: &str,
        panel: impl Fn(View) -> Panel,
    ) -> Figure {
        Figure {
            name: format!("{}-lists-{topic}", self.slug()),
            subject: self.label(),
            title: title.into(),
            note: note.into(),
            panels: self.ranking_views().map(panel).collect(),
        }
    }
}

impl View<'_> {
    /// The gain of each leading setting on each group of `cases`. A group in which the full history
    /// has no hit gets no point, since there is no percentage of 0.
    fn gains_by_group(self, cases: Cases, axis: &Axis) -> Panel {
        let (settings, metric) = (self.leading_settings(), self.table.metric);
        let series = |(at, &setting): (usize, &Treatment)| {
            let offset = SPREAD * (at as f64 - (settings.len() - 1) as f64 / 2.0);
            let groups = self.groups(setting).into_iter().filter(|group| group.cases == cases);
            let points = groups.zip(0..).filter_map(|(group, place)| {
                let gains = GainScale::relative_to(group.baseline(), metric);
                gains.whole.and(gains.point(f64::from(place) + offset, group.change))
            });
            let style = match setting.kind() {
                None => HALF_LIFE_STYLE,
                kind if at > 0 && kind == settings[0].kind() => SPARE_STYLE,
                Some(kind) => style_of(kind),
            };
            Series::styled(&setting.to_string(), style, Shape::Dots, points)
        };
        let series = settings.iter().enumerate().map(series).collect();
        self.relative_gains().panel(&self.product(), axis, series).with_own_legend()
    }
}
