//! Each target's highest predictions, over all items. The histories are already pruned, so there is
//! just one setting.

mod by_history;
mod by_item;
pub mod neighbour_set;

use std::cmp::Reverse;

use raisweep_common::{Listing, Monitor, Recommendation, Result, Target};

use self::by_history::TalliesByHistory;
use self::by_item::TalliesByItem;
use self::neighbour_set::ItemTally;
use self::neighbour_set::NeighbourSet;
use crate::kernels::Kernels;
use crate::models::{Model, Predictor, by_interest};
use crate::shard::Shard;

/// The number of targets that share one filling of the panels. All their neighbours are in memory
/// at once.
const BATCH: usize = 64;

/// Returns the targets' recommendations, sorted by user, category and rank.
pub fn recommend(
    model: &dyn Model,
    kernels: &mut Kernels,
    shard: &Shard,
    listing: Listing,
    targets: &[Target],
    monitor: &Monitor,
) -> Result<Vec<Recommendation>> {
    let mut by_history = None;
    let mut by_item =
        TalliesByItem::new(shard, kernels.dense.backend, listing.min_neighbours.get() as usize);
    let (mut lists, mut spare) = (Vec::new(), Vec::new());
    for targets in targets.chunks(BATCH) {
        let cases = Vec::from_iter(targets.iter().map(Target::any_case));
        let mut sets = model.neighbour_sets(kernels, shard, &cases, &mut spare, monitor)?;
        for sets in sets.chunks_mut(by_item::USERS) {
            monitor.check()?;
            if by_item.is_faster_for(sets) {
                for (set, predicted) in sets.iter().zip(by_item.of(sets)?) {
                    add_lists(model, shard, listing, set, predicted, &mut lists)?;
                }
                continue;
            }
            let by_history = by_history
                .get_or_insert_with(|| TalliesByHistory::new(shard, listing.min_neighbours));
            for set in sets {
                let predicted = by_history.of(set)?;
                add_lists(model, shard, listing, set, predicted, &mut lists)?;
            }
        }
        spare.extend(sets.into_iter().map(|set| set.neighbours));
    }
    Ok(lists)
}

/// Adds one user's list, or their list for each interest.
fn add_lists(
    model: &dyn Model,
    shard: &Shard,
    listing: Listing,
    &NeighbourSet { user, ref cut, .. }: &NeighbourSet,
    mut predicted: Vec<ItemTally>,
    lists: &mut Vec<Recommendation>,
) -> Result<()> {
    let training = shard.trial.split(user)?.unwrap_or_default().training;
    let excluded = shard.trial.side_data.excluded_for(user);
    if !excluded.is_empty() {
        predicted.retain(|(item, _)| excluded.binary_search(item).is_err());
    }
    let predictor = model.predictor(user, training, cut);
    let mut add = |category, mut items: Vec<ItemTally>| {
        keep_best(&mut items, &predictor, listing.top.get() as usize);
        lists.extend(items.iter().map(|&(item, tally)| Recommendation {
            user,
            category,
            item,
            value: shard.trial.rating(predictor.level(item, &tally)),
            neighbours: tally.neighbours as u32,
        }));
    };
    if listing.per_category {
        by_interest(shard.trial, user, &predicted, |&(item, _)| item)?
            .into_iter()
            .for_each(|(one, items)| add(Some(one), items));
    } else {
        add(None, predicted);
    }
    Ok(())
}

/// Keeps the best `top` items, sorted by the prediction before clipping, then by more neighbours,
/// then by id.
fn keep_best(items: &mut Vec<ItemTally>, predictor: &Predictor, top: usize) {
    // A first pass in floating point spares most items the slow exact division.
    if items.len() > top {
        let rough = Vec::from_iter(items.iter().map(|(item, tally)| predictor.level(*item, tally)));
        let least = *rough.clone().select_nth_unstable_by(top - 1, |a, b| b.total_cmp(a)).1;
        let mut rough = rough.into_iter();
        items.retain(|_| rough.next() >= Some(least - 1e-6));
    }
    items.sort_by_cached_key(|(item, tally)| {
        (Reverse((predictor.ranking_score(*item, tally), tally.neighbours)), *item)
    });
    items.truncate(top);
}
