//! Weighs a target against chosen candidates, by looking for its items in their histories.

use bytemuck::cast_slice;
use raisweep_common::{Case, Span};

use super::Sparse;
use super::pairs::{self, Hit, Pair};
use crate::shard::{Ratings, Shard};

/// The number of marks for each of the target's items. With this many, few other items collide with
/// a marked one.
const SPREAD: usize = 512;

/// A guard that keeps a target's items marked in the sparse buffers, and unmarks them when dropped.
pub struct Marked<'s> {
    sparse: &'s mut Sparse,
    pub shard: &'s Shard<'s>,
    case: Case<'s>,
}

impl Sparse {
    /// Marks the target's items, so that they can be found in candidates' histories.
    pub fn mark<'s>(&'s mut self, shard: &'s Shard, case: Case<'s>) -> Marked<'s> {
        let count = case.history.items.len();
        self.by_item.resize((SPREAD * count).min(shard.store.summary().items as usize));
        self.ours.clear();
        self.ours.shrink_to(4 * count);
        for (depth, ratings) in Ratings::of(case.history).by_depth(case.cuts) {
            for (item, level) in ratings.iter() {
                *self.by_item.of(item.0) = 1;
                self.ours.insert(item.0, (level, depth));
            }
        }
        Marked { sparse: self, shard, case }
    }
}

impl Marked<'_> {
    /// Adds the items that a candidate shares with the target to the hits, deepest first.
    #[inline]
    pub fn find_hits(&mut self, candidate: u32) {
        let Sparse { hits, by_item, ours, .. } = self.sparse;
        let from = hits.len();
        for (depth, ratings) in self.shard.candidates.by_depth(candidate) {
            by_item.select(cast_slice(ratings.items), 1, |at| {
                let ours = ours.get(&ratings.items[at].0);
                hits.extend(
                    ours.map(|&ours| Hit::new(candidate, ours, (ratings.levels[at], depth))),
                );
            });
        }
        Hit::sort(&mut hits[from..]);
    }

    /// Visits each pair of a target's cut and a candidate's cut that share an item and a setting in
    /// `settings`.
    #[inline]
    pub fn compare(&mut self, candidate: u32, settings: Span, visit: impl FnMut(Pair)) {
        self.find_hits(candidate);
        let hits = &mut self.sparse.hits;
        if !hits.is_empty() {
            pairs::each(self.shard, self.case.cuts, hits, settings, visit);
            hits.clear();
        }
    }
}

impl Drop for Marked<'_> {
    fn drop(&mut self) {
        self.case.history.items.iter().for_each(|item| *self.sparse.by_item.of(item.0) = 0);
    }
}
