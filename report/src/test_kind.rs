//! Which of the two tests a report holds, and how each is introduced.

use raisweep_common::TestKind;

use crate::{DatasetReport, Report};

/// A test's name, and the question that it answers.
pub fn heading_of(test: TestKind) -> &'static str {
    match test {
        TestKind::Rating => "Rating test: are ratings predicted more accurately?",
        TestKind::Ranking => "Ranking test: do lists hold more of what people chose next?",
    }
}

impl DatasetReport {
    pub(crate) fn has_test(&self, test: TestKind) -> bool {
        match test {
            TestKind::Rating => self.has_rating_test(),
            TestKind::Ranking => self.has_ranking_test(),
        }
    }
}

impl Report {
    /// The tests that were run on any dataset.
    pub fn tests(&self) -> Vec<TestKind> {
        let was_run = |&test: &TestKind| self.datasets.iter().any(|of| of.has_test(test));
        TestKind::BOTH.into_iter().filter(was_run).collect()
    }
}
