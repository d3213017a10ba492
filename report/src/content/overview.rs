//! Every verdict of a report, a line each.

use raisweep_common::Metric;

use super::view::{MOST_DETAILED, View};
use super::wording::score_headings;
use crate::Report;
use crate::number::{percent, score, signed};
use crate::table::{Column, DisplayTable, Line};

/// A table of the verdicts for each metric. There is none if the report has only one verdict.
pub fn overviews(report: &Report) -> Vec<DisplayTable> {
    let metrics = report.metrics().into_iter().filter(|_| report.views().nth(1).is_some());
    metrics.map(|metric| overview(report, metric)).collect()
}

fn overview(report: &Report, metric: Metric) -> DisplayTable {
    let line = |View { dataset, table }| {
        let verdict = table.verdict();
        let [recommended, harmless] = [verdict.recommended, verdict.harmless]
            .map(|row| Some(row.map_or("none".into(), |row| row.setting.to_string())));
        let change = verdict.recommended.and_then(|row| row.delta()).map(signed);
        let mut cells =
            vec![Some(dataset.label()), Some(table.k.to_string()), recommended, change, harmless];
        cells.extend(metric.has_coverage().then(|| table.full().coverage().map(percent)));
        cells.push(table.baseline().map(score));
        Line::new(cells, verdict.recommended.is_some())
    };
    let mut notes = vec![format!(
        "change: in {}, with the recommended setting. harmless: the setting that removes the most \
         within the tolerance. {}: of the full history. No test is corrected for the other lines.",
        metric.label,
        score_headings(metric)
    )];
    if report.datasets.iter().any(|dataset| dataset.tables.len() > MOST_DETAILED) {
        notes.push(format!(
            "Only the first {MOST_DETAILED} values of k have tables of their own; results.csv has \
             all."
        ));
    }
    let mut columns = vec![
        Column::text("dataset"),
        Column::number("k"),
        Column::text("recommended"),
        Column::number("change"),
        Column::text("harmless"),
    ];
    columns.extend(metric.has_coverage().then(|| Column::number("covered")));
    columns.push(Column::number(metric.label));
    let lines = report.views().filter(|view| view.table.metric == metric).map(line).collect();
    DisplayTable { name: "verdicts".into(), title: "The verdicts".into(), notes, columns, lines }
}
