//! The results for programs: `results.csv`, and the JSON document with the same rows.

use std::borrow::Cow;

use raisweep_analysis::{ResultTable, Row};
use raisweep_common::Reason;
use raisweep_formats::push_text;
use serde_json::{Value, json};

use crate::basis::Basis;
use crate::comparability::Comparability;
use crate::content::View;
use crate::number::{for_file, nine_digits};
use crate::verdict::{headline, in_words};
use crate::{DatasetReport, Report};

/// A row's cells, each with its column's name.
type Record = Vec<(Cow<'static, str>, Value)>;

impl Report {
    /// The contents of `results.csv`.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for record in self.records() {
            if text.is_empty() {
                text.extend(
                    Vec::from_iter(record.iter().map(|(column, _)| &**column)).join(",").bytes(),
                );
                text.push(b'\n');
            }
            for (_, value) in &record {
                match value {
                    Value::Null => {}
                    Value::String(string) => drop(push_text(&mut text, string.as_bytes())),
                    _ if value.is_f64() => {
                        text.extend(value.as_f64().map(for_file).unwrap_or_default().bytes())
                    }
                    _ => text.extend(value.to_string().bytes()),
                }
                text.push(b',');
            }
            text.pop();
            text.push(b'\n');
        }
        text
    }

    /// The contents of `ranking.csv`.
    pub fn to_ranking_csv(&self) -> Vec<u8> {
        Vec::new()
    }

    /// One document, with `results` and `verdicts`, `windows` for a holdout by time, and `overall`
    /// for several datasets.
    pub fn to_json(&self) -> String {
        let object =
            |record: Record| record.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let results = Value::from_iter(self.records().map(object).map(Value::Object));
        let verdicts: Vec<_> =
            self.views().map(|View { dataset, table }| verdict(dataset, table)).collect();
        // Unlike `json!`, this moves the rows, and doesn't copy them.
        let mut document = Value::from_iter([("results", results), ("verdicts", verdicts.into())]);
        let windows = Vec::from_iter(self.datasets.iter().flat_map(windows));
        if !windows.is_empty() {
            document["windows"] = windows.into();
        }
        if self.datasets.len() > 1 {
            document["overall"] = Comparability::of(self).to_json();
            document["overall"]["text"] = headline(self).into();
        }
        format!("{document:#}\n")
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        self.datasets.iter().flat_map(|dataset| {
            let numbered = dataset.separate_windows().iter().zip(1..);
            let windows = numbered.map(|(window, number)| (Some(number), &window.tables));
            [(None, &dataset.tables)].into_iter().chain(windows).flat_map(
                move |(window, tables)| {
                    tables.iter().flat_map(move |table| {
                        table.rows.iter().map(move |row| record(dataset, window, table, row))
                    })
                },
            )
        })
    }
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
    let cell = |column: &'static str, value: Value| (Cow::from(column), value);
    let delta = |prefix: &str, change| {
        (format!("{prefix}delta_{}", table.metric.name).into(), number(change))
    };
    let missing = |reason: Reason| (reason.column().into(), row.missing(reason).into());
    // Scripts may count columns, so a new column goes at the end.
    let mut record = vec![
        cell("dataset", dataset.name.as_str().into()),
        cell("setting", row.setting.to_string().into()),
        cell("kind", kind.into()),
        cell("value", number(row.setting.number())),
        cell("k", table.k.to_string().into()),
        cell("ratings_kept", row.ratings_kept.into()),
        cell("tests", row.tests.into()),
        cell("predicted", row.predicted.into()),
        cell("coverage", number(row.coverage())),
    ];
    record.extend(table.metric.with_secondary().map(|of| cell(of.name, number(row.score(of)))));
    record.extend([
        cell("paired", change.map(|c| c.paired).into()),
        delta("", row.delta()),
        cell("ci_low", number(test.map(|test| test.ci_low))),
        cell("ci_high", number(test.map(|test| test.ci_high))),
        cell("p", number(test.map(|test| test.p))),
        cell("p_holm", number(test.map(|test| test.p_holm))),
        cell("effect", comparison.map(|c| c.effect.to_string()).into()),
        cell("applicable", comparison.map(|c| c.applicable).into()),
        cell("scope", scope.into()),
        cell("paired_users", change.map(|c| c.users).into()),
        missing(Reason::NoHistory),
        missing(Reason::UnseenItem),
        missing(Reason::NoNeighbour),
        cell("cut_paired", on_cut.map(|c| c.paired).into()),
        delta("cut_", on_cut.and_then(|c| c.delta)),
        cell("cut_ci_low", number(cut_test.map(|test| test.ci_low))),
        cell("cut_ci_high", number(cut_test.map(|test| test.ci_high))),
        cell("control_paired", control.map(|c| c.paired).into()),
        delta("control_", control.and_then(|c| c.delta)),
        cell("control_ci_low", number(control_test.map(|test| test.ci_low))),
        cell("control_ci_high", number(control_test.map(|test| test.ci_high))),
        cell("control_p", number(control_test.map(|test| test.p))),
        cell("control_p_holm", number(control_test.map(|test| test.p_holm))),
        delta("validation_", row.validation_delta),
        missing(Reason::NoInfluencer),
        cell("window", window.map_or("all".into(), |number| number.to_string().into())),
    ]);
    record
}

/// The dates and sizes of a dataset's windows.
fn windows(dataset: &DatasetReport) -> impl Iterator<Item = Value> {
    dataset.windows.iter().zip(1usize..).map(|(window, number)| {
        json!({
            "dataset": dataset.name,
            "window": number.to_string(),
            "start": window.start.to_string(),
            "end": window.end.map(|end| end.to_string()),
            "users": window.census.users,
            "tests": window.census.tests,
        })
    })
}

fn verdict(dataset: &DatasetReport, table: &ResultTable) -> Value {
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
        "text": format!("{} {}", in_words(table), basis.in_words()),
    })
}

fn number(value: Option<f64>) -> Value {
    value.map(nine_digits).into()
}
