//! The part of `run.json` that says which tests on which data a folder belongs to.

use raisweep_common::store::Store;
use raisweep_common::{Plan, Result, TestKind};
use serde_json::{Value, json};

/// The key of the rating test's plan, which is null without that test.
pub(super) const RATING_PLAN: &str = "plan";
/// The key of the ranked models' plans, which is absent without any.
const RANKING_PLANS: &str = "ranking_plans";

/// What a sweep computes, and on what.
pub(crate) struct RunIdentity<'a> {
    /// The contents of `run.json` when the sweep starts.
    pub(super) run: Value,
    stores: Vec<&'a Store>,
}

impl<'a> RunIdentity<'a> {
    /// `plans` has the plan of each model that some dataset allows. `datasets` has each dataset's
    /// entry and store.
    pub fn new(plans: &[&Plan], datasets: Vec<(Value, &'a Store)>) -> Self {
        let (datasets, stores): (Vec<_>, _) = datasets.into_iter().unzip();
        let (rating, ranking): (Vec<&Plan>, Vec<_>) =
            plans.iter().partition(|plan| plan.test() == TestKind::Rating);
        let mut run = json!({ "version": env!("CARGO_PKG_VERSION"), RATING_PLAN: rating.first() });
        if !ranking.is_empty() {
            run[RANKING_PLANS] = json!(ranking);
        }
        run["datasets"] = datasets.into();
        Self { run, stores }
    }

    /// Whether the sweep computes all that the `earlier` one did, on the same data. It may add
    /// models.
    pub(super) fn covers(&self, earlier: &Value) -> Result<bool> {
        let mut datasets = earlier["datasets"].clone();
        // Version 1 of the store's format gave data with repeated pairs another hash.
        for (at, store) in self.stores.iter().enumerate() {
            let ours = &self.run["datasets"][at]["hash"];
            if let Some(hash) = datasets.pointer_mut(&format!("/{at}/hash"))
                && hash != ours
                && *hash == store.version_1_hash()?.to_string()
            {
                *hash = ours.clone();
            }
        }
        Ok(datasets == self.run["datasets"] && has_plans_of(&self.run, earlier))
    }
}

/// Whether two `run.json` name the same models, in any order, and the same data.
pub(super) fn is_same_run(a: &Value, b: &Value) -> bool {
    a["datasets"] == b["datasets"] && has_plans_of(a, b) && has_plans_of(b, a)
}

/// If `other` has all that `run` has and more models, lists the names of those.
pub(super) fn further_models(run: &Value, other: &Value) -> Option<String> {
    let further = plans(other).filter(|plan| plans(run).all(|own| own != *plan));
    let read = |plan: &Value| serde_json::from_value::<Plan>(plan.clone()).ok();
    let names = Vec::from_iter(further.filter_map(read).map(|plan| plan.model_name()));
    let is_part = run["datasets"] == other["datasets"] && has_plans_of(other, run);
    (is_part && !names.is_empty()).then(|| names.join(","))
}

fn has_plans_of(run: &Value, other: &Value) -> bool {
    plans(other).all(|plan| plans(run).any(|own| own == plan))
}

fn plans(run: &Value) -> impl Iterator<Item = &Value> {
    let ranking = run[RANKING_PLANS].as_array().into_iter().flatten();
    ranking.chain([&run[RATING_PLAN]]).filter(|plan| !plan.is_null())
}
