//! Results for people and for programs: terminal text, CSV and JSON.

mod inspection;
mod number;
mod predictions;
mod pruning;
mod reading;
mod records;
mod terminal;
mod verdict;

use raisweep_common::Plan;
use raisweep_common::store::Summary;
use raisweep_coordinator::Table;

pub use inspection::{Counts, GAP_BINS, Inspection, Removal};
pub use predictions::{PREDICTIONS_HEADER, PredictionRows};
pub use pruning::Pruning;
pub use reading::describe;

/// The results of a sweep.
#[derive(Debug, Clone)]
pub struct Report {
    /// What was computed.
    pub plan: Plan,
    /// The results of each dataset.
    pub datasets: Vec<DatasetReport>,
}

/// The results of one dataset.
#[derive(Debug, Clone)]
pub struct DatasetReport {
    /// The dataset's name.
    pub name: String,
    /// What it holds.
    pub summary: Summary,
    /// The test cases that came within an hour of their user's previous rating.
    pub within_hour: u64,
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
