//! Results for people and for programs: terminal text, CSV and JSON.

mod forecast;
mod inspection;
mod number;
mod predictions;
mod pruning;
mod reading;
mod records;
mod terminal;
mod verdict;

use raisweep_common::store::Summary;
use raisweep_common::{Census, Plan};
use raisweep_coordinator::Table;
use serde::{Deserialize, Serialize};

pub use forecast::{Forecast, TrialForecast};
pub use inspection::{Counts, Inspection, Removal};
pub use predictions::{PREDICTIONS_HEADER, PredictionRows};
pub use pruning::Pruning;
pub use reading::describe;

/// The results of one or more sweeps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    /// The results of each dataset.
    pub datasets: Vec<DatasetReport>,
}

/// The results of one dataset.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DatasetReport {
    /// The dataset's name.
    pub name: String,
    /// Its path, as it was given.
    pub file: String,
    /// The options that it was read with, by flag.
    pub reading: Vec<(String, String)>,
    /// The hash of its ratings.
    pub hash: String,
    /// The release of raisweep that swept it.
    pub version: String,
    /// What was computed.
    pub plan: Plan,
    /// What it holds.
    pub summary: Summary,
    /// Who was tested.
    pub census: Census,
    /// The results at each `k`.
    pub tables: Vec<Table>,
}

impl Report {
    fn tables(&self) -> impl Iterator<Item = (&DatasetReport, &Table)> {
        self.datasets
            .iter()
            .flat_map(|dataset| dataset.tables.iter().map(move |table| (dataset, table)))
    }
}
