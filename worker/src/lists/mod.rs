//! Each target's highest predictions, over all items. The histories are already pruned, so there is
//! just one setting.

mod circle;
mod rarity;
mod tallies;
mod together;

use std::cmp::Reverse;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Category, Listing, Monitor, Predictor, Recommendation, Result, Tally, Target,
};

pub use self::circle::{Contribution, NeighbourSet, WeightedNeighbour};
pub use self::rarity::ByRarity;
use self::tallies::Tallies;
use self::together::Together;
use crate::kernels::Kernels;
use crate::shard::Shard;

/// So many targets share the filling of panels. Each holds a list of all its neighbours meanwhile.
const BATCH: usize = 64;

/// An item, with the sums behind its prediction.
type Predicted = (ItemId, Tally);

/// The lists of these targets, by user, category and rank.
pub fn recommend(
    kernels: &mut Kernels,
    shard: &Shard,
    listing: Listing,
    targets: &[Target],
    monitor: &Monitor,
) -> Result<Vec<Recommendation>> {
    let mut tallies = None;
    let mut together =
        Together::new(shard, kernels.dense.backend, listing.min_neighbours.get() as usize);
    let (mut lists, mut spare) = (Vec::new(), Vec::new());
    for targets in targets.chunks(BATCH) {
        let mut circles = NeighbourSet::all(kernels, shard, targets, &mut spare, monitor)?;
        for circles in circles.chunks_mut(together::USERS) {
            monitor.check()?;
            if together.suits(circles) {
                for (circle, predicted) in circles.iter().zip(together.of(circles)?) {
                    add_lists(shard, listing, circle, predicted, &mut lists)?;
                }
                continue;
            }
            let tallies =
                tallies.get_or_insert_with(|| Tallies::new(shard, listing.min_neighbours));
            for circle in circles {
                let predicted = tallies.of(circle)?;
                add_lists(shard, listing, circle, predicted, &mut lists)?;
            }
        }
        spare.extend(circles.into_iter().map(|circle| circle.voices));
    }
    Ok(lists)
}

/// Adds one user's list, or their list for each interest.
fn add_lists(
    shard: &Shard,
    listing: Listing,
    &NeighbourSet { user, ref cut, .. }: &NeighbourSet,
    predicted: Vec<Predicted>,
    lists: &mut Vec<Recommendation>,
) -> Result<()> {
    let training = shard.trial.split(user)?.unwrap_or_default().training;
    let predictor = shard.trial.predictor(user, training, cut);
    let mut add = |category, mut items: Vec<Predicted>| {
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
        by_interest(shard, user, &predicted)?
            .into_iter()
            .for_each(|(one, items)| add(Some(one), items));
    } else {
        add(None, predicted);
    }
    Ok(())
}

fn by_interest(
    shard: &Shard,
    user: UserId,
    predicted: &[Predicted],
) -> Result<Vec<(Category, Vec<Predicted>)>> {
    let mut lists: Vec<_> =
        shard.trial.interests(user)?.into_iter().map(|one| (one, Vec::new())).collect();
    for &(item, tally) in predicted {
        for category in shard.trial.side_data.categories_of(item) {
            if let Ok(at) = lists.binary_search_by_key(category, |list| list.0) {
                lists[at].1.push((item, tally));
            }
        }
    }
    Ok(lists)
}

/// By the prediction before clipping, then by more neighbours, then in id order.
fn keep_best(items: &mut Vec<Predicted>, predictor: &Predictor, top: usize) {
    // Floats first, to spare most items the slow division.
    if items.len() > top {
        let rough = Vec::from_iter(items.iter().map(|(item, tally)| predictor.level(*item, tally)));
        let least = *rough.clone().select_nth_unstable_by(top - 1, |a, b| b.total_cmp(a)).1;
        let mut rough = rough.into_iter();
        items.retain(|_| rough.next() >= Some(least - 1e-6));
    }
    items.sort_by_cached_key(|(item, tally)| {
        (Reverse((predictor.merit(*item, tally), tally.neighbours)), *item)
    });
    items.truncate(top);
}
