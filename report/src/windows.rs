//! A test's results in each window of its holdout, and in all windows together.

use raisweep_analysis::ResultTable;
use raisweep_common::{Census, Plan, Scores, Timestamp, Window};
use serde::{Deserialize, Serialize};

/// The results of one dataset in one window of a holdout by time.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WindowReport {
    /// The rows up to and including this instant are the training set.
    pub start: Timestamp,
    /// The later rows up to and including this instant are tested. `None` if all later ones are.
    pub end: Option<Timestamp>,
    /// Who was tested, which may be nobody.
    pub census: Census,
    /// The results at each `k`, or a ranked model's one table.
    pub tables: Vec<ResultTable>,
}

/// The results of a test's trials on one dataset. The default is that of a test that wasn't run.
#[derive(Debug, Clone, Default)]
pub struct PooledResults {
    /// Who was tested. A user counts once for each window in which they are tested.
    pub census: Census,
    /// The results for all windows together.
    pub tables: Vec<ResultTable>,
    /// The results in each window of a holdout by time.
    pub windows: Vec<WindowReport>,
}

impl PooledResults {
    /// Judges the scores of each window of `plan`, and their sum. `validation` holds the scores on
    /// the inner holdout. Without `tests`, the results are empty.
    pub fn new(plan: &Plan, tests: &[(Window, &Scores)], validation: Option<&Scores>) -> Self {
        // What a cut removes in a window without cases was never tested, so it mustn't count.
        let mut tested = tests.iter().filter(|(_, scores)| scores.census.tests > 0);
        let Some(&(_, first)) = tested.next().or(tests.first()) else { return Self::default() };
        let mut all = first.clone();
        tested.for_each(|(_, scores)| all.merge(scores));
        let tables = ResultTable::all(plan, &all, validation);
        let window = |&(window, scores): &(Window, &Scores)| {
            let Window::Between { start, end } = window else { return None };
            let tables = match tests.len() {
                1 => tables.clone(),
                _ => ResultTable::all(plan, scores, validation),
            };
            Some(WindowReport { start, end, census: scores.census, tables })
        };
        let windows = tests.iter().filter_map(window).collect();
        Self { census: all.census, tables, windows }
    }
}

/// The windows that get results of their own. A lone window gets none, since they would repeat the
/// results of all windows together.
pub(crate) fn separate(windows: &[WindowReport]) -> &[WindowReport] {
    if windows.len() > 1 { windows } else { &[] }
}

/// The windows that have cases, which are the ones that the results of all windows pool.
pub(crate) fn tested(windows: &[WindowReport]) -> Vec<&WindowReport> {
    windows.iter().filter(|window| window.census.tests > 0).collect()
}
