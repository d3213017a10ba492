//! The results for programs: `results.csv`, `ranking.csv`, and the JSON document with their rows.

mod ranking;
mod rating;
mod record;

use serde_json::{Value, json};

use self::record::{to_csv, to_json};
use crate::verdict::{disagreements, headline};
use crate::{DatasetReport, Report, comparability};

impl Report {
    /// The contents of `results.csv`, which is empty without the rating test.
    pub fn to_csv(&self) -> Vec<u8> {
        to_csv(self.datasets.iter().flat_map(rating::records))
    }

    /// The contents of `ranking.csv`, which is empty without the ranking test.
    pub fn to_ranking_csv(&self) -> Vec<u8> {
        to_csv(self.ranking_views().flat_map(ranking::records))
    }

    /// One document, with each test's rows and verdicts, and the advice. The lists of windows and of
    /// remarks are left out where they would be empty, and `overall` where there is one dataset.
    pub fn to_json(&self) -> String {
        let datasets = || self.datasets.iter();
        // Unlike `json!`, this moves the rows, and doesn't copy them.
        let mut document = Value::from_iter([
            ("results", to_json(datasets().flat_map(rating::records))),
            ("verdicts", self.rating_views().map(rating::verdict).collect()),
            ("ranking", to_json(self.ranking_views().flat_map(ranking::records))),
            ("ranking_verdicts", self.ranking_views().map(ranking::verdict).collect()),
            ("advice", datasets().map(|of| of.advice_for_owner().to_json()).collect()),
        ]);
        let remarks = |texts: fn(&DatasetReport) -> Vec<String>| {
            let remark = |of: &DatasetReport, text| json!({ "dataset": of.name, "text": text });
            datasets().flat_map(|of| texts(of).into_iter().map(|text| remark(of, text))).collect()
        };
        let lists: [(_, Vec<_>); _] = [
            ("windows", datasets().flat_map(rating::windows).collect()),
            ("ranking_windows", datasets().flat_map(ranking::windows).collect()),
            ("left_out", remarks(|dataset| dataset.left_out.clone())),
            ("disagreements", remarks(disagreements)),
        ];
        for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            document[key] = list.into();
        }
        if self.datasets.len() > 1 {
            document["overall"] = comparability::to_json(self);
            document["overall"]["text"] = headline(self).join(" ").into();
        }
        format!("{document:#}\n")
    }
}
