//! The tables of one dataset at one `k`: the paper's Tables 4 to 7, and the controls.

use raisweep_analysis::{Change, Row};
use raisweep_common::{Kind, Setting};

use super::View;
use crate::number::{error, grouped, p_value, percent, signed};
use crate::sample::{self, sample};
use crate::sheet::{Column, Line, Sheet, Shown};

const LEGEND: &str = "removed: share of the training ratings. covered: share of the cases \
                      predicted. MAE: on those cases, so rows don't compare. change: in MAE \
                      against full, on the cases that both predict; negative is better. p: with \
                      Holm's correction.";
const AVERAGED: &str = "Each user's changes are averaged first.";
const CONTROLS_LEGEND: &str = "A control cuts as much as its interval, but not at pauses. cut and \
                               control: their change in MAE against full. difference: the \
                               interval's MAE less its control's, on the cases that both predict; \
                               negative means that the pause matters.";

impl<'a> View<'a> {
    /// A line for `full` and each setting.
    pub fn results(self) -> Sheet {
        let mut columns = vec![Column::text("setting")];
        columns.extend(["removed", "covered", "MAE"].map(Column::number));
        columns.push(Column::number("pairs").on_terminal(Shown::Never));
        columns.extend(["change", "95% interval"].map(Column::number));
        columns.push(Column::number("p").on_terminal(Shown::IfRoom));
        columns.push(Column::text("effect"));
        let cells = |row: &Row| {
            let change = row.comparison.map(|c| c.change);
            let scores = [
                self.removed(row).map(percent),
                Some(percent(row.coverage())),
                row.mae.map(error),
                change.map(|change| grouped(change.paired)),
            ];
            let effect = row.comparison.map(|c| c.effect.to_string());
            [&scores[..], &tested(change), &[effect]].concat()
        };
        let cuts = [self.table.full()].into_iter().chain(self.table.cuts());
        let rows = Vec::from_iter(cuts.chain(self.table.drift().into_iter().flatten()));
        let (lines, note) = self.lines(&rows, cells);
        let is_averaged = self.dataset.census.tests > self.dataset.census.users;
        let validated = |chosen| {
            format!("Validation chose {chosen}, so its effect rests on its uncorrected p.")
        };
        let averaged = is_averaged.then(|| AVERAGED.into());
        let notes = [Some(LEGEND.into()), averaged, self.table.chosen.map(validated), note];
        Sheet {
            name: self.file_name("results"),
            title: format!("{} ({})", self.subject(), self.neighbours()),
            notes: notes.into_iter().flatten().collect(),
            columns,
            lines,
        }
    }

    /// A line for each interval that has a control.
    pub fn controls(self) -> Option<Sheet> {
        self.rows(Kind::Control).next()?;
        let mut columns = vec![Column::text("setting")];
        columns.extend(["cut", "control", "difference", "95% interval", "p"].map(Column::number));
        let cells = |row: &Row| {
            let twin = self.rows(Kind::Control).find(|twin| match (twin.setting, row.setting) {
                (Setting::Cut(_, its), Setting::Cut(_, ours)) => its == ours,
                _ => false,
            });
            let changes = [Some(row), twin].map(|row| row?.delta_mae().map(signed));
            [&changes[..], &tested(row.against_control)].concat()
        };
        let (lines, note) = self.lines(&Vec::from_iter(self.rows(Kind::Rai)), cells);
        Some(Sheet {
            name: self.file_name("controls"),
            title: format!("{}: each interval against its control", self.subject()),
            notes: [CONTROLS_LEGEND.into()].into_iter().chain(note).collect(),
            columns,
            lines,
        })
    }

    /// The settings that the verdict names, and the best of each kind.
    pub(super) fn notable(self) -> Vec<Setting> {
        let verdict = self.table.verdict();
        let best = self.kinds().into_iter().map(|kind| self.table.lowest(Some(kind)));
        let named = [verdict.recommended, verdict.harmless, self.table.chosen_row()];
        best.chain(named).flatten().map(|row| row.setting).collect()
    }

    /// A line for each of a sample of the rows, and a note if that leaves any out.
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

/// A change, its interval and its p-value.
fn tested(change: Option<Change>) -> [Option<String>; 3] {
    let test = change.and_then(|change| change.test);
    [
        change.and_then(|change| change.delta_mae).map(signed),
        test.map(|test| format!("{}..{}", signed(test.ci_low), signed(test.ci_high))),
        test.map(|test| p_value(test.p_holm)),
    ]
}
