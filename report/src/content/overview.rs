//! Every verdict of a report, a line each.

use raisweep_analysis::Row;

use super::view::{MOST_DETAILED, View};
use crate::Report;
use crate::change_format::ChangeFormat;
use crate::number::{percent, score};
use crate::table::{Column, DisplayTable, Line, Shown};

/// A table of the verdicts of each test that has several. In a report of several datasets, a test
/// with one verdict gets a table too.
pub fn overviews(report: &Report) -> Vec<DisplayTable> {
    let fewest = if report.datasets.len() > 1 { 1 } else { 2 };
    let tables = [rating_overview(report), ranking_overview(report)];
    tables.into_iter().filter(|table| table.lines.len() >= fewest).collect()
}

fn setting(row: Option<&Row>) -> Option<String> {
    Some(row.map_or("none".into(), |row| row.setting.to_string()))
}

fn change(view: View, row: Option<&Row>) -> Option<String> {
    Some(ChangeFormat::of(view.table).signed(row?.delta()?))
}

fn rating_overview(report: &Report) -> DisplayTable {
    let line = |view @ View { dataset, table, .. }| {
        let verdict = table.verdict();
        let cells = [
            Some(dataset.label()),
            Some(table.k.to_string()),
            setting(verdict.recommended),
            change(view, verdict.recommended),
            setting(verdict.harmless),
            table.full().coverage().map(percent),
            table.baseline().map(score),
        ];
        Line::new(cells, verdict.recommended.is_some())
    };
    let mut notes = vec![
        "change: in MAE, with the recommended setting. harmless: the setting that removes the most \
         within the tolerance. covered and MAE: of the full history. No test is corrected for the \
         other lines."
            .into(),
    ];
    if report.datasets.iter().any(|dataset| dataset.tables.len() > MOST_DETAILED) {
        notes.push(format!(
            "Only the first {MOST_DETAILED} values of k have tables of their own; results.csv has \
             all."
        ));
    }
    let columns = vec![
        Column::text("dataset"),
        Column::number("k").pinned(),
        Column::text("recommended"),
        Column::number("change"),
        Column::text("harmless"),
        Column::number("covered"),
        Column::number("MAE"),
    ];
    let title =
        if report.has_ranking_test() { "The rating test's verdicts" } else { "The verdicts" };
    let lines = report.rating_views().map(line).collect();
    DisplayTable { name: "verdicts".into(), title: title.into(), notes, columns, lines }
}

fn ranking_overview(report: &Report) -> DisplayTable {
    let line = |view @ View { dataset, table, .. }| {
        let verdict = table.verdict();
        let cells = [
            Some(dataset.label()),
            Some(view.variant()),
            table.baseline().map(score),
            setting(verdict.recommended),
            change(view, verdict.recommended),
            setting(verdict.harmless),
            setting(verdict.half_life).map(|label| label.replace("half-life=", "")),
            change(view, verdict.half_life),
        ];
        Line::new(cells, verdict.recommended.or(verdict.half_life).is_some())
    };
    let columns = vec![
        Column::text("dataset"),
        Column::text("model").pinned(),
        Column::number("NDCG").on_terminal(Shown::Never),
        Column::text("recommended"),
        Column::number("change").on_terminal(Shown::IfRoom),
        Column::text("harmless"),
        Column::text("half-life"),
        Column::number("change").on_terminal(Shown::IfRoom),
    ];
    let note = "recommended and half-life: the cut and the half-life that are shown to raise NDCG \
                most, against the same model on the full history. harmless: the cut that removes \
                the most while better or harmless. No test is corrected for the other lines.";
    DisplayTable {
        name: "ranking-verdicts".into(),
        title: "The ranking test's verdicts".into(),
        notes: vec![note.into()],
        columns,
        lines: report.ranking_views().map(line).collect(),
    }
}
