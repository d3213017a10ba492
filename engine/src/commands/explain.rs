//! `raisweep explain`: what pruning does to one user, and how one of their predictions adds up.

use std::num::NonZeroU32;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Grid, Monitor, Plan, Reason, Result, Split, Tally, Trial, Weight};
use raisweep_formats::Labels;
use raisweep_report::{Explanation, Person, Prediction, Timeline, WeightedRating};
use raisweep_worker::{
    Backend, Contribution, Models, NeighbourSet, WeightedNeighbour, influencers_for,
};

use crate::recommender::Recommender;
use crate::{Data, ListOptions, list_options};

/// Explains how `recommend` treats one user. No rating is held out.
#[derive(Debug, Clone)]
pub struct Explain {
    /// The ratings.
    pub data: Data,
    /// How to predict: at most one cut, with one value, and one `k`.
    pub plan: Plan,
    /// The user's id.
    pub user: String,
    /// The id of the item whose prediction is wanted.
    pub item: Option<String>,
    /// The number of threads. `None` uses every core.
    pub threads: Option<NonZeroU32>,
}

impl Explain {
    /// Finds the user's neighbours or influencers, as `recommend` does.
    pub fn run(&self, monitor: &Monitor) -> Result<Explanation> {
        let Self { data, plan, .. } = self;
        let setting = list_options::setting(plan)?;
        let listing = ListOptions::default().check(data, plan)?;
        let recommender = Recommender::load(data, &data.open(false)?, plan, self.threads, monitor)?;
        let user = recommender.user(&self.user)?;
        let item = self.item.as_deref().map(|id| recommender.item(id)).transpose()?;

        let (trial, models) = &recommender.trial(plan, listing)?;
        let Recommender { dataset, pool, .. } = &recommender;
        let mut set = pool.install(|| models.neighbours(trial, user, Backend::from_env()?))?;
        set.neighbours.sort_unstable_by_key(WeightedNeighbour::sort_key);
        let scale = trial.scale();
        let people = set.neighbours.iter().map(|neighbour| person(trial, user, neighbour));
        let prediction =
            |item| pool.install(|| prediction(trial, models, &set, item, &dataset.labels));
        let whole = trial.unpruned(user)?;
        let (history, activity) = (whole.training, whole.activity());
        Ok(Explanation {
            user: self.user.clone(),
            setting,
            is_social: trial.side_data.network.is_some(),
            timeline: Timeline::new(history, activity, set.cut.length as usize, scale),
            people: people.collect::<Result<_>>()?,
            prediction: item.map(prediction).transpose()?,
        })
    }
}

fn person(trial: &Trial, target: UserId, neighbour: &WeightedNeighbour) -> Result<Person> {
    Ok(Person {
        user: String::from_utf8_lossy(trial.store.user_name(neighbour.user)?).into(),
        similarity: f64::from(neighbour.similarity.0) / f64::from(Weight::ONE.0),
        overlap: neighbour.overlap,
        influence: trial.side_data.network.as_ref().map(|of| of.strength(target, neighbour.count)),
    })
}

fn prediction(
    trial: &Trial,
    models: &Models,
    set: &NeighbourSet,
    item: ItemId,
    labels: &Labels,
) -> Result<Prediction> {
    let (store, scale) = (&trial.store, trial.scale());
    let ((predictor, contributions), mut total) =
        (models.explain(trial, set, item)?, Tally::default());
    contributions.iter().for_each(|contribution| total += contribution.tally);
    let share = |contribution: &Contribution| {
        let usual = predictor.usual_level(contribution.neighbour.user, &contribution.cut, item);
        Ok(WeightedRating {
            person: person(trial, set.user, &contribution.neighbour)?,
            rating: scale.rating(contribution.level).value(),
            mean: scale.value(usual),
            weight: contribution.neighbour.weight() as f64 / total.weight as f64
                * predictor.neighbours_share(&total),
        })
    };
    let (unclipped, terms) = if contributions.is_empty() && trial.model.needs_neighbours() {
        (Err(why_none(trial, set, item)?), Vec::new())
    } else {
        (Ok(scale.value(predictor.level(item, &total))), predictor.terms(item, &total, scale))
    };
    let history = trial.unpruned(set.user)?.training;
    let own = history.items.iter().position(|&rated| rated == item);
    Ok(Prediction {
        item: String::from_utf8_lossy(store.item_name(item)?).into(),
        title: labels.title(item).map(|title| String::from_utf8_lossy(title).into()),
        own_rating: own.map(|at| scale.rating(history.levels[at]).value()),
        unclipped,
        terms,
        bounds: trial.bounds(),
        shares: contributions.iter().map(share).collect::<Result<_>>()?,
    })
}

/// The reason why the user has no prediction for `item`.
fn why_none(trial: &Trial, set: &NeighbourSet, item: ItemId) -> Result<Reason> {
    let is_rater =
        |user, split: Split| Ok(user != set.user && split.training.items.contains(&item));
    let has_influencer = trial.side_data.network.is_none()
        || !influencers_for(trial, set.user, item, &Grid::full())?.is_empty();
    Ok(Reason::first(set.cut.length > 0, trial.each(is_rater)?.contains(&true), has_influencer))
}
