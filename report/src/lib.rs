//! Results for people and for programs: terminal text, a page with its figures and tables, CSV and
//! JSON.
//!
//! `content` decides what each table and figure holds. `table` and `chart` write tables and figures
//! in each format, and `terminal` and `page` put them in order. `verdict` says what the results
//! show, and `advice` what to do about them.

mod advice;
mod basis;
mod change_format;
mod chart;
mod clipping;
mod combine;
mod comparability;
mod content;
mod explanation;
mod forecast;
mod inspection;
mod lists;
mod number;
mod page;
mod predictions;
mod pruning;
mod ranked_cases;
mod ranking_report;
mod reach;
mod reading;
mod records;
mod sample;
mod shell;
mod short_lists;
mod stored;
pub mod survey;
mod table;
mod terminal;
mod test_kind;
mod text;
mod tour;
mod verdict;
mod windows;

use raisweep_analysis::ResultTable;
use raisweep_common::store::Summary;
use raisweep_common::{Census, Plan};
use serde::{Deserialize, Serialize};

pub use advice::{Advice, AdvisedCommand, Location, PruneRule, Saving, Source, SourceKind};
pub use clipping::Clipping;
pub use explanation::{
    Barred, Explanation, ListBasis, NamedVote, Person, Prediction, RatingBasis, ScoredItem,
    Timeline, VoteBasis, WeightedRating,
};
pub use forecast::{Forecast, TrialForecast};
pub use inspection::{Counts, Inspection, Removal};
pub use lists::{ListFormat, ListRows, ListText, Recommendations, Rows};
pub use number::size;
pub use page::ReportFile;
pub use predictions::PredictionRows;
pub use pruning::{Pruning, UserCuts};
pub use ranked_cases::RankedCaseRows;
pub use ranking_report::RankingReport;
pub use reach::Reach;
pub use reading::describe;
pub use short_lists::ShortLists;
pub use tour::Tour;
pub use windows::{PooledResults, WindowReport};

/// The results of one or more sweeps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    /// The results of each dataset.
    pub datasets: Vec<DatasetReport>,
}

impl Report {
    /// Whether any dataset has results of the rating test.
    pub fn has_rating_test(&self) -> bool {
        self.datasets.iter().any(DatasetReport::has_rating_test)
    }

    /// Whether any dataset has results of the ranking test.
    pub fn has_ranking_test(&self) -> bool {
        self.datasets.iter().any(DatasetReport::has_ranking_test)
    }
}

/// The results of one dataset. `plan`, `census`, `tables` and `windows` are the rating test's.
/// Without that test, `tables` and `windows` are empty, and the other two mean nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DatasetReport {
    /// The dataset's name.
    pub name: String,
    /// The name of the dataset's file. A report gets shared, so the folder is left out.
    pub file: String,
    /// The options that the file was read with, by flag.
    pub reading: Vec<(String, String)>,
    /// The content hash of the dataset's ratings.
    pub hash: String,
    /// The release of raisweep that ran the sweep.
    pub version: String,
    /// What the rating test computed: a plan from [`Plan::for_rating_test`].
    pub plan: Plan,
    /// The dataset's sizes, scale and span of time.
    pub summary: Summary,
    /// Who was tested. A user counts once for each window in which they are tested.
    pub census: Census,
    /// The results at each `k`, for all windows together. The verdicts rest on these tables.
    pub tables: Vec<ResultTable>,
    /// The results in each window of a holdout by time, from the earliest. Empty for any other
    /// holdout, and in older reports, whose only date is in the plan.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<WindowReport>,
    /// The network, if the sweep was in a social network.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub social: Option<NetworkReport>,
    /// The name of the caller's own model, if that made the predictions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How many of the caller's model's scores lay outside the scale, if any did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clipping: Option<Clipping>,
    /// The ranking test's results for each ranked model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranking: Vec<RankingReport>,
    /// A sentence for each test that the data didn't allow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// The form of the input. Older reports lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// What each [advised rule](Self::advised_rules) would remove. Older reports lack these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub savings: Vec<Saving>,
    /// Where the user has the dataset, for the advice in the terminal and the JSON. Never stored.
    #[serde(skip)]
    pub location: Option<Location>,
}

impl DatasetReport {
    /// Whether the dataset has results of the rating test.
    pub fn has_rating_test(&self) -> bool {
        !self.tables.is_empty()
    }

    /// Whether the dataset has results of the ranking test.
    pub fn has_ranking_test(&self) -> bool {
        !self.ranking.is_empty()
    }
}

/// The network of a sweep in which influencers take the place of neighbours.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NetworkReport {
    /// The hash of the network's ties, categories and interests.
    pub hash: String,
    /// The tested users who have no influencer. `None` with categories.
    pub reach: Option<Reach>,
}
