//! The main tables of a view: the paper's Tables 4 to 7 or their like for lists, and the controls.

use std::collections::BTreeMap;

use raisweep_analysis::Row;
use raisweep_common::{AppliesTo, HalfLife, Kind, Metric, Setting, Treatment};

use super::effects::{effect_cells, effect_columns};
use super::view::View;
use super::wording::by_direction;
use crate::RankingReport;
use crate::change_format::ChangeFormat;
use crate::number::{counted, grouped, percent, score};
use crate::sample::{self, Sampler, is_same_grid, sample};
use crate::table::{Column, DisplayTable, Line, Shown};
use crate::windows::tested;

const RATING_LEGEND: &str = "removed: share of the training ratings. covered: share of the cases \
    predicted. MAE: on those cases, so rows don't compare. change: in MAE against full, on the \
    cases that both predict; negative is better. p: with Holm's correction.";

fn controls_legend(metric: Metric) -> String {
    let (label, better) = (metric.label, by_direction(metric, ["negative", "positive"]));
    let difference = match metric.has_coverage() {
        true => {
            format!("the interval's {label} less its control's, on the cases that both predict")
        }
        false => "the first less the second".into(),
    };
    format!(
        "A control cuts as much as its interval, but not at pauses. cut and control: their change \
         in {label} against full. difference: {difference}; {better} means that the pause matters."
    )
}

impl<'a> View<'a> {
    /// The table with a line for `full` and each setting, or for a few of a large grid's.
    pub fn results(self) -> DisplayTable {
        self.results_of(sample)
    }

    /// Whether [`results`](Self::results) may leave settings out.
    pub fn is_sampled(self) -> bool {
        let mut grids = self.table.rows.chunk_by(|a, b| is_same_grid(&a.setting, &b.setting));
        grids.any(|grid| sample::is_large(grid.len()))
    }

    /// The tables of the results and the controls with all their settings, if the usual tables list
    /// only a few.
    pub fn look_up_tables(self) -> Vec<DisplayTable> {
        if !self.is_sampled() {
            return Vec::new();
        }
        let has_many_controls = sample::is_large(self.rows(Kind::Control).count());
        let controls = self.controls(sample::for_look_up).filter(|_| has_many_controls);
        [self.results_of(sample::for_look_up)].into_iter().chain(controls).collect()
    }

    fn results_of(self, sampler: Sampler) -> DisplayTable {
        let metric = self.table.metric;
        let is_rating = self.ranking.is_none();
        let secondary = if is_rating { &[] } else { metric.secondary };
        let off_terminal = |heading| Column::number(heading).on_terminal(Shown::Never);
        let mut columns = vec![Column::text("setting"), Column::number("removed")];
        columns.extend(metric.has_coverage().then(|| Column::number("covered")));
        columns.push(Column::number(metric.label));
        columns.extend(secondary.iter().map(|of| off_terminal(of.label)));
        columns.extend(is_rating.then(|| off_terminal("pairs")));
        columns.extend(["change", "95% interval"].map(Column::number));
        columns.push(Column::number("p").on_terminal(Shown::IfRoom));
        columns.extend(effect_columns());
        let cells = |row: &Row| {
            let mut cells = vec![self.removed(row).map(percent)];
            cells.extend(metric.has_coverage().then(|| row.coverage().map(percent)));
            cells
                .extend([&metric].into_iter().chain(secondary).map(|&of| row.score(of).map(score)));
            cells.extend(is_rating.then(|| row.change().map(|change| grouped(change.paired))));
            cells.extend(ChangeFormat::of(self.table).cells(row.change()));
            cells.extend(effect_cells(self.table, Some(row)));
            cells
        };
        let rows = self.table.rows.iter().filter(|row| row.setting.kind() != Some(Kind::Control));
        let (lines, note) = self.lines(&Vec::from_iter(rows), sampler, cells);
        let (method, mut notes) = match self.ranking {
            Some(ranking) => (lists_in_words(ranking), self.ranking_notes()),
            None => (self.neighbours(), self.rating_notes()),
        };
        notes.extend(match (self.table.chosen, self.table.chosen_half_life) {
            (Some(cut), Some(half_life)) => Some(format!(
                "Validation chose {cut} and {half_life}, so their effects rest on their \
                 uncorrected p."
            )),
            (cut, half_life) => cut.or(half_life).map(|chosen| {
                format!("Validation chose {chosen}, so its effect rests on its uncorrected p.")
            }),
        });
        notes.extend(note);
        let title = format!("{} ({method})", self.subject());
        DisplayTable { name: self.file_name("results"), title, notes, columns, lines }
    }

