//! One dataset of a sweep: where its trials lie among the sweep's, and what they add up to.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use raisweep_common::store::Store;
use raisweep_common::{Goal, Plan, Result, Scores, TestKind, Trial, Window};
use raisweep_report::{
    DatasetReport, Location, NetworkReport, PooledResults, RankingReport, Reach, Saving, Source,
};
use serde_json::{Value, json};

use crate::Data;
use crate::commands::prune::saving;
use crate::reach::reach;
use crate::trials::ModelTrials;

/// A dataset that a sweep has read, and made trials of.
pub(crate) struct SweptDataset<'a> {
    pub data: &'a Data,
    pub store: Arc<Store>,
    /// The models that are tested on the dataset, of which there is at least one.
    pub models: Vec<SweptModel>,
    /// A sentence for each test that the data doesn't allow.
    pub left_out: Vec<String>,
    /// Whether the user named no model, and brought none.
    has_default_models: bool,
    origin: Origin,
    hash: String,
    social: Option<NetworkReport>,
}

/// What a dataset's store doesn't say of its input.
pub(crate) struct Origin {
    pub source: Source,
    /// The bad rows, and those that `--where` left out.
    pub unread_rows: u64,
}

/// The trials of one model on one dataset.
pub(crate) struct SweptModel {
    plan: Plan,
    /// The place of the first trial among the sweep's.
    first: usize,
    windows: Vec<Window>,
    /// The length of each of the plan's half-lives in the last window, in milliseconds.
    half_life_lengths: Vec<u64>,
}

impl SweptModel {
    /// The places of the model's tests among the sweep's trials, a test for each window.
    pub fn tests(&self) -> Range<usize> {
        self.first..self.first + self.windows.len()
    }

    /// The places of the [tests](Self::tests), and then of any validation.
    pub fn trials(&self) -> Range<usize> {
        self.first..self.tests().end + usize::from(self.plan.validate)
    }

    /// Calls `judge` with the model's plan, and with the `scores` of its tests and validation.
    fn judged<T>(
        &self,
        scores: &[Scores],
        judge: impl Fn(&Plan, &[(Window, &Scores)], Option<&Scores>) -> T,
    ) -> T {
        let (tests, validation) = scores[self.trials()].split_at(self.windows.len());
        let tests = Vec::from_iter(self.windows.iter().copied().zip(tests));
        judge(&self.plan, &tests, validation.first())
    }
}

impl<'a> SweptDataset<'a> {
    /// The dataset's trials, which are `by_model`, start at the place `first` among the sweep's.
    pub fn new(
        data: &'a Data,
        mut first: usize,
        by_model: &[ModelTrials],
        left_out: Vec<String>,
        has_default_models: bool,
        origin: Origin,
    ) -> Result<Self> {
        let mut models = Vec::new();
        for trials in by_model {
            let windows = tests(trials).map(|test| test.window).collect();
            let lengths = tests(trials).last().map(Trial::half_lives).transpose()?.flatten();
            let half_life_lengths =
                lengths.iter().flat_map(|of| &of.1).map(|length| length.0).collect();
            models.push(SweptModel {
                plan: trials[0].0.plan.clone(),
                first,
                windows,
                half_life_lengths,
            });
            first += trials.len();
        }
        // A sweep with a network has the rating test, which comes first.
        let first_tests = Vec::from_iter(tests(&by_model[0]));
        let store = Arc::clone(&first_tests[0].store);
        let (hash, social) = (store.content_hash()?.to_string(), social(&first_tests)?);
        Ok(Self { data, store, models, left_out, has_default_models, origin, hash, social })
    }

    /// The dataset's models in one test.
    pub fn models_in(&self, test: TestKind) -> impl Iterator<Item = &SweptModel> {
        self.models.iter().filter(move |model| model.plan.test() == test)
    }

    /// The dataset's entry in `run.json`, by which a later run recognises the same data.
    pub fn identity(&self) -> Value {
        let mut identity = json!({ "name": self.data.name, "hash": self.hash });
        if let Some(social) = &self.social {
            identity["social_hash"] = json!(social.hash);
        }
        identity
    }

    /// The results of both tests, from the scores of the sweep's trials.
    pub fn report(&self, scores: &[Scores]) -> DatasetReport {
        let rating = self.models_in(TestKind::Rating).next();
        let PooledResults { census, tables, windows } =
            rating.map(|model| model.judged(scores, PooledResults::new)).unwrap_or_default();
        let ranking = self.models_in(TestKind::Ranking).map(|model| RankingReport {
            half_life_lengths: model.half_life_lengths.clone(),
            is_default_model: self.has_default_models,
            ..model.judged(scores, RankingReport::new)
        });
        let reading = self.data.entries(file_name).into_iter();
        DatasetReport {
            name: self.data.name.clone(),
            file: file_name(&self.data.path),
            reading: reading.map(|(key, text)| (key.into(), text)).collect(),
            hash: self.hash.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            plan: rating.map(|model| model.plan.clone()).unwrap_or_default(),
            summary: *self.store.summary(),
            census,
            tables,
            windows,
            social: self.social.clone(),
            model: None,
            clipping: None,
            ranking: ranking.collect(),
            left_out: self.left_out.clone(),
            source: Some(self.origin.source.clone()),
            savings: Vec::new(),
            location: Some(Location::of(&self.data.path)),
        }
    }

    /// What each cut that the dataset's `report` advises would remove from the whole input.
    pub fn savings(&self, report: &DatasetReport) -> Result<Vec<Saving>> {
        let of_rule = |rule| saving(&self.store, self.origin.unread_rows, rule);
        report.advised_rules().into_iter().map(of_rule).collect()
    }
}

/// The plan of each model that is tested on any of `datasets`. The rating test's comes first.
pub(super) fn distinct_plans<'a>(datasets: &'a [SweptDataset]) -> Vec<&'a Plan> {
    let mut plans = Vec::new();
    for test in TestKind::BOTH {
        for model in datasets.iter().flat_map(|dataset| dataset.models_in(test)) {
            if !plans.contains(&&model.plan) {
                plans.push(&model.plan);
            }
        }
    }
    plans
}

/// A model's trials, without any validation.
fn tests(trials: &ModelTrials) -> impl Iterator<Item = &Trial> {
    trials.iter().map(|(trial, _)| trial).filter(|trial| trial.goal == Goal::Test)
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
