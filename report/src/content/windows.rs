//! The table that shows whether a result holds in each window of a holdout by time.

use raisweep_analysis::ResultTable;
use raisweep_common::Timestamp;

use super::effects::{effect_cells, effect_columns};
use super::view::View;
use super::wording::score_headings;
use crate::WindowReport;
use crate::change_format::ChangeFormat;
use crate::number::{counted, grouped, percent, score};
use crate::table::{Column, DisplayTable, Line, Shown};
use crate::windows::separate;

impl View<'_> {
    /// A line for each of the rating test's windows, and one for all together. `None` unless there
    /// are several windows, and in the ranking test.
    pub(super) fn windows(self) -> Option<DisplayTable> {
        let windows = self.ranking.is_none().then(|| separate(&self.dataset.windows))?;
        let (first, last) = (windows.first()?, windows.last()?);
        let (metric, setting) = (self.table.metric, self.table.leading_cut()?.setting);
        let date = date_format(windows);
        let line = |name: String, start, end: Option<Timestamp>, table: &ResultTable| {
            let row = table.row(setting).filter(|row| row.tests > 0);
            let comparison = row.and_then(|row| row.comparison);
            let mut cells =
                vec![Some(name), Some(date(start)), Some(end.map_or("the end".into(), &date))];
            cells.push(Some(grouped(table.full().tests)));
            cells.extend(metric.has_coverage().then(|| table.full().coverage().map(percent)));
            cells.push(table.baseline().map(score));
            cells.extend(ChangeFormat::of(table).cells(comparison.map(|c| c.change)));
            cells.extend(effect_cells(table, row));
            Line::new(cells, false)
        };
        let (mut lines, mut losing_coverage) = (Vec::new(), 0);
        for (window, number) in windows.iter().zip(1u32..) {
            let table = window.tables.iter().find(|table| table.k == self.table.k)?;
            lines.push(line(number.to_string(), window.start, window.end, table));
            let loses_coverage =
                table.row(setting).is_some_and(|row| !row.keeps_coverage(table.full()));
            losing_coverage += u64::from(loses_coverage);
        }
        lines.push(Line {
            stands_out: true,
            ..line("all".into(), first.start, last.end, self.table)
        });

        let mut columns = vec![Column::text("window"), Column::text("after")];
        columns.push(Column::text("up to").on_terminal(Shown::IfRoom));
        columns.push(Column::number("cases"));
        columns.extend(metric.has_coverage().then(|| Column::number("covered")));
        columns.extend([metric.label, "change"].map(Column::number));
        columns.push(Column::number("95% interval").on_terminal(Shown::Never));
        columns.push(Column::number("p").on_terminal(Shown::IfRoom));
        columns.extend(effect_columns());
        let legend = format!(
            "Each window learns from the ratings up to its start, and is tested on its own. {}: of \
             the full history. The verdict rests on all windows together, and results.csv has \
             every setting in each.",
            score_headings(metric)
        );
        let coverage = match losing_coverage {
            0 => None,
            count => Some(format!(
                "In {}, {setting} lowers coverage by over 5 points, which counts as harmful \
                 whatever the change.",
                counted(count, "window")
            )),
        };
        Some(DisplayTable {
            name: self.file_name("windows"),
            title: format!("{}: {setting} in each window", self.subject()),
            notes: [legend].into_iter().chain(coverage).collect(),
            columns,
            lines,
        })
    }
}

/// Returns a function that writes an instant as its day in UTC, or in full if two of the windows'
/// limits fall on one day.
fn date_format(windows: &[WindowReport]) -> impl Fn(Timestamp) -> String {
    let day = |time: Timestamp| time.to_string().split('T').take(1).collect::<String>();
    let limits = windows.iter().flat_map(|window| [Some(window.start), window.end]).flatten();
    let days_differ =
        Vec::from_iter(limits).array_windows().all(|&[a, b]| a == b || day(a) != day(b));
    move |time| if days_differ { day(time) } else { time.to_string() }
}
