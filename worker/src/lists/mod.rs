//! Each target's highest predictions, over all items. The histories are already pruned, so there is
//! just one setting.

mod circle;
mod rarity;
mod tallies;

use std::cmp::Reverse;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{
    Category, Listing, Monitor, Predictor, Recommendation, Result, Tally, Target,
};

pub use self::circle::{Circle, Voice, Vote};
pub use self::rarity::ByRarity;
use self::tallies::Tallies;
use crate::dense::Dense;
use crate::shard::Shard;
use crate::sparse::Sparse;

/// So many targets share the filling of panels. Each holds a list of all its neighbours meanwhile.
const BATCH: usize = 64;

/// An item, with the sums behind its prediction.
type Predicted = (ItemId, Tally);

/// The lists of these targets, by user, category and rank.
pub fn recommend(
    (dense, sparse): (&mut Dense, &mut Sparse),
    shard: &Shard,
    listing: Listing,
    targets: &[Target],
    monitor: &Monitor,
) -> Result<Vec<Recommendation>> {
    let (mut tallies, mut lists) = (Tallies::new(shard, listing.min_neighbours), Vec::new());
    let mut spare = Vec::new();
    for targets in targets.chunks(BATCH) {
        for mut circle in Circle::all((dense, sparse), shard, targets, &mut spare, monitor)? {
            monitor.check()?;
            let mut predicted = tallies.of(&mut circle)?;
            spare.push(std::mem::take(&mut circle.voices));
            let training = shard.trial.split(circle.user)?.unwrap_or_default().training;
            let predictor = shard.trial.predictor(circle.user, training, &circle.cut);
            let mut list = |category, items: &mut Vec<Predicted>| {
                keep_best(items, &predictor, listing.top.get() as usize);
                lists.extend(items.iter().map(|&(item, tally)| Recommendation {
                    user: circle.user,
                    category,
                    item,
                    value: shard.trial.rating(predictor.level(item, &tally)),
                    neighbours: tally.neighbours as u32,
                }));
            };
            if !listing.per_category {
                list(None, &mut predicted);
                continue;
            }
            for (category, mut items) in by_interest(shard, circle.user, &predicted)? {
                list(Some(category), &mut items);
            }
        }
    }
    Ok(lists)
}

fn by_interest(
    shard: &Shard,
    user: UserId,
    predicted: &[Predicted],
) -> Result<Vec<(Category, Vec<Predicted>)>> {
    let mut lists: Vec<_> =
        shard.trial.interests(user)?.into_iter().map(|one| (one, Vec::new())).collect();
    for &(item, tally) in predicted {
        for category in shard.trial.background.categories_of(item) {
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
