//! Two ways to find a target's hits with the raters of its hidden item.

use raisweep_common::store::ItemId;

use super::pairs::{self, Hit};
use super::{Sparse, at_least, select};
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;

impl Sparse {
    /// Looks for the raters in the column of each item that the target rated.
    pub fn raters_by_columns(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let Self { hits, places, by_candidate: is_rater, .. } = self;
        let raters = shard.raters.candidates(shard.raters.column(target.case.item));
        at_least(is_rater, shard.users.len());
        raters.iter().for_each(|&rater| is_rater[rater as usize] = 1);

        for (depth, ratings) in target.ratings().by_depth(&target.case.cuts) {
            for (item, level) in ratings.iter() {
                let column = shard.raters.column(item);
                let candidates = shard.raters.candidates(column.clone());
                for &at in select(places, candidates, |&c| is_rater[c as usize] != 0) {
                    let other = shard.raters.get(column.start + at as usize);
                    hits.push(Hit::new(
                        other.candidate,
                        (level, depth),
                        (other.level, other.depth),
                    ));
                }
            }
        }

        raters.iter().for_each(|&rater| is_rater[rater as usize] = 0);
        pairs::weigh(shard, target, hits, Pass::Raters, 0);
    }

    /// Looks for the target's items in the history of each rater.
    pub fn raters_by_histories(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let Self { hits, places, item_bits, by_item, .. } = self;
        let items = shard.store.summary().items as usize;
        at_least(item_bits, items.div_ceil(64));
        at_least(by_item, items);
        for (depth, ratings) in target.ratings().by_depth(&target.case.cuts) {
            for (item, level) in ratings.iter() {
                item_bits[item.index() / 64] |= 1 << (item.0 % 64);
                by_item[item.index()] = (level, depth);
            }
        }

        for &rater in shard.raters.candidates(shard.raters.column(target.case.item)) {
            for (depth, ratings) in shard.candidates.by_depth(rater) {
                let is_shared =
                    |item: &ItemId| item_bits[item.index() / 64] >> (item.0 % 64) & 1 != 0;
                for &at in select(places, ratings.items, is_shared) {
                    let (item, level) = (ratings.items[at as usize], ratings.levels[at as usize]);
                    hits.push(Hit::new(rater, by_item[item.index()], (level, depth)));
                }
            }
        }

        target.ratings().items.iter().for_each(|item| item_bits[item.index() / 64] = 0);
        pairs::weigh(shard, target, hits, Pass::Raters, 0);
    }
}
