//! The results for programs: `results.csv`, and the JSON document with the same rows.

use raisweep_common::Setting;
use raisweep_coordinator::{Row, Table};
use raisweep_formats::push_text;
use serde_json::{Map, Value, json};

use crate::number::{for_file, nine_digits};
use crate::verdict::{Basis, in_words};
use crate::{DatasetReport, Report};

impl Report {
    /// The contents of `results.csv`.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for record in self.records() {
            if text.is_empty() {
                text.extend(record.each_ref().map(|(column, _)| *column).join(",").bytes());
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

    /// One document, with `results` and `verdicts`.
    pub fn to_json(&self) -> String {
        let object =
            |record: Record| record.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let results: Vec<Map<_, _>> = self.records().map(object).collect();
        let verdicts: Vec<_> =
            self.tables().map(|(dataset, table)| self.verdict(dataset, table)).collect();
        format!("{:#}\n", json!({ "results": results, "verdicts": verdicts }))
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        self.tables().flat_map(move |(dataset, table)| {
            table.rows.iter().map(move |row| self.record(dataset, table, row))
        })
    }

    fn record(&self, dataset: &DatasetReport, table: &Table, row: &Row) -> Record {
        let (kind, value) = match row.setting {
            Setting::Full => ("full", None),
            Setting::Rai(interval) => ("rai", Some(interval.days())),
        };
        let (comparison, test) = (row.comparison, row.comparison.and_then(|c| c.test));
        [
            ("dataset", dataset.name.as_str().into()),
            ("setting", row.setting.to_string().into()),
            ("kind", kind.into()),
            ("value", number(value)),
            ("k", table.k.to_string().into()),
            ("ratings_kept", row.ratings_kept.into()),
            ("tests", row.tests.into()),
            ("predicted", row.predicted.into()),
            ("coverage", number(Some(row.coverage()))),
            ("mae", number(row.mae)),
            ("rmse", number(row.rmse)),
            ("paired", comparison.map(|c| c.paired).into()),
            ("delta_mae", number(comparison.and_then(|c| c.delta_mae))),
            ("ci_low", number(test.map(|test| test.ci_low))),
            ("ci_high", number(test.map(|test| test.ci_high))),
            ("p", number(test.map(|test| test.p))),
            ("p_holm", number(test.map(|test| test.p_holm))),
            ("effect", comparison.map(|c| c.effect.to_string()).into()),
            ("applicable", comparison.map(|c| c.applicable).into()),
            ("scope", self.plan.scope.to_string().into()),
        ]
    }

    fn verdict(&self, dataset: &DatasetReport, table: &Table) -> Value {
        let (verdict, basis) = (table.verdict(), Basis::of(dataset));
        let label = |row: Option<&Row>| row.map(|row| row.setting.to_string());
        json!({
            "dataset": dataset.name,
            "k": table.k.to_string(),
            "recommended": label(verdict.recommended),
            "harmless": label(verdict.harmless),
            "users_share": nine_digits(basis.users),
            "ratings_share": nine_digits(basis.ratings),
            "within_hour_share": nine_digits(basis.within_hour),
            "text": format!("{} {}", in_words(table), basis.in_words(&self.plan)),
        })
    }
}

type Record = [(&'static str, Value); 20];

fn number(value: Option<f64>) -> Value {
    value.map(nine_digits).into()
}
