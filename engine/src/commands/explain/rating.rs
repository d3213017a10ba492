//! How a predicted rating adds up.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Grid, Reason, Result, Split, Tally, Trial, Weight};
use raisweep_formats::Labels;
use raisweep_report::{Person, Prediction, RatingBasis, WeightedRating};
use raisweep_worker::{
    Backend, Contribution, Models, NeighbourSet, WeightedNeighbour, influencers_for,
};

/// Finds a user's neighbours or influencers, and their parts in the prediction for any `item`.
pub fn basis(
    trial: &Trial,
    models: &Models,
    user: UserId,
    item: Option<ItemId>,
    labels: &Labels,
) -> Result<RatingBasis> {
    let mut set = models.neighbours(trial, user, Backend::from_env()?)?;
    set.neighbours.sort_unstable_by_key(WeightedNeighbour::sort_key);
    let people = set.neighbours.iter().map(|neighbour| person(trial, user, neighbour));
    Ok(RatingBasis {
        is_social: trial.side_data.network.is_some(),
        people: people.collect::<Result<_>>()?,
        prediction: item.map(|item| prediction(trial, models, &set, item, labels)).transpose()?,
    })
}

fn person(trial: &Trial, target: UserId, neighbour: &WeightedNeighbour) -> Result<Person> {
    Ok(Person {
        user: String::from_utf8_lossy(trial.store.user_name(neighbour.user)?).into(),
        similarity: Weight::as_similarity(neighbour.similarity.0.into()),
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
