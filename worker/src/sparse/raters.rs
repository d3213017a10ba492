//! Two ways to find a target's hits with the raters of its hidden item.

use raisweep_common::{Monitor, Result};

use super::{AHEAD, Sparse, Wanted, pairs};
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::{loading_ahead, prefetch, prefetch_at};

impl Sparse {
    /// Looks for the raters in the column of each item that a target rated. All `targets` must hide
    /// the same item.
    pub fn raters_by_columns(
        &mut self,
        shard: &Shard,
        targets: &mut [&mut Neighbourhood],
        monitor: &Monitor,
    ) -> Result<()> {
        let Some(first) = targets.first() else { return Ok(()) };
        let raters = shard.raters.candidates(shard.raters.column(first.case.item));
        self.flags.resize(shard.users.len());
        self.flags.set(raters);
        let weighed = targets.iter_mut().try_for_each(|target| {
            self.list_columns(shard, target);
            self.find_hits(shard, Wanted::Flagged);
            pairs::weigh(shard, target, &mut self.hits, Pass::Raters, 0);
            // Freeing the totals now lets the next target reuse their memory.
            target.shrink_totals();
            monitor.check()
        });
        self.flags.clear(raters);
        weighed
    }

    /// Looks for the target's items in the history of each rater.
    pub fn raters_by_histories(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let raters = shard.raters.candidates(shard.raters.column(target.case.item));
        self.by_histories(shard, target, raters, Pass::Raters);
        target.shrink_totals();
    }

    /// Weighs a target against those of `candidates` whom `pass` covers.
    pub(super) fn by_histories(
        &mut self,
        shard: &Shard,
        target: &mut Neighbourhood,
        candidates: &[u32],
        pass: Pass,
    ) {
        let ratings = &shard.candidates.ratings;
        candidates.iter().for_each(|&candidate| prefetch_at(ratings, candidate as usize));
        let mut marked = self.mark(shard, target.case);
        let load = |&candidate: &u32| prefetch(ratings[candidate as usize].items);
        candidates.iter().take(AHEAD).for_each(load);
        loading_ahead(candidates, AHEAD, load).for_each(|&candidate| marked.search(candidate));
        marked.list_hits();
        drop(marked);
        pairs::weigh(shard, target, &mut self.hits, pass, 0);
    }
}
