//! `report.json`: all that a report is made from. Later releases must go on reading each version.
//!
//! Unknown keys are ignored, so a new field that has a default needs no new version.

use raisweep_analysis::ResultTable;
use raisweep_common::store::Summary;
use raisweep_common::{Scale, Setting};
use serde::{Deserialize, Serialize};

use crate::text::printable;
use crate::{DatasetReport, Report};

const FORMAT: &str = "raisweep-report";
const VERSION: u64 = 1;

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
        let head: serde_json::Result<Stored<Option<serde::de::IgnoredAny>>> =
            serde_json::from_slice(bytes);
        match head {
            Ok(head) if head.format == FORMAT && head.version > VERSION => Err(format!(
                "the report has format version {}, newer than this raisweep reads; upgrade \
                 raisweep",
                head.version
            )),
            Ok(head) if head.format == FORMAT => {
                let Stored::<Vec<_>> { datasets, .. } =
                    serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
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

/// Whether it has what a report relies on: a baseline, and counts that can be added and divided by.
fn is_possible(dataset: &DatasetReport) -> bool {
    let DatasetReport { summary, census, tables, .. } = dataset;
    let is_count = |count: &u64| *count <= Summary::MOST_RATINGS;
    let is_table = |table: &ResultTable| {
        table.rows.first().is_some_and(|row| row.setting == Setting::Full)
            && table.rows.iter().all(|row| {
                let parts = [row.predicted, row.no_history, row.unseen_item, row.no_influencer];
                row.tests == census.tests && parts.iter().all(|&part| part <= row.tests)
            })
    };
    let Some(Scale { lowest, step, levels }) = summary.scale else { return false };
    let highest = || lowest.0.checked_add(step.0.checked_mul(levels as i64 - 1)?);
    [summary.users, summary.ratings, census.tests].iter().all(|n| *n > 0 && is_count(n))
        && census.pauses.iter().chain(&census.gaps).all(is_count)
        && (1..=Scale::MOST_LEVELS).contains(&levels)
        && highest().is_some()
        && !tables.is_empty()
        && tables.iter().all(is_table)
}
