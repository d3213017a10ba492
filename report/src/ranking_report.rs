//! The ranking test's results for one model on one dataset.

use raisweep_analysis::ResultTable;
use raisweep_common::{Census, Plan, Scores, Window};
use serde::{Deserialize, Serialize};

use crate::short_lists::ShortLists;
use crate::windows::{PooledResults, WindowReport};

/// The ranking test's results for one model on one dataset.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RankingReport {
    /// What was computed: a plan from [`Plan::for_ranker`].
    pub plan: Plan,
    /// Who was tested. Each user in each window is one case.
    pub census: Census,
    /// The results for all windows together. The verdict rests on this table.
    pub table: ResultTable,
    /// The results in each window of a holdout by time, from the earliest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<WindowReport>,
    /// With validation: the results on the inner holdout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation: Option<ResultTable>,
    /// The length of each of the plan's half-lives in the last window, in milliseconds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub half_life_lengths: Vec<u64>,
    /// Whether the model was tested only because the user named none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_default_model: bool,
    /// How many of a caller's model's lists were too short, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub short_lists: Option<ShortLists>,
}

impl RankingReport {
    /// Judges the scores of each window of `plan`, and their sum. `validation` holds the scores on
    /// the inner holdout.
    ///
    /// # Panics
    ///
    /// If `tests` is empty.
    pub fn new(plan: &Plan, tests: &[(Window, &Scores)], validation: Option<&Scores>) -> Self {
        let PooledResults { census, mut tables, windows } =
            PooledResults::new(plan, tests, validation);
        Self {
            plan: plan.clone(),
            census,
            table: tables.pop().expect("a holdout has a window"),
            windows,
            half_life_lengths: Vec::new(),
            is_default_model: false,
            short_lists: None,
            validation: validation.and_then(|inner| ResultTable::all(plan, inner, None).pop()),
        }
    }

    /// The model's name in full, as `user-knn:200`, or the name that a caller gave their own.
    pub fn model(&self) -> String {
        self.plan.model_name()
    }

    /// Whether `--model` can name the model, which it can't for a caller's own.
    pub fn is_built_in(&self) -> bool {
        self.plan.external_name.is_none()
    }
}
