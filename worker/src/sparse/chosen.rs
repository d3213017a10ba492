//! Weighs a target against chosen candidates, by looking for its items in their histories.

use bytemuck::cast_slice;
use raisweep_common::store::ItemId;
use raisweep_common::{Case, Cut, Span};

use super::Sparse;
use super::pairs::{self, Hit, Match, Pair};
use crate::shard::Shard;
use crate::simd::{prefetch, prefetch_at};

/// The number of flags for each of the target's items. With this many, few other items collide with
/// a flagged one.
const SPREAD: usize = 2048;
/// Up to so many items, searching the target's history is faster than hashing it.
const SHORT_HISTORY: usize = 64;

/// A guard that keeps a target's items marked in the sparse buffers, and unmarks them when dropped.
pub struct Marked<'s> {
    sparse: &'s mut Sparse,
    pub shard: &'s Shard<'s>,
    case: Case<'s>,
}

impl Sparse {
    /// Marks the target's items, so that they can be found in candidates' histories.
    pub fn mark<'s>(&'s mut self, shard: &'s Shard, case: Case<'s>) -> Marked<'s> {
        let items = case.history.items;
        self.flags.resize((SPREAD * items.len()).min(shard.store.summary().items as usize));
        self.flags.set(cast_slice(items));
        if items.len() > SHORT_HISTORY {
            self.places_of_items.clear();
            self.places_of_items.shrink_to(8 * items.len());
            self.places_of_items.extend(items.iter().map(|item| item.0).zip(0..));
        }
        Marked { sparse: self, shard, case }
    }
}

impl Marked<'_> {
    /// Notes the items that a candidate shares with the target.
    #[inline]
    pub(super) fn search(&mut self, candidate: u32) {
        let Sparse { matches, flags, places_of_items, .. } = self.sparse;
        let (ours, candidates) = (self.case.history.items, &self.shard.candidates);
        let place_of = |item: ItemId| match ours.len() > SHORT_HISTORY {
            true => places_of_items.get(&item.0).copied(),
            false => ours.iter().position(|&own| own == item).map(|at| at as u32),
        };
        let theirs = &candidates.ratings[candidate as usize];
        flags.find(cast_slice(theirs.items), |at| {
            if let Some(ours) = place_of(theirs.items[at]) {
                prefetch_at(theirs.levels, at);
                candidates.prefetch_start(candidate);
                matches.push(Match { candidate, ours, theirs: at as u32 });
            }
        });
    }

    /// Turns the shared items that were noted into hits. It is a step of its own, so that the cache
    /// misses of many candidates overlap.
    pub(super) fn list_hits(&mut self) {
        let Sparse { hits, matches, .. } = self.sparse;
        let (case, candidates) = (self.case, &self.shard.candidates);
        matches.iter().for_each(|found| prefetch(candidates.cuts_of(found.candidate)));
        let depth = |cuts: &[Cut], place: u32| {
            cuts.get(cuts.partition_point(|cut| cut.length <= place)).map(|cut| cut.span.end)
        };
        hits.extend(matches.drain(..).filter_map(|Match { candidate, ours, theirs }| {
            let x = (case.history.levels[ours as usize], depth(case.cuts, ours)?);
            let level = candidates.ratings[candidate as usize].levels[theirs as usize];
            Some(Hit::new(candidate, x, (level, depth(candidates.cuts_of(candidate), theirs)?)))
        }));
    }

    /// Visits each pair of a target's cut and a candidate's cut that share an item and a setting in
    /// `settings`.
    #[inline]
    pub fn compare(&mut self, candidate: u32, settings: Span, visit: impl FnMut(Pair)) {
        self.search(candidate);
        self.list_hits();
        let hits = &mut self.sparse.hits;
        if !hits.is_empty() {
            Hit::sort(hits);
            pairs::each(self.shard, self.case.cuts, hits, settings, visit);
            hits.clear();
        }
    }
}

impl Drop for Marked<'_> {
    fn drop(&mut self) {
        self.sparse.flags.clear(cast_slice(self.case.history.items));
    }
}
