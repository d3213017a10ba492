//! Where a ranked model's change falls: in each window, on the users who lost rows, and on each
//! length of history. A gain over all cases can hide a loss for a few.

use raisweep_analysis::{Change, ResultTable, Row};
use raisweep_common::{HISTORY_LENGTHS, Treatment};

use super::view::View;
use crate::change_format::ChangeFormat;
use crate::number::{grouped, score};
use crate::reading::date;
use crate::table::{Column, DisplayTable, Line, Shown};
use crate::windows::separate;

/// A setting's change on some of the cases.
pub struct Group<'a> {
    pub(super) cases: Cases,
    label: String,
    /// Completes "lowers NDCG ...". `None` for the group of all cases.
    pub phrase: Option<String>,
    pub change: Option<Change>,
    /// The table whose cases are, or include, the group's.
    table: &'a ResultTable,
}

impl Group<'_> {
    /// The full history's NDCG on the group's cases.
    pub(super) fn baseline(&self) -> Option<f64> {
        match self.cases {
            Cases::All | Cases::OfOneWindow => self.table.baseline(),
            Cases::OfOneLength | Cases::OfCutUsers => self.change?.baseline,
        }
    }

    /// Writes a change as a percentage of the group's own baseline.
    pub fn signed(&self, change: f64) -> String {
        ChangeFormat { whole: self.baseline().filter(|&score| score > 0.0) }.signed(change)
    }
}

/// Which of a table's cases a group has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cases {
    All,
    OfOneWindow,
    OfOneLength,
    /// The cases of the users who lost rows, which differ from setting to setting.
    OfCutUsers,
}

impl<'a> View<'a> {
    /// The setting's change on all cases, and then on each group of them.
    pub fn groups(self, setting: Treatment) -> Vec<Group<'a>> {
        let whole = |cases, label, phrase, table: &'a ResultTable| {
            let change = table.row(setting).and_then(Row::change);
            Group { cases, label, phrase, change, table }
        };
        let mut groups = vec![whole(Cases::All, "all cases".into(), None, self.table)];
        let windows = self.ranking.map_or(&[][..], |ranking| separate(&ranking.windows));
        for (window, number) in windows.iter().zip(1u32..) {
            let label = format!("window {number} ({})", date(window.start));
            let phrase = Some(format!("in window {number}"));
            groups.push(whole(Cases::OfOneWindow, label, phrase, &window.tables[0]));
        }
        let (row, table) = (self.table.row(setting), self.table);
        for (at, (_, name)) in HISTORY_LENGTHS.into_iter().enumerate() {
            groups.push(Group {
                cases: Cases::OfOneLength,
                label: format!("{name}: {}", length_in_words(at)),
                phrase: Some(format!("for {name} histories")),
                change: row.and_then(|row| row.by_length.get(at).copied()),
                table,
            });
        }
        let comparison = row.filter(|_| setting.kind().is_some()).and_then(|row| row.comparison);
        groups.push(Group {
            cases: Cases::OfCutUsers,
            label: "users who lost rows".into(),
            phrase: Some("for the users who lost rows".into()),
            change: comparison.map(|comparison| comparison.on_cut_users),
            table,
        });
        groups
    }

    /// The settings that the verdict names, or the best cut and half-life where it names none.
    pub(super) fn leading_settings(self) -> Vec<Treatment> {
        let table = self.table;
        let cut = table.leading_cut().filter(|row| table.removes_some(row));
        let leading = [cut, table.verdict().harmless, table.leading_half_life()];
        let mut settings = Vec::from_iter(leading.into_iter().flatten().map(|row| row.setting));
        settings.dedup();
        settings
    }

    /// A line for each group, with a column for each leading setting. `None` in the rating test.
    pub(super) fn by_group(self) -> Option<DisplayTable> {
        let settings = self.ranking.map(|_| self.leading_settings())?;
        let mut columns = vec![Column::text("group"), Column::number("cases")];
        columns.push(Column::number("NDCG").on_terminal(Shown::IfRoom));
        columns.extend(settings.iter().map(|setting| Column::number(&setting.to_string())));
        let by_setting = Vec::from_iter(settings.iter().map(|&setting| self.groups(setting)));
        let mut lines = Vec::new();
        for at in 0..by_setting.first()?.len() {
            lines.extend(lines_of(&Vec::from_iter(by_setting.iter().map(|groups| &groups[at]))));
        }
        let windows = self.ranking.filter(|ranking| !separate(&ranking.windows).is_empty());
        let notes = [
            Some(
                "*: significant, with Holm's correction over the settings. Any other change may be \
                 chance or real; ranking.csv has the intervals. Short, middling and long are \
                 users' histories before any cut. Changes are percentages of full's NDCG in the \
                 group.",
            ),
            windows.map(|_| "A window opens on the day shown."),
        ];
        Some(DisplayTable {
            name: self.file_name("groups"),
            title: format!("{}: where the change falls", self.subject()),
            notes: notes.into_iter().flatten().map(String::from).collect(),
            columns,
            lines,
        })
    }
}

/// The range of the `at`th of the [`HISTORY_LENGTHS`].
pub fn length_in_words(at: usize) -> String {
    let (fewest, _) = HISTORY_LENGTHS[at];
    match HISTORY_LENGTHS.get(at + 1) {
        Some((next, _)) if at == 0 => format!("under {next} items"),
        Some((next, _)) => format!("{fewest} to {}", next - 1),
        None => format!("{fewest} or more"),
    }
}

/// The lines of one group, from its change under each setting.
fn lines_of(groups: &[&Group]) -> Vec<Line> {
    let line = |start: [Option<String>; 3], cells: fn(&Group) -> Option<String>| {
        Line::new(start.into_iter().chain(groups.iter().map(|group| cells(group))), false)
    };
    let changes = |group: &Group| {
        // A space in place of the mark keeps the digits aligned.
        let mark = if group.change?.shown().is_some() { '*' } else { ' ' };
        Some(format!("{}{mark}", group.signed(group.change?.delta?)))
    };
    let Group { cases, label, change, .. } = groups[0];
    let (label, count) = (Some(label.clone()), change.map(|change| grouped(change.paired)));
    match cases {
        Cases::All | Cases::OfOneWindow | Cases::OfOneLength => {
            vec![line([label, count, groups[0].baseline().map(score)], changes)]
        }
        // Cuts come first, so if the first setting is a half-life, nobody lost rows.
        Cases::OfCutUsers if change.is_none() => Vec::new(),
        Cases::OfCutUsers => vec![
            line([label, None, None], changes),
            line([Some("(their cases)".into()), None, None], |group| {
                Some(format!("{} ", grouped(group.change?.paired)))
            }),
        ],
    }
}
