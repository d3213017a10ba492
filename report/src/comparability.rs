//! Which of a report's results may be counted or averaged together.
//!
//! A *run* is one dataset's results from one sweep. Runs are comparable if they have the same
//! [`Method`] and different data. A run's name says nothing about either.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::text::printable;
use crate::{DatasetReport, Report};

/// The options, besides the grids, that may differ between comparable runs. `k` has a table for
/// each value. `scale` belongs to the data, and reductions are shares of a run's own score. The
/// others add rows or judge them, but change no cut's scores.
const FREE_OPTIONS: [&str; 7] =
    ["k", "scale", "controls", "seed", "drift", "validate", "tolerance"];

/// The options that decide what a run's scores measure: the holdout, the least that a cut keeps,
/// and the predictor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Method(BTreeMap<&'static str, String>);

impl Method {
    pub fn of(run: &DatasetReport) -> Self {
        let mut options = BTreeMap::from_iter(run.plan.entries());
        let grids = run.plan.grids();
        options.retain(|key, _| {
            !FREE_OPTIONS.contains(key) && grids.iter().all(|grid| grid.kind.key() != *key)
        });
        let predictor = match (&run.model, &run.social) {
            (Some(model), _) => format!("the model {model}"),
            (_, Some(social)) if social.reach.is_some() => "influencers".into(),
            (_, Some(_)) => "influencers by category".into(),
            (None, None) => "user-kNN".into(),
        };
        options.insert("predictor", predictor);
        Self(options)
    }

    fn value(&self, key: &str) -> &str {
        let unset = if key == "horizon" { "none" } else { "default" };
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

/// How a report's runs relate to each other.
pub struct Comparability<'a> {
    runs: &'a [DatasetReport],
    /// The runs, in groups that [share their data](share_data).
    by_data: Vec<Vec<&'a DatasetReport>>,
    /// The keys of a [`Method`] on which the runs disagree.
    differing: BTreeSet<&'static str>,
    /// Whether some `k` was swept in every run.
    has_common_k: bool,
}

impl<'a> Comparability<'a> {
    pub fn of(report: &'a Report) -> Self {
        let runs = &report.datasets[..];
        let mut by_data: Vec<Vec<_>> = Vec::new();
        for run in runs {
            let is_related =
                |group: &mut Vec<&DatasetReport>| group.iter().any(|other| share_data(run, other));
            let related = by_data.extract_if(.., is_related).flatten();
            let group = Vec::from_iter(related.chain([run]));
            by_data.push(group);
        }
        let methods = Vec::from_iter(runs.iter().map(Method::of));
        let differs = |key: &&str| methods.iter().any(|of| of.value(key) != methods[0].value(key));
        let keys = methods.iter().flat_map(|method| method.0.keys().copied());
        let mut ks = runs.iter().flat_map(|run| &run.plan.ks);
        Self {
            runs,
            by_data,
            differing: keys.filter(differs).collect(),
            has_common_k: ks.any(|k| runs.iter().all(|run| run.plan.ks.contains(k))),
        }
    }

    /// The number of distinct datasets.
    pub fn datasets(&self) -> usize {
        self.by_data.len()
    }

    pub fn has_one_method(&self) -> bool {
        self.differing.is_empty() && self.has_common_k
    }

    /// Whether the runs are one test, repeated on different data.
    pub fn is_comparable(&self) -> bool {
        self.has_one_method() && self.datasets() == self.runs.len()
    }

    /// The parts of a run's method on which the runs disagree, each as `holdout=last:3`.
    pub fn distinctions(&self, run: &DatasetReport) -> Vec<String> {
        let method = Method::of(run);
        let option = |key| printable(&format!("{key}={}", method.value(key)));
        self.differing.iter().copied().map(option).collect()
    }

    /// Why the runs aren't all counted and averaged together, in a paragraph for each reason.
    pub fn caveats(&self) -> Vec<String> {
        let repeats = self.by_data.iter().filter(|group| group.len() > 1).map(|group| {
            let labels = Vec::from_iter(group.iter().map(|run| run.label()));
            format!(
                "These runs appear to share their data, so they don't confirm each other, and no \
                 mean is taken over them: {}.",
                labels.join("; ")
            )
        });
        let methods = (!self.has_one_method()).then(|| {
            let describe = |run: &DatasetReport| {
                let ks = run.plan.entries().into_iter().filter(|(key, _)| *key == "k");
                let ks = ks.filter(|_| !self.has_common_k).map(|(_, ks)| format!("k={ks}"));
                let options = Vec::from_iter(self.distinctions(run).into_iter().chain(ks));
                format!("{} has {}", run.label(), options.join(", "))
            };
            format!(
                "Only runs with the same method are set side by side, and these differ: {}.",
                Vec::from_iter(self.runs.iter().map(describe)).join("; ")
            )
        });
        repeats.chain(methods).collect()
    }

    pub fn to_json(&self) -> Value {
        let names = |group: &Vec<&DatasetReport>| {
            Value::from_iter(group.iter().map(|run| run.name.as_str()))
        };
        let k = (!self.has_common_k).then_some("k");
        json!({
            "comparable": self.is_comparable(),
            "same_data": Value::from_iter(self.by_data.iter().filter(|of| of.len() > 1).map(names)),
            "differing": Value::from_iter(self.differing.iter().copied().chain(k)),
            "caveats": self.caveats(),
        })
    }
}
