//! The two tests whose results a report can hold.

use std::fmt;

use crate::{DatasetReport, Report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestKind {
    Rating,
    Ranking,
}

impl TestKind {
    pub const BOTH: [Self; 2] = [Self::Rating, Self::Ranking];

    pub fn was_run_on(self, dataset: &DatasetReport) -> bool {
        match self {
            Self::Rating => dataset.has_rating_test(),
            Self::Ranking => dataset.has_ranking_test(),
        }
    }

    /// The test's name, and the question that it answers.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Rating => "Rating test: are ratings predicted more accurately?",
            Self::Ranking => "Ranking test: do lists hold more of what people chose next?",
        }
    }

    /// The file that has all of the test's results.
    pub fn csv_name(self) -> &'static str {
        match self {
            Self::Rating => "results.csv",
            Self::Ranking => "ranking.csv",
        }
    }
}

impl Report {
    /// The tests that were run on any dataset.
    pub(crate) fn tests(&self) -> Vec<TestKind> {
        let was_run = |test: &TestKind| self.datasets.iter().any(|of| test.was_run_on(of));
        TestKind::BOTH.into_iter().filter(was_run).collect()
    }
}

impl fmt::Display for TestKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rating => "rating test",
            Self::Ranking => "ranking test",
        })
    }
}
