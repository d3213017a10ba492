//! Two ways to find a target's hits with the raters of its hidden item.

use raisweep_common::store::ItemId;

use super::pairs::{self, Hit};
use super::{AHEAD, Sparse, at_least, select};
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::prefetch;

impl Sparse {
    /// Looks for the raters in the column of each item that the target rated.
    pub fn raters_by_columns(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let raters = shard.raters.candidates(shard.raters.column(target.case.item));
        at_least(&mut self.by_candidate, shard.users.len());
        raters.iter().for_each(|&rater| self.by_candidate[rater as usize] = 1);
        self.list_columns(shard, target);
        self.find_hits(shard, 1);
        raters.iter().for_each(|&rater| self.by_candidate[rater as usize] = 0);
        pairs::weigh(shard, target, &mut self.hits, Pass::Raters, 0);
    }

    /// Looks for the target's items in the history of each rater.
    pub fn raters_by_histories(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let Self { hits, item_bits, by_item, .. } = self;
        let items = shard.store.summary().items as usize;
        at_least(item_bits, items.div_ceil(64));
        at_least(by_item, items);
        for (depth, ratings) in target.ratings().by_depth(target.case.cuts) {
            for (item, level) in ratings.iter() {
                item_bits[item.index() / 64] |= 1 << (item.0 % 64);
                by_item[item.index()] = (level, depth);
            }
        }

        let raters = shard.raters.candidates(shard.raters.column(target.case.item));
        let fetch = |&rater: &u32| {
            prefetch(shard.candidates.ratings[rater as usize].items);
            prefetch(shard.candidates.cuts_of(rater));
        };
        raters.iter().take(AHEAD).for_each(fetch);
        for (at, &rater) in raters.iter().enumerate() {
            raters.get(at + AHEAD).into_iter().for_each(fetch);
            for (depth, ratings) in shard.candidates.by_depth(rater) {
                let is_shared =
                    |item: &ItemId| item_bits[item.index() / 64] >> (item.0 % 64) & 1 != 0;
                select(ratings.items, is_shared, |at| {
                    let ours = by_item[ratings.items[at].index()];
                    hits.push(Hit::new(rater, ours, (ratings.levels[at], depth)));
                });
            }
        }

        target.ratings().items.iter().for_each(|item| item_bits[item.index() / 64] = 0);
        pairs::weigh(shard, target, hits, Pass::Raters, 0);
    }
}
