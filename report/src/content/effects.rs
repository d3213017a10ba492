//! The columns that give a setting's effect, and say why a harmful one is harmful.

use raisweep_analysis::{Effect, ResultTable, Row};

use crate::table::{Column, Shown};

pub fn effect_columns() -> [Column; 2] {
    [Column::text("effect").pinned(), Column::text("why").on_terminal(Shown::Never)]
}

/// The cells of the [`effect_columns`] for one of `table`'s rows.
pub fn effect_cells(table: &ResultTable, row: Option<&Row>) -> [Option<String>; 2] {
    let effect = row.and_then(Row::effect);
    let harmful = row.filter(|_| effect == Some(Effect::Harmful));
    [effect.map(|effect| effect.to_string()), harmful.map(|row| harm(table, row).into())]
}

fn harm(table: &ResultTable, row: &Row) -> &'static str {
    let is_loss = |change: Option<f64>| change.is_some_and(|of| table.metric.gain(of) < 0.0);
    if table.is_ranking() {
        "worse lists"
    } else if row.keeps_coverage(table.full()) {
        "more error"
    } else if is_loss(row.change().and_then(|change| change.shown())) {
        "lost coverage, more error"
    } else if is_loss(row.delta()) {
        "lost coverage, maybe more error"
    } else {
        "lost coverage"
    }
}
