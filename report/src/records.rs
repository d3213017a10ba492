//! The results for programs: `results.csv`, and the JSON document with the same rows.

use raisweep_analysis::{ResultTable, Row};
use raisweep_formats::push_text;
use serde_json::{Map, Value, json};

use crate::basis::Basis;
use crate::comparability::Comparability;
use crate::content::View;
use crate::number::{for_file, nine_digits};
use crate::verdict::{headline, in_words};
use crate::{DatasetReport, Report};

/// A row's cells, each with its column's name.
type Record = [(&'static str, Value); 36];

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

    /// One document, with `results`, `verdicts`, and for several datasets, `overall`.
    pub fn to_json(&self) -> String {
        let object =
            |record: Record| record.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let results: Vec<Map<_, _>> = self.records().map(object).collect();
        let verdicts: Vec<_> =
            self.views().map(|View { dataset, table }| verdict(dataset, table)).collect();
        let mut document = json!({ "results": results, "verdicts": verdicts });
        if self.datasets.len() > 1 {
            document["overall"] = Comparability::of(self).to_json();
            document["overall"]["text"] = headline(self).into();
        }
        format!("{document:#}\n")
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        self.views().flat_map(|View { dataset, table }| {
            table.rows.iter().map(move |row| record(dataset, table, row))
        })
    }
}

fn record(dataset: &DatasetReport, table: &ResultTable, row: &Row) -> Record {
    let kind = row.setting.kind().map_or("full".into(), |kind| kind.to_string());
    let scope = match (&dataset.model, &dataset.social) {
        (Some(_), _) => "model".into(),
        (_, Some(_)) => "influencers".into(),
        _ => dataset.plan.scope.to_string(),
    };
    let (comparison, control) = (row.comparison, row.against_control);
    let (change, on_cut) = (comparison.map(|c| c.change), comparison.map(|c| c.on_cut_users));
    let [test, cut_test, control_test] = [change, on_cut, control].map(|change| change?.test);
    [
        ("dataset", dataset.name.as_str().into()),
        ("setting", row.setting.to_string().into()),
        ("kind", kind.into()),
        ("value", number(row.setting.number())),
        ("k", table.k.to_string().into()),
        ("ratings_kept", row.ratings_kept.into()),
        ("tests", row.tests.into()),
        ("predicted", row.predicted.into()),
        ("coverage", number(Some(row.coverage()))),
        ("mae", number(row.mae)),
        ("rmse", number(row.rmse)),
        ("paired", change.map(|c| c.paired).into()),
        ("delta_mae", number(row.delta_mae())),
        ("ci_low", number(test.map(|test| test.ci_low))),
        ("ci_high", number(test.map(|test| test.ci_high))),
        ("p", number(test.map(|test| test.p))),
        ("p_holm", number(test.map(|test| test.p_holm))),
        ("effect", comparison.map(|c| c.effect.to_string()).into()),
        ("applicable", comparison.map(|c| c.applicable).into()),
        ("scope", scope.into()),
        ("paired_users", change.map(|c| c.users).into()),
        ("no_history", row.no_history.into()),
        ("unseen_item", row.unseen_item.into()),
        ("no_neighbour", row.no_neighbour().into()),
        ("cut_paired", on_cut.map(|c| c.paired).into()),
        ("cut_delta_mae", number(on_cut.and_then(|c| c.delta_mae))),
        ("cut_ci_low", number(cut_test.map(|test| test.ci_low))),
        ("cut_ci_high", number(cut_test.map(|test| test.ci_high))),
        ("control_paired", control.map(|c| c.paired).into()),
        ("control_delta_mae", number(control.and_then(|c| c.delta_mae))),
        ("control_ci_low", number(control_test.map(|test| test.ci_low))),
        ("control_ci_high", number(control_test.map(|test| test.ci_high))),
        ("control_p", number(control_test.map(|test| test.p))),
        ("control_p_holm", number(control_test.map(|test| test.p_holm))),
        ("validation_delta_mae", number(row.validation_delta_mae)),
        ("no_influencer", row.no_influencer.into()),
    ]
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
