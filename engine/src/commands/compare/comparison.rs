//! What the two tests of a caller's model share.

use arrow_array::{ArrayRef, RecordBatch};
use raisweep_common::{AppliesTo, Error, Result, TestKind};
use raisweep_formats::SideFiles;
use raisweep_report::Report;

use crate::Sweep;

/// The results of [`Sweep::compare`] or [`Sweep::compare_ranking`].
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The results.
    pub report: Report,
    /// The rows of a predictions file, in order. Empty after the ranking test.
    pub predictions: Vec<RecordBatch>,
    /// The rows of a file of ranking cases, in order. Empty after the rating test.
    pub ranking_cases: Vec<RecordBatch>,
}

impl Sweep {
    /// Refuses the side files, models, workers and outputs that a caller's model can't use in `test`.
    /// The plan's other options are checked as in any other sweep.
    pub(super) fn check_for_own_model(&self, test: TestKind) -> Result<()> {
        let Self { output, resources, data, plan, .. } = self;
        let is_rating = test == TestKind::Rating;
        let problem = if data.iter().any(|data| data.side != SideFiles::default()) {
            "--social and --categories don't apply"
        } else if plan.models.is_some() {
            "--model doesn't apply"
        } else if resources.listen.is_some() {
            "--listen doesn't apply"
        } else if is_rating && output.ranking_cases.is_some() {
            "--ranking-cases doesn't apply to predicted ratings"
        } else if is_rating && (output.folder.is_some() || output.predictions.is_some()) {
            "--out and --predictions don't apply to predicted ratings; save the result"
        } else if !is_rating && plan.applies_to != AppliesTo::Both {
            "--applies-to doesn't apply: the model gets only the rows that a cut keeps"
        } else {
            return Ok(());
        };
        Err(Error::Request(format!("with a model of your own, {problem}")))
    }
}

/// A table for a caller's model, from columns of one length.
pub(super) fn table(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).expect("every row fills every column")
}
