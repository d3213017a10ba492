//! The ranking test's rows, windows and verdicts.

use std::sync::LazyLock;

use raisweep_analysis::{Change, Row};
use raisweep_common::{HISTORY_LENGTHS, Treatment};
use serde_json::{Value, json};

use super::record::{Record, cell, number, window_cell, window_limits};
use crate::basis::ranking_basis;
use crate::content::View;
use crate::verdict::in_words;
use crate::windows::separate;
use crate::{DatasetReport, RankingReport};

/// The columns of a paired change. [`change_values`] has the same order.
const CHANGE_COLUMNS: [&str; 6] = ["cases", "delta_ndcg", "ci_low", "ci_high", "p", "p_holm"];

/// The columns of the changes that stand beside the main one, such as `short_delta_ndcg`,
/// and of each group's baseline.
static FURTHER_COLUMNS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let lengths = HISTORY_LENGTHS.map(|(_, name)| name);
    let prefixes = ["cut"].into_iter().chain(lengths).chain(["control", "validation"]);
    let changes = prefixes.flat_map(|prefix| CHANGE_COLUMNS.map(|name| format!("{prefix}_{name}")));
    let baselines = ["cut"].into_iter().chain(lengths).map(|group| format!("{group}_full_ndcg"));
    changes.chain(baselines).collect()
});

fn change_values(change: Option<Change>) -> [Value; CHANGE_COLUMNS.len()] {
    let test = change.and_then(|change| change.test);
    [
        change.map(|change| change.paired).into(),
        number(change.and_then(|change| change.delta)),
        number(test.map(|test| test.ci_low)),
        number(test.map(|test| test.ci_high)),
        number(test.map(|test| test.p)),
        number(test.map(|test| test.p_holm)),
    ]
}

/// A model's rows of `ranking.csv`: those of all windows together, and then each window's.
pub fn records(view: View<'_>) -> impl Iterator<Item = Record> {
    view.ranking.into_iter().flat_map(move |ranking| {
        let numbered = separate(&ranking.windows).iter().zip(1..);
        let windows = numbered.map(|(window, number)| (Some(number), &window.tables[0]));
        [(None, view.table)].into_iter().chain(windows).flat_map(move |(window, table)| {
            let rows = table.rows.iter().enumerate();
            rows.map(move |(at, row)| record(view.dataset, ranking, window, at, row))
        })
    })
}

/// The record of `row`, which has the place `at` in its table.
fn record(
    dataset: &DatasetReport,
    ranking: &RankingReport,
    window: Option<usize>,
    at: usize,
    row: &Row,
) -> Record {
    let value = match row.setting {
        Treatment::Fade(half_life) => Some(half_life.number()),
        setting => setting.number(),
    };
    let mut record = vec![
        cell("dataset", dataset.name.as_str()),
        cell("model", ranking.model()),
        cell("setting", row.setting.to_string()),
        cell("kind", row.setting.kind_name()),
        cell("value", number(value)),
        window_cell(window),
        cell("rows_kept", row.ratings_kept),
        cell("cases", row.tests),
    ];
    let metrics = ranking.table.metric.with_secondary();
    record.extend(metrics.map(|metric| cell(metric.name, number(row.score(metric)))));
    // Every case is paired, so the main change needs no count of its own.
    let main = CHANGE_COLUMNS.into_iter().zip(change_values(row.change())).skip(1);
    record.extend(main.map(|(column, value)| cell(column, value)));
    record.push(cell("effect", row.effect().map(|effect| effect.to_string())));
    record.push(cell("top", ranking.plan.top.get()));

    let on_validation = ranking.validation.as_ref().and_then(|table| table.rows[at].change());
    let by_length = (0..HISTORY_LENGTHS.len()).map(|group| row.by_length.get(group).copied());
    let on_cut_users = [row.comparison.map(|comparison| comparison.on_cut_users)];
    let changes = on_cut_users.into_iter().chain(by_length);
    let baselines = changes.clone().map(|change| number(change.and_then(|change| change.baseline)));
    let values = changes
        .chain([row.against_control, on_validation])
        .flat_map(change_values)
        .chain(baselines);
    record.extend(FURTHER_COLUMNS.iter().zip(values).map(|(column, value)| cell(column, value)));
    record
}

/// The dates and sizes of a dataset's windows, which are the same for every model.
pub fn windows(dataset: &DatasetReport) -> impl Iterator<Item = Value> {
    let windows = dataset.ranking.iter().take(1).flat_map(|ranking| &ranking.windows);
    windows.zip(1..).map(|(window, number)| {
        let mut entry = window_limits(dataset, window, number);
        entry["cases"] = window.census.tests.into();
        entry
    })
}

pub fn verdict(view: View) -> Value {
    let View { dataset, table, ranking } = view;
    let verdict = table.verdict();
    let label = |row: Option<&Row>| row.map(|row| row.setting.to_string());
    let text = [in_words(view)].into_iter().chain(ranking_basis(dataset));
    json!({
        "dataset": dataset.name,
        "model": ranking.map(RankingReport::model),
        "recommended": label(verdict.recommended),
        "harmless": label(verdict.harmless),
        "half_life": label(verdict.half_life),
        "chosen": table.chosen.map(|setting| setting.to_string()),
        "chosen_half_life": table.chosen_half_life.map(|setting| setting.to_string()),
        "text": Vec::from_iter(text).join(" "),
    })
}
