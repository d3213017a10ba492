//! Which of a report's results may be counted or averaged together.
//!
//! A *run* is one dataset's results from one sweep. Runs are comparable if they have the same
//! [`Method`] and different data. A run's name says nothing about either.

use std::collections::{BTreeMap, BTreeSet};

use raisweep_common::{Declaration, Plan, TestKind};
use serde_json::{Value, json};

use crate::text::printable;
use crate::{DatasetReport, Report};

/// The options, besides the grids, that may differ between comparable runs. `k` and `model` have a
/// table for each value. `scale` belongs to the data, and reductions are shares of a run's own
/// score. The others add rows or judge them, but change no cut's scores.
const FREE_OPTIONS: [&str; 9] =
    ["k", "model", "half-life", "scale", "controls", "seed", "drift", "validate", "tolerance"];

/// The options that decide what a run's scores measure: the holdout, the least that a cut keeps,
/// and the predictor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Method(BTreeMap<&'static str, String>);

impl Method {
    /// The method of a `test` that was run on `run`.
    pub fn of(run: &DatasetReport, test: TestKind) -> Self {
        let plan = if test == TestKind::Rating { &run.plan } else { &run.ranking[0].plan };
        let mut options = BTreeMap::from_iter(plan.entries());
        let grids = plan.grids();
        options.retain(|key, _| {
            !FREE_OPTIONS.contains(key) && grids.iter().all(|grid| grid.kind.key() != *key)
        });
        let predictor = match (&run.model, &run.social) {
            (Some(model), _) => format!("the model {model}"),
            (_, Some(social)) if social.reach.is_some() => "influencers".into(),
            (_, Some(_)) => "influencers by category".into(),
            (None, None) => "user-kNN".into(),
        };
        options.extend((test == TestKind::Rating).then_some(("predictor", predictor)));
        Self(options)
    }

    fn value(&self, key: &str) -> &str {
        let unset = match Plan::declarations().find(|option| option.key == key) {
            Some(Declaration { default: Some(default), .. }) => default,
            Some(Declaration { value_name: None, .. }) => "false",
            _ => "none",
        };
        self.0.get(key).map_or(unset, String::as_str)
    }
}

/// Whether two runs have the same ratings, or must be expected to share many.
pub fn share_data(a: &DatasetReport, b: &DatasetReport) -> bool {
    // The same rows have another hash once their ratings are rescaled, or their ids renamed.
    // The oldest time is left out, since early reports took it without the rows of repeated pairs.
    let outline = |DatasetReport { summary: of, .. }: &DatasetReport| {
        (of.users, of.items, of.ratings, of.newest)
    };
    let filters = |run: &DatasetReport| {
        Vec::from_iter(run.reading.iter().filter(|(key, _)| key == "where").cloned())
    };
    a.hash == b.hash || outline(a) == outline(b) || (a.file == b.file && filters(a) != filters(b))
}

/// The runs, in groups that [share their data](share_data).
fn by_data<'a>(runs: impl IntoIterator<Item = &'a DatasetReport>) -> Vec<Vec<&'a DatasetReport>> {
    let mut groups: Vec<Vec<_>> = Vec::new();
    for run in runs {
        let is_related =
            |group: &mut Vec<&DatasetReport>| group.iter().any(|other| share_data(run, other));
        let related = groups.extract_if(.., is_related).flatten();
        let group = Vec::from_iter(related.chain([run]));
        groups.push(group);
    }
    groups
}

/// The option whose values each get a table in `test`, and a run's values of that option.
fn variants(run: &DatasetReport, test: TestKind) -> (&'static str, Vec<String>) {
    match test {
        TestKind::Rating => ("k", run.plan.ks.iter().map(ToString::to_string).collect()),
        TestKind::Ranking => ("model", run.ranking.iter().map(|of| of.model()).collect()),
    }
}

/// How the runs of one test relate to each other.
pub struct Comparability<'a> {
    test: TestKind,
    runs: Vec<&'a DatasetReport>,
    /// The keys of a [`Method`] on which the runs disagree.
    differing: BTreeSet<&'static str>,
    /// The option of the test's [`variants`], if none of its values was swept in every run.
    unshared: Option<&'static str>,
}

