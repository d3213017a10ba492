//! The tables of one dataset at one `k`: the paper's Tables 4 to 7, and the controls.

use raisweep_analysis::{Change, Row};
use raisweep_common::{Kind, Metric, Setting, Treatment};

use super::view::View;
use super::wording::by_direction;
use crate::number::{grouped, p_value, percent, score, signed};
use crate::sample::{self, sample};
use crate::table::{Column, DisplayTable, Line, Shown};

fn legend(metric: Metric) -> String {
    let (label, better) = (metric.label, by_direction(metric, ["negative", "positive"]));
    let scores = match metric.has_coverage() {
        true => format!(
            "covered: share of the cases predicted. {label}: on those cases, so rows don't \
             compare. change: in {label} against full, on the cases that both predict"
        ),
        false => format!("change: in {label} against full"),
    };
    format!(
        "removed: share of the training ratings. {scores}; {better} is better. p: with Holm's \
         correction."
    )
}

fn controls_legend(metric: Metric) -> String {
    let (label, better) = (metric.label, by_direction(metric, ["negative", "positive"]));
    format!(
        "A control cuts as much as its interval, but not at pauses. cut and control: their change \
         in {label} against full. difference: the interval's {label} less its control's, on the \
         cases that both predict; {better} means that the pause matters."
    )
}

impl<'a> View<'a> {
    /// The table with a line for `full` and each setting.
    pub fn results(self) -> DisplayTable {
        let metric = self.table.metric;
        let mut columns = vec![Column::text("setting"), Column::number("removed")];
        columns.extend(metric.has_coverage().then(|| Column::number("covered")));
        columns.push(Column::number(metric.label));
        columns.push(Column::number("pairs").on_terminal(Shown::Never));
        columns.extend(["change", "95% interval"].map(Column::number));
        columns.push(Column::number("p").on_terminal(Shown::IfRoom));
        columns.push(Column::text("effect"));
        let cells = |row: &Row| {
            let change = row.comparison.map(|c| c.change);
            let mut cells = vec![self.removed(row).map(percent)];
            cells.extend(metric.has_coverage().then(|| row.coverage().map(percent)));
            cells.extend([row.score(metric).map(score), change.map(|c| grouped(c.paired))]);
            cells.extend(test_cells(change));
            cells.push(row.effect().map(|effect| effect.to_string()));
            cells
        };
        let cuts = [self.table.full()].into_iter().chain(self.table.cuts());
        let rivals = self.table.rows.iter().filter(|row| row.setting.rival().is_some());
        let rows = Vec::from_iter(cuts.chain(rivals));
        let (lines, note) = self.lines(&rows, cells);
        let is_averaged = self.dataset.census.tests > self.dataset.census.users;
        let validated = |chosen| {
            format!("Validation chose {chosen}, so its effect rests on its uncorrected p.")
        };
        let averaged = match self.dataset.tested_windows().len() {
            ..=1 => is_averaged.then(|| "Each user's changes are averaged first.".into()),
            count => Some(format!(
                "This table pools {count} windows, and a user's changes are first averaged within \
                 each."
            )),
        };
        let notes = [Some(legend(metric)), averaged, self.table.chosen.map(validated), note];
        DisplayTable {
            name: self.file_name("results"),
            title: format!("{} ({})", self.subject(), self.neighbours()),
            notes: notes.into_iter().flatten().collect(),
            columns,
            lines,
        }
    }

    /// The table with a line for each interval that has a control.
    pub fn controls(self) -> Option<DisplayTable> {
        self.rows(Kind::Control).next()?;
        let mut columns = vec![Column::text("setting")];
        columns.extend(["cut", "control", "difference", "95% interval", "p"].map(Column::number));
        let cells = |row: &Row| {
            let twin = self.rows(Kind::Control).find(|twin| {
                match (twin.setting.pruning(), row.setting.pruning()) {
                    (Setting::Cut(_, its), Setting::Cut(_, ours)) => its == ours,
                    _ => false,
                }
            });
            let changes = [Some(row), twin].map(|row| row?.delta().map(signed));
            [&changes[..], &test_cells(row.against_control)].concat()
        };
        let (lines, note) = self.lines(&Vec::from_iter(self.rows(Kind::Rai)), cells);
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
        best.chain(named).flatten().map(|row| row.setting).collect()
    }

    /// Returns a line for each of a sample of `rows`, and a note if the sample leaves any out.
    fn lines(
        self,
        rows: &[&'a Row],
        cells: impl Fn(&Row) -> Vec<Option<String>>,
    ) -> (Vec<Line>, Option<String>) {
        let settings = Vec::from_iter(rows.iter().map(|row| row.setting));
        let listed = sample(&settings, &self.notable());
        let recommended = self.table.verdict().recommended.map(|row| row.setting);
        let line = |row: &&Row| {
            let cells = [Some(row.setting.to_string())].into_iter().chain(cells(row));
            Line::new(cells, Some(row.setting) == recommended)
        };
        let lines =
            Vec::from_iter(rows.iter().filter(|row| listed.contains(&row.setting)).map(line));
        let note = sample::note(lines.len(), rows.len());
        (lines, note)
    }
}

/// The cells of a change, its 95% interval and its corrected p-value.
pub(super) fn test_cells(change: Option<Change>) -> [Option<String>; 3] {
    let test = change.and_then(|change| change.test);
    [
        change.and_then(|change| change.delta).map(signed),
        test.map(|test| format!("{}..{}", signed(test.ci_low), signed(test.ci_high))),
        test.map(|test| p_value(test.p_holm)),
    ]
}
