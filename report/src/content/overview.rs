//! Every verdict of a report, a line each.

use super::{MOST_DETAILED, View};
use crate::Report;
use crate::number::{error, percent, signed};
use crate::sheet::{Column, Line, Sheet};

const LEGEND: &str = "change: in MAE, with the recommended setting. harmless: the setting that \
                      removes the most within the tolerance. covered and MAE: of the full history. \
                      No test is corrected for the other lines.";

/// `None` if there is only one verdict.
pub fn overview(report: &Report) -> Option<Sheet> {
    report.views().nth(1)?;
    let line = |View { dataset, table }| {
        let (full, verdict) = (table.full(), table.verdict());
        let [recommended, harmless] = [verdict.recommended, verdict.harmless]
            .map(|row| Some(row.map_or("none".into(), |row| row.setting.to_string())));
        let cells = [
            Some(dataset.label()),
            Some(table.k.to_string()),
            recommended,
            verdict.recommended.and_then(|row| row.delta_mae()).map(signed),
            harmless,
            Some(percent(full.coverage())),
            full.mae.map(error),
        ];
        Line::new(cells, verdict.recommended.is_some())
    };
    let mut notes = vec![LEGEND.to_owned()];
    if report.datasets.iter().any(|dataset| dataset.tables.len() > MOST_DETAILED) {
        notes.push(format!(
            "Only the first {MOST_DETAILED} values of k have tables of their own; results.csv has \
             all."
        ));
    }
    Some(Sheet {
        name: "verdicts".into(),
        title: "The verdicts".into(),
        notes,
        columns: vec![
            Column::text("dataset"),
            Column::number("k"),
            Column::text("recommended"),
            Column::number("change"),
            Column::text("harmless"),
            Column::number("covered"),
            Column::number("MAE"),
        ],
        lines: report.views().map(line).collect(),
    })
}
