//! `raisweep explain`: what pruning does to one user, and how an item's place in their list comes
//! about.

mod rating;
mod votes;

use std::num::NonZeroU32;
use std::slice;

use raisweep_common::{AppliesTo, Monitor, Plan, Result, Timestamp};
use raisweep_report::{Explanation, ListBasis, Timeline};
use raisweep_worker::fitted_models;

use crate::list_options::USUAL_MODEL;
use crate::recommender::{Audience, Recommender};
use crate::{Data, ListOptions, resources};

/// Explains how `recommend` treats one user. No row is held out.
#[derive(Debug, Clone)]
pub struct Explain {
    /// The ratings or the log.
    pub data: Data,
    /// How to rank: one model, and at most one cut and one half-life, each with one value.
    pub plan: Plan,
    /// The user's id.
    pub user: String,
    /// The id of the item whose score or prediction is wanted.
    pub item: Option<String>,
    /// With `--max-age`, the time from which ages count, in place of the newest row's.
    pub as_of: Option<Timestamp>,
    /// The number of threads. `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Explain {
    /// Finds the user's neighbours, influencers or own items, as `recommend` does.
    pub fn run(&self, monitor: &Monitor) -> Result<Explanation> {
        let data = &self.data;
        let (plan, listing) = ListOptions { as_of: self.as_of, ..Default::default() }.settle(
            data,
            &self.plan,
            USUAL_MODEL,
        )?;
        let (recipe, input) = (plan.list_recipe()?, data.open(false)?);
        let audience = Audience { ids: Some(slice::from_ref(&self.user)), serves_unknown: false };
        let recommender = Recommender::load(data, &input, &plan, audience, self.threads, monitor)?;
        let (user, labels) = (recommender.users[0], &recommender.dataset.labels);
        let item = self.item.as_deref().map(|id| recommender.item(id)).transpose()?;
        let trial = &recommender.trial(&plan, listing)?;
        let models = &fitted_models(
            trial,
            resources::worker_resources(&recommender.pool, self.threads)?,
            monitor,
        )?;

        let basis = recommender.pool.install(|| match plan.ranker() {
            Some(ranker) => votes::basis(trial, ranker, user, item, labels).map(ListBasis::Votes),
            None => rating::basis(trial, models, user, item, labels).map(ListBasis::Ratings),
        })?;
        let whole = trial.unpruned(user)?;
        let kept = trial.for_lists(user, AppliesTo::Query)?.training.items.len();
        let scale = plan.ranker().is_none().then(|| trial.scale());
        let timeline = Timeline::new(whole.training, whole.activity(), kept, scale);
        Ok(Explanation { user: self.user.clone(), recipe, timeline, basis })
    }
}
