//! Two ways to find a target's hits with the raters of its hidden item.

use super::pairs;
use super::{AHEAD, Sparse};
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::{prefetch, prefetch_at};

impl Sparse {
    /// Looks for the raters in the column of each item that the target rated.
    pub fn raters_by_columns(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let raters = shard.raters.candidates(shard.raters.column(target.case.item));
        self.by_candidate.resize(shard.users.len());
        raters.iter().for_each(|&rater| *self.by_candidate.of(rater) = 1);
        self.list_columns(shard, target);
        self.find_hits(shard, 1);
        raters.iter().for_each(|&rater| *self.by_candidate.of(rater) = 0);
        pairs::weigh(shard, target, &mut self.hits, Pass::Raters, 0);
    }

    /// Looks for the target's items in the history of each rater.
    pub fn raters_by_histories(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let mut marked = self.mark(shard, target.case);
        let raters = shard.raters.candidates(shard.raters.column(target.case.item));
        let fetch = |&rater: &u32| {
            prefetch(shard.candidates.ratings[rater as usize].items);
            prefetch(shard.candidates.cuts_of(rater));
        };
        for &rater in raters {
            shard.candidates.prefetch_start(rater);
            prefetch_at(&shard.candidates.ratings, rater as usize);
        }
        raters.iter().take(AHEAD).for_each(fetch);
        for (at, &rater) in raters.iter().enumerate() {
            raters.get(at + AHEAD).into_iter().for_each(fetch);
            marked.find_hits(rater);
        }
        drop(marked);
        pairs::weigh(shard, target, &mut self.hits, Pass::Raters, 0);
    }
}
