//! `report.json`: all that a report is made from. Later releases must go on reading each version.
//!
//! Unknown keys are ignored, so a new field that has a default needs no new version.

use std::slice;

use raisweep_analysis::ResultTable;
use raisweep_common::store::Summary;
use raisweep_common::{Census, Metric, Scale, Treatment};
use serde::{Deserialize, Serialize};

use crate::text::printable;
use crate::{DatasetReport, RankingReport, Report, WindowReport};

const FORMAT: &str = "raisweep-report";
/// Version 2 added the ranking test, so a dataset may lack the rating test, and even a scale.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Stored<D> {
    format: String,
    version: u64,
    datasets: D,
}

impl Report {
    /// How [`Self::to_stored`] starts, in every version.
    pub const STORED_START: &str = r#"{"format":"raisweep-report","#;

    /// The contents of `report.json`.
    pub fn to_stored(&self) -> String {
        let stored = Stored { format: FORMAT.into(), version: VERSION, datasets: &self.datasets };
        serde_json::to_string(&stored).expect("every key is text") + "\n"
    }

    /// Reads a `report.json`, or says what is wrong with it.
    pub fn from_stored(bytes: &[u8]) -> Result<Self, String> {
        let damaged = |why: &dyn ToString| {
            format!(
                "the report is damaged, or needs a later raisweep ({}); upgrade, or run its sweep \
                 again",
                printable(&why.to_string())
            )
        };
        let whole: serde_json::Result<Stored<Vec<_>>> = serde_json::from_slice(bytes);
        // A later version may hold anything, so if it can't be read whole, its head is read alone.
        let head: serde_json::Result<Stored<Option<serde::de::IgnoredAny>>> = match &whole {
            Ok(of) => Ok(Stored { format: of.format.clone(), version: of.version, datasets: None }),
            Err(_) => serde_json::from_slice(bytes),
        };
        match head {
            Ok(head) if head.format == FORMAT && head.version > VERSION => Err(format!(
                "the report has format version {}, newer than this raisweep reads; upgrade \
                 raisweep",
                head.version
            )),
            Ok(head) if head.format == FORMAT => {
                let Stored { datasets, .. } = whole.map_err(|error| damaged(&error))?;
                match !datasets.is_empty() && datasets.iter().all(is_possible) {
                    true => Ok(Self { datasets }),
                    false => Err(damaged(&"no sweep gives such results")),
                }
            }
            Err(error) if bytes.starts_with(Self::STORED_START.as_bytes()) => Err(damaged(&error)),
            _ => Err("it is damaged, or not a report of raisweep's".into()),
        }
    }
}

/// Whether a dataset's results have what a report relies on: a baseline, and counts that can be
/// added and divided by.
fn is_possible(dataset: &DatasetReport) -> bool {
    let DatasetReport { summary, census, tables, windows, ranking, .. } = dataset;
    let is_scale = |Scale { lowest, step, levels }| {
        let highest = || lowest.0.checked_add(step.0.checked_mul(levels as i64 - 1)?);
        (1..=Scale::MOST_LEVELS).contains(&levels) && highest().is_some()
    };
    let is_ranking =
        |RankingReport { plan, census, table, windows, validation, .. }: &RankingReport| {
            let tables = slice::from_ref(table);
            plan.ranker().is_some()
                && is_test(Metric::NDCG, census, tables, windows)
                && validation.iter().all(|of| outline(slice::from_ref(of)).eq(outline(tables)))
        };
    let is_rating = || summary.scale.is_some() && is_test(Metric::MAE, census, tables, windows);
    [summary.users, summary.ratings].iter().all(|count| (1..=Summary::MOST_RATINGS).contains(count))
        && summary.repeats <= Summary::MOST_RATINGS
        && summary.scale.is_none_or(is_scale)
        && ranking.iter().all(is_ranking)
        && match dataset.has_rating_test() {
            true => is_rating(),
            false => dataset.has_ranking_test() && windows.is_empty(),
        }
}

/// Whether these could be the results of a test that `metric` decides.
fn is_test(
    metric: Metric,
    census: &Census,
    tables: &[ResultTable],
    windows: &[WindowReport],
) -> bool {
    let is_window = |window: &WindowReport| {
        are_possible(&window.tables, &window.census, 1)
            && window.end.is_none_or(|end| end >= window.start)
            && outline(&window.tables).eq(outline(tables))
    };
    let tests_in_windows = || windows.iter().map(|window| window.census.tests).sum::<u64>();
    census.tests > 0
        && tables.iter().all(|table| table.metric == metric)
        && are_possible(tables, census, windows.len().max(1) as u64)
        && windows.iter().all(is_window)
        && windows.is_sorted_by(|a, b| a.end.is_some_and(|end| end <= b.start))
        && (windows.is_empty() || tests_in_windows() == census.tests)
}

/// Whether `tables` and `census` could be the results of so many windows together.
fn are_possible(tables: &[ResultTable], census: &Census, windows: u64) -> bool {
    let is_table = |table: &ResultTable| {
        table.rows.first().is_some_and(|row| row.setting == Treatment::BASELINE)
            && table.rows.iter().all(|row| row.tests == census.tests && row.counts_add_up())
    };
    let mut counts = census.pauses.iter().chain(&census.gaps).chain([&census.tests]);
    counts.all(|&count| count <= windows * Summary::MOST_RATINGS)
        && !tables.is_empty()
        && tables.iter().all(is_table)
}

/// What each row of `tables` is about, which is the same in every window.
fn outline(tables: &[ResultTable]) -> impl Iterator<Item = impl PartialEq + use<>> {
    tables.iter().flat_map(|of| of.rows.iter().map(|row| (of.k, of.metric, row.setting)))
}
