//! The rating test's rows, windows and verdicts.

use raisweep_analysis::{ResultTable, Row};
use raisweep_common::Reason;
use serde_json::{Value, json};

use super::record::{Record, cell, number, window_cell, window_limits};
use crate::DatasetReport;
use crate::basis::Basis;
use crate::content::View;
use crate::number::nine_digits;
use crate::verdict::in_words;
use crate::windows::separate;

/// A dataset's rows of `results.csv`: those of all windows together, and then each window's.
pub fn records(dataset: &DatasetReport) -> impl Iterator<Item = Record> {
    let numbered = separate(&dataset.windows).iter().zip(1..);
    let windows = numbered.map(|(window, number)| (Some(number), &window.tables));
    [(None, &dataset.tables)].into_iter().chain(windows).flat_map(move |(window, tables)| {
        tables.iter().flat_map(move |table| {
            table.rows.iter().map(move |row| record(dataset, window, table, row))
        })
    })
}

/// One row of `results.csv`. `window` counts from 1, and is `None` for all windows together.
fn record(
    dataset: &DatasetReport,
    window: Option<usize>,
    table: &ResultTable,
    row: &Row,
) -> Record {
    let kind = row.setting.kind_name();
    let scope = match (&dataset.model, &dataset.social) {
        (Some(_), _) => "model".into(),
        (_, Some(_)) => "influencers".into(),
        _ => dataset.plan.scope.to_string(),
    };
    let (comparison, control) = (row.comparison, row.against_control);
    let (change, on_cut) = (comparison.map(|c| c.change), comparison.map(|c| c.on_cut_users));
    let [test, cut_test, control_test] = [change, on_cut, control].map(|change| change?.test);
    let delta = |prefix: &str, change| {
        (format!("{prefix}delta_{}", table.metric.name).into(), number(change))
    };
    let missing = |reason: Reason| (reason.column().into(), row.missing(reason).into());
    // Scripts may count columns, so a new column goes at the end.
    let mut record = vec![
        cell("dataset", dataset.name.as_str()),
        cell("setting", row.setting.to_string()),
        cell("kind", kind),
        cell("value", number(row.setting.number())),
        cell("k", table.k.to_string()),
        cell("ratings_kept", row.ratings_kept),
        cell("tests", row.tests),
        cell("predicted", row.predicted),
        cell("coverage", number(row.coverage())),
    ];
    record.extend(table.metric.with_secondary().map(|of| cell(of.name, number(row.score(of)))));
    record.extend([
        cell("paired", change.map(|c| c.paired)),
        delta("", row.delta()),
        cell("ci_low", number(test.map(|test| test.ci_low))),
        cell("ci_high", number(test.map(|test| test.ci_high))),
        cell("p", number(test.map(|test| test.p))),
        cell("p_holm", number(test.map(|test| test.p_holm))),
        cell("effect", comparison.map(|c| c.effect.to_string())),
        cell("applicable", comparison.map(|c| c.applicable)),
        cell("scope", scope),
        cell("paired_users", change.map(|c| c.users)),
        missing(Reason::NoHistory),
        missing(Reason::UnseenItem),
        missing(Reason::NoNeighbour),
        cell("cut_paired", on_cut.map(|c| c.paired)),
        delta("cut_", on_cut.and_then(|c| c.delta)),
        cell("cut_ci_low", number(cut_test.map(|test| test.ci_low))),
        cell("cut_ci_high", number(cut_test.map(|test| test.ci_high))),
        cell("control_paired", control.map(|c| c.paired)),
        delta("control_", control.and_then(|c| c.delta)),
        cell("control_ci_low", number(control_test.map(|test| test.ci_low))),
        cell("control_ci_high", number(control_test.map(|test| test.ci_high))),
        cell("control_p", number(control_test.map(|test| test.p))),
        cell("control_p_holm", number(control_test.map(|test| test.p_holm))),
        delta("validation_", row.validation_delta),
        missing(Reason::NoInfluencer),
        window_cell(window),
    ]);
    record
}

/// The dates and sizes of a dataset's windows.
pub fn windows(dataset: &DatasetReport) -> impl Iterator<Item = Value> {
    dataset.windows.iter().zip(1..).map(|(window, number)| {
        let mut entry = window_limits(dataset, window, number);
        entry["users"] = window.census.users.into();
        entry["tests"] = window.census.tests.into();
        entry
    })
}

pub fn verdict(view: View) -> Value {
    let View { dataset, table, .. } = view;
    let (verdict, basis) = (table.verdict(), Basis::of(dataset));
    let label = |row: Option<&Row>| row.map(|row| row.setting.to_string());
    json!({
        "dataset": dataset.name,
        "k": table.k.to_string(),
        "recommended": label(verdict.recommended),
        "harmless": label(verdict.harmless),
        "chosen": label(table.chosen_row()),
        "users_share": nine_digits(basis.users),
        "ratings_share": nine_digits(basis.ratings),
        "within_hour_share": nine_digits(basis.within_hour),
        "text": format!("{} {}", in_words(view), basis.in_words()),
    })
}
