//! The charts of an analysis. The paper has each twice, with categories and without.

use raisweep_analysis::repeated_measures::mean;
use std::ops::Range;

use super::{Analysis, TOP_SCORE};
use crate::chart::{Axis, BLACK, COLOURS, Figure, GREY, Panel, Point, Series, Shape, Unit};
use crate::text::{printable, shortened};

/// The most participants whose bars fit in a panel. Two panels show the paper's ten.
const PEOPLE_IN_PANEL: usize = 5;
/// The number of characters of labels that fit along an axis.
const AXIS_ROOM: usize = 36;
/// The most characters of an id on an axis. A longer id is shortened in the middle.
const LONGEST_LABEL: usize = AXIS_ROOM / PEOPLE_IN_PANEL;
/// The share of a participant's place on the axis that their bars fill.
const FILLED: f64 = 0.75;
const SCALE: [f64; 2] = [0.0, TOP_SCORE as f64];

impl Analysis {
    /// The figure of the participants' satisfaction with each variant: the paper's Figures 1 and 3.
    pub(super) fn satisfaction_figure(&self) -> Figure {
        let means = self.bars(|variant| mean(&self.columns[variant]));
        let all = Panel::new("Mean satisfaction", &self.variant_axis(), Unit::Plain, means);
        let shown = self.participants.len().min(2 * PEOPLE_IN_PANEL);
        let starts = (0..shown).step_by(PEOPLE_IN_PANEL);
        let people = starts.map(|start| self.people(start..shown.min(start + PEOPLE_IN_PANEL)));
        let panels = [all].into_iter().chain(people).map(|panel| panel.spanning(SCALE));
        let ids = Vec::from_iter(self.participants[..shown].iter().map(|id| printable(id)));
        let in_full = match ids.iter().any(|id| id.chars().count() > LONGEST_LABEL) {
            true => format!(" In full, their ids are {}.", ids.join("; ")),
            false => String::new(),
        };
        let note = format!(
            "The mean of all participants, and the first few one by one, under their ids.{in_full} \
             As the paper's Figures 1 and 3."
        );
        self.figure("satisfaction", "satisfaction with each variant", &note, panels.collect())
    }

    /// The paper's Figures 2 and 4, and the first ranks. `None` for a single variant.
    pub(super) fn lead_figure(&self) -> Option<Figure> {
        let (best, axis) = (self.pairs.first()?.first, self.variant_axis());
        let leads = self.pairs.iter().filter(|pair| pair.first == best).map(|pair| {
            let interval = pair.test.map(|test| test.interval);
            let point = Point::at(pair.second as f64, pair.difference).within(interval);
            self.series(pair.second, Shape::Dots, [point])
        });
        let mut series = Vec::from_iter(leads);
        series.push(Series::new("no difference", GREY, Shape::Level, [Point::at(0.0, 0.0)]));
        let points = series.iter().flat_map(|series| &series.points);
        let ends = points.flat_map(|point| point.interval.map_or([point.y; 2], <[f64; 2]>::from));
        let (ends, title) = (Vec::from_iter(ends), format!("Lead of {}", self.groups[best].name));
        let firsts = self.bars(|variant| self.rank_shares(variant)[0]);
        let panels = vec![
            Panel::new("Participants who rank it first", &axis, Unit::Whole, firsts),
            Panel::new(&title, &axis, Unit::Signed, series).spanning(ends),
        ];
        let note = "Ties count for each variant. The leads have 95% intervals with Bonferroni's \
                    correction: one that is clear of zero is significant. As the paper's Figures 2 \
                    and 4.";
        Some(self.figure("lead", "the best variant against the others", note, panels))
    }

    fn figure(&self, name: &str, title: &str, note: &str, panels: Vec<Panel>) -> Figure {
        let subject = self.labelled(&printable(&self.key.dataset));
        Figure { name: name.into(), subject, title: title.into(), note: note.into(), panels }
    }

    fn bars(&self, height: impl Fn(usize) -> f64) -> Vec<Series> {
        let shape = Shape::Grouped(FILLED / self.groups.len().max(6) as f64);
        let bar = |at| self.series(at, shape, [Point::at(at as f64, height(at))]);
        (0..self.groups.len()).map(bar).collect()
    }

    fn people(&self, places: Range<usize>) -> Panel {
        let (count, step) = (self.groups.len() as f64, FILLED / self.groups.len() as f64);
        let series = self.columns.iter().enumerate().map(|(variant, column)| {
            let offset = step * (variant as f64 - (count - 1.0) / 2.0);
            let scores = column[places.clone()].iter().zip(0..);
            let points = scores.map(|(&y, at)| Point::at(f64::from(at) + offset, y));
            self.series(variant, Shape::Grouped(0.9 * step / PEOPLE_IN_PANEL as f64), points)
        });
        let label = |id: &String| shortened(&printable(id), LONGEST_LABEL);
        let axis =
            Axis::of_names("participant", self.participants[places.clone()].iter().map(label));
        Panel::new("Single participants", &axis, Unit::Plain, series.collect())
    }

    fn series(
        &self,
        variant: usize,
        shape: Shape,
        points: impl IntoIterator<Item = Point>,
    ) -> Series {
        let colour = if variant == 0 { BLACK } else { COLOURS[(variant - 1) % COLOURS.len()] };
        let name = &self.groups[variant].name;
        match self.values() {
            Some(_) => Series::new(name, colour, shape, points),
            None => Series::new(&format!("{}: {name}", letter(variant)), colour, shape, points),
        }
    }

    /// The variants' values alone, as in `60d`, if those are distinct and fit on an axis.
    fn values(&self) -> Option<Vec<String>> {
        let values = self.groups.iter().filter_map(|group| group.name.rsplit('=').next());
        let values = Vec::from_iter(values.map(String::from));
        let is_fit = |(at, value): (usize, &String)| {
            value.len() * values.len() <= AXIS_ROOM && !values[..at].contains(value)
        };
        values.iter().enumerate().all(is_fit).then_some(values)
    }

    fn variant_axis(&self) -> Axis {
        let letters = || (0..self.groups.len()).map(letter).collect();
        Axis::of_names("variant", self.values().unwrap_or_else(letters))
    }
}

fn letter(variant: usize) -> String {
    char::from(b'A' + variant as u8).into()
}