    fn rating_notes(self) -> Vec<String> {
        let is_averaged = self.dataset.census.tests > self.dataset.census.users;
        let averaged = match tested(&self.dataset.windows).len() {
            ..=1 => is_averaged.then(|| "Each user's changes are averaged first.".into()),
            count => Some(format!(
                "This table pools {count} windows, and a user's changes are first averaged within \
                 each."
            )),
        };
        [RATING_LEGEND.into()].into_iter().chain(averaged).collect()
    }

    fn ranking_notes(self) -> Vec<String> {
        let change = match ChangeFormat::of(self.table).whole {
            Some(_) => "as a percentage of full's",
            None => "against full's, which is 0",
        };
        let legend = format!(
            "removed: share of the training rows. NDCG: how high the lists rank what their users \
             chose next, from 0 to 1. change: in NDCG, {change}; positive is better. p: with \
             Holm's correction."
        );
        let is_share = |row: &Row| matches!(row.setting, Treatment::Fade(HalfLife::Percent(_)));
        let shares = self.table.rows.iter().any(is_share).then(|| {
            "A half-life of n% is the time that the newest n% of the training rows span.".into()
        });
        [legend].into_iter().chain(shares).collect()
    }

    /// The tables that follow the [results](Self::results).
    pub fn further_tables(self) -> impl Iterator<Item = DisplayTable> {
        [self.controls(sample), self.windows(), self.by_group()].into_iter().flatten()
    }

    /// The table with a line for each interval that has a control.
    fn controls(self, sampler: Sampler) -> Option<DisplayTable> {
        self.rows(Kind::Control).next()?;
        let mut columns = vec![Column::text("setting")];
        columns.extend(["cut", "control", "difference", "95% interval", "p"].map(Column::number));
        let value = |row: &Row| match row.setting.pruning() {
            Setting::Cut(_, value) => Some(value),
            Setting::Full => None,
        };
        let twins = BTreeMap::from_iter(self.rows(Kind::Control).map(|twin| (value(twin), twin)));
        let cells = |row: &Row| {
            let twin = twins.get(&value(row)).copied();
            let format = ChangeFormat::of(self.table);
            let changes = [Some(row), twin].map(|row| Some(format.signed(row?.delta()?)));
            [&changes[..], &format.cells(row.against_control)].concat()
        };
        let (lines, note) = self.lines(&Vec::from_iter(self.rows(Kind::Rai)), sampler, cells);
        Some(DisplayTable {
            name: self.file_name("controls"),
            title: format!("{}: each interval against its control", self.subject()),
            notes: [controls_legend(self.table.metric)].into_iter().chain(note).collect(),
            columns,
            lines,
        })
    }

    /// The settings that the verdict names, and the best of each kind.
    pub(super) fn notable(self) -> Vec<Treatment> {
        let verdict = self.table.verdict();
        let best = self.kinds().into_iter().map(|kind| self.table.best(Some(kind)));
        let named = [verdict.recommended, verdict.harmless, self.table.chosen_row()];
        let half_lives = [self.table.leading_half_life(), self.table.best_half_life()];
        best.chain(named).chain(half_lives).flatten().map(|row| row.setting).collect()
    }

    /// Returns a line for each of a sample of `rows`, and a note if the sample leaves any out.
    fn lines(
        self,
        rows: &[&'a Row],
        sampler: Sampler,
        cells: impl Fn(&Row) -> Vec<Option<String>>,
    ) -> (Vec<Line>, Option<String>) {
        let settings = Vec::from_iter(rows.iter().map(|row| row.setting));
        let listed = sampler(&settings, &self.notable());
        let verdict = self.table.verdict();
        let recommended = [verdict.recommended, verdict.half_life].map(|row| Some(row?.setting));
        let line = |row: &&Row| {
            let cells = [Some(row.setting.to_string())].into_iter().chain(cells(row));
            Line::new(cells, recommended.contains(&Some(row.setting)))
        };
        let lines =
            Vec::from_iter(rows.iter().filter(|row| listed.contains(&row.setting)).map(line));
        let note = sample::note(lines.len(), rows.len(), self.test());
        (lines, note)
    }
}

/// Says how long a ranked model's lists are, and names any option that changes what they measure.
fn lists_in_words(RankingReport { plan, .. }: &RankingReport) -> String {
    let parts = [
        Some(format!("lists of {}", counted(plan.top.get().into(), "item"))),
        plan.repeats.then(|| "repeats allowed".into()),
        (plan.applies_to != AppliesTo::Both).then(|| format!("cuts on {} only", plan.applies_to)),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}