impl<'a> Comparability<'a> {
    pub fn of(report: &'a Report, test: TestKind) -> Self {
        let runs = Vec::from_iter(report.datasets.iter().filter(|run| run.has_test(test)));
        let methods = Vec::from_iter(runs.iter().map(|run| Method::of(run, test)));
        let differs = |key: &&str| methods.iter().any(|of| of.value(key) != methods[0].value(key));
        let keys = methods.iter().flat_map(|method| method.0.keys().copied());
        let variants = Vec::from_iter(runs.iter().map(|run| variants(run, test)));
        let is_shared = |value| variants.iter().all(|(_, values)| values.contains(value));
        let unshared = variants.first().filter(|(_, values)| !values.iter().any(is_shared));
        let (differing, unshared) = (keys.filter(differs).collect(), unshared.map(|of| of.0));
        Self { test, runs, differing, unshared }
    }

    /// The number of runs.
    pub fn count(&self) -> usize {
        self.runs.len()
    }

    /// The number of distinct datasets.
    pub fn datasets(&self) -> usize {
        by_data(self.runs.iter().copied()).len()
    }

    pub fn has_one_method(&self) -> bool {
        self.differing.is_empty() && self.unshared.is_none()
    }

    /// Whether the runs are one test, repeated on different data.
    pub fn is_comparable(&self) -> bool {
        self.has_one_method() && self.datasets() == self.count()
    }

    /// The parts of a run's method on which the runs disagree, each as `holdout=last:3`.
    pub fn distinctions(&self, run: &DatasetReport) -> Vec<String> {
        let method = Method::of(run, self.test);
        let option = |key| printable(&format!("{key}={}", method.value(key)));
        self.differing.iter().copied().map(option).collect()
    }

    /// Says how the runs' methods differ, if they do.
    fn caveat(&self) -> Option<String> {
        let describe = |run: &&DatasetReport| {
            let values = variants(run, self.test).1.join(",");
            let unshared = self.unshared.map(|key| format!("{key}={values}"));
            let options = Vec::from_iter(self.distinctions(run).into_iter().chain(unshared));
            format!("{} has {}", run.label(), options.join(", "))
        };
        let lead = match self.test {
            _ if self.has_one_method() => return None,
            TestKind::Rating => "Only runs with the same method are set side by side, and these",
            TestKind::Ranking => "In the ranking test, the runs' methods",
        };
        Some(format!(
            "{lead} differ: {}.",
            Vec::from_iter(self.runs.iter().map(describe)).join("; ")
        ))
    }
}

fn labels<'a>(runs: impl IntoIterator<Item = &'a DatasetReport>) -> String {
    Vec::from_iter(runs.into_iter().map(DatasetReport::label)).join("; ")
}

/// The groups of two or more runs that share their data.
fn repeated_data(report: &Report) -> impl Iterator<Item = Vec<&DatasetReport>> {
    by_data(&report.datasets).into_iter().filter(|group| group.len() > 1)
}

/// Why a report's runs aren't all counted and averaged together, in a paragraph for each reason.
pub fn caveats(report: &Report) -> Vec<String> {
    let mut caveats = Vec::from_iter(repeated_data(report).map(|group| {
        format!(
            "These runs appear to share their data, so they don't confirm each other, and no mean \
             is taken over them: {}.",
            labels(group)
        )
    }));
    for test in report.tests() {
        let without = labels(report.datasets.iter().filter(|run| !run.has_test(test)));
        caveats.extend((!without.is_empty()).then(|| format!("Not in the {test}: {without}.")));
        caveats.extend(Comparability::of(report, test).caveat());
    }
    caveats
}

/// The JSON document's `overall`, without its text.
pub fn to_json(report: &Report) -> Value {
    let tests = TestKind::BOTH.map(|test| Comparability::of(report, test));
    let options = tests.iter().flat_map(|of| &of.differing).copied();
    let mut differing = Vec::from_iter(BTreeSet::from_iter(options));
    differing.extend(tests.iter().filter_map(|of| of.unshared));
    differing.extend(tests.iter().all(|of| of.count() < report.datasets.len()).then_some("test"));
    let names = |group: Vec<&DatasetReport>| Value::from_iter(group.iter().map(|run| &*run.name));
    let same_data = Vec::from_iter(repeated_data(report).map(names));
    json!({
        "comparable": differing.is_empty() && same_data.is_empty(),
        "same_data": same_data,
        "differing": differing,
        "caveats": caveats(report),
    })
}
