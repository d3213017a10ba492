//! The results for people: a table and a verdict for each dataset and `k`.

use std::fmt;

use comfy_table::{CellAlignment, LineStyle, TableStyle};
use raisweep_common::{K, Scope};
use raisweep_coordinator::Row;

use crate::Report;
use crate::number::{p_value, percent};
use crate::verdict::{Basis, in_words};

const WIDTH: usize = 80;
const COLUMNS: [&str; 8] =
    ["setting", "kept", "covered", "MAE", "change", "95% interval", "p", "effect"];
const LEGEND: &str = "kept: share of the training ratings. covered: share of the cases predicted. \
                      change: in MAE against full, on the cases that both predict; negative is \
                      better. p: with Holm's correction.";

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, dataset) in self.datasets.iter().enumerate() {
            for (place, table) in dataset.tables.iter().enumerate() {
                let who = match (table.k, dataset.plan.scope) {
                    (K::All, _) => "every neighbour who rated the item",
                    (K::Best(_), Scope::Raters) => "the best neighbours among the item's raters",
                    (K::Best(_), Scope::Global) => "the best neighbours among all users",
                };
                let name = dataset.name.replace(char::is_control, "?");
                writeln!(
                    f,
                    "{}{name}, k={} ({who})\n",
                    if at > 0 && place == 0 { "\n" } else { "" },
                    table.k
                )?;
                let rows = table.rows.iter().map(|row| cells(row, table.full()));
                writeln!(f, "{}\n", draw(COLUMNS, 6, rows))?;
                if (at, place) == (0, 0) {
                    writeln!(f, "{}\n", paragraph(LEGEND))?;
                }
                writeln!(f, "{}\n", paragraph(&format!("Verdict: {}", in_words(table))))?;
            }
            writeln!(f, "{}", paragraph(&Basis::of(dataset).in_words()))?;
        }
        Ok(())
    }
}

/// A table whose first column is a label, and whose others are numbers, up to `numbers` of them.
pub(crate) fn draw<const N: usize>(
    header: [&str; N],
    numbers: usize,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut drawing = comfy_table::Table::new();
    drawing.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
    drawing.set_header(header).add_rows(rows);
    for (at, column) in drawing.column_iter_mut().enumerate() {
        column.set_padding((0, if at == N - 1 { 0 } else { 2 }));
        if (1..=numbers).contains(&at) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    drawing.trim_fmt()
}

pub(crate) fn paragraph(text: &str) -> String {
    textwrap::fill(text, WIDTH)
}

fn cells(row: &Row, full: &Row) -> [String; COLUMNS.len()] {
    let test = row.comparison.and_then(|c| c.change.test);
    [
        Some(row.setting.to_string()),
        (full.ratings_kept > 0)
            .then(|| percent(row.ratings_kept as f64 / full.ratings_kept as f64)),
        Some(percent(row.coverage())),
        row.mae.map(|mae| format!("{mae:.4}")),
        row.delta_mae().map(|change| format!("{change:+.4}")),
        test.map(|test| format!("{:+.4}..{:+.4}", test.ci_low, test.ci_high)),
        test.map(|test| p_value(test.p_holm)),
        row.comparison.map(|c| c.effect.to_string()),
    ]
    .map(Option::unwrap_or_default)
}
