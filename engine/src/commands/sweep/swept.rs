//! One dataset of a sweep: where its trials lie among the sweep's, and what they add up to.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use raisweep_common::store::Store;
use raisweep_common::{Goal, Plan, Result, Scores, Trial, Window};
use raisweep_coordinator::Scheduled;
use raisweep_report::{DatasetReport, NetworkReport, PooledResults, Reach};
use serde_json::{Value, json};

use crate::Data;
use crate::reach::reach;

/// A dataset that a sweep has read, and made trials of.
pub(crate) struct SweptDataset<'a> {
    pub data: &'a Data,
    pub store: Arc<Store>,
    /// The places of the dataset's tests among the sweep's trials, a test for each window. Any
    /// validation comes right after the tests.
    pub tests: Range<usize>,
    windows: Vec<Window>,
    hash: String,
    social: Option<NetworkReport>,
}

impl<'a> SweptDataset<'a> {
    /// The dataset's `trials` start at the place `first` among the sweep's.
    pub fn new(data: &'a Data, first: usize, trials: &[Scheduled]) -> Result<Self> {
        let tests = trials.iter().map(|of| &of.trial).filter(|trial| trial.goal == Goal::Test);
        let tests = Vec::from_iter(tests);
        Ok(Self {
            data,
            store: Arc::clone(&tests[0].store),
            tests: first..first + tests.len(),
            windows: tests.iter().map(|test| test.window).collect(),
            hash: tests[0].store.content_hash()?.to_string(),
            social: social(&tests)?,
        })
    }

    /// The dataset's entry in `run.json`, by which a later run recognises the same data.
    pub fn identity(&self) -> Value {
        let mut identity = json!({ "name": self.data.name, "hash": self.hash });
        if let Some(social) = &self.social {
            identity["social_hash"] = json!(social.hash);
        }
        identity
    }

    /// The results for each window and for all together, from the scores of the sweep's trials.
    pub fn report(&self, plan: &Plan, scores: &[Scores]) -> DatasetReport {
        let (tests, validation) =
            (&scores[self.tests.clone()], plan.validate.then(|| &scores[self.tests.end]));
        let tests = Vec::from_iter(self.windows.iter().copied().zip(tests));
        let PooledResults { census, tables, windows } =
            PooledResults::new(plan, &tests, validation);
        let reading = self.data.entries(file_name).into_iter();
        DatasetReport {
            name: self.data.name.clone(),
            file: file_name(&self.data.path),
            reading: reading.map(|(key, text)| (key.into(), text)).collect(),
            hash: self.hash.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            plan: plan.clone(),
            summary: *self.store.summary(),
            census,
            tables,
            windows,
            social: self.social.clone(),
            model: None,
            clipping: None,
            ranking: Vec::new(),
            left_out: Vec::new(),
        }
    }
}

/// The last part of a path. A report gets shared, so it must not reveal folders.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(".".as_ref()).to_string_lossy().into()
}

/// Describes the tests' social network, if they have one. A user counts toward the network's reach
/// once for each window in which they are tested.
fn social(tests: &[&Trial]) -> Result<Option<NetworkReport>> {
    let Some(hash) = tests[0].side_data.hash() else { return Ok(None) };
    let of_test = |test: &&Trial| {
        let tested = test.each(|user, split| Ok(split.hidden.items.first().map(|_| user)))?;
        reach(test, &Vec::from_iter(tested.into_iter().flatten()))
    };
    let reaches = tests.iter().map(of_test).collect::<Result<Vec<_>>>()?;
    Ok(Some(NetworkReport { hash, reach: reaches.into_iter().flatten().reduce(Reach::plus) }))
}
