//! Counts the users that one item shares with each other item, from a band's harshest stage to its
//! mildest. Each stage only adds to the counts.

use std::ops::Range;

use raisweep_common::Band;
use raisweep_common::store::UserId;

use super::giants::Giant;
use super::sets::ItemSets;
use crate::ranking::bit_set::BitSet;
use crate::ranking::training::{Label, TrainingSet};
use crate::simd::{loading_ahead, prefetch};

/// A search passes over about so many labels in the time that it takes to look at one pair.
const DENSE_SPEEDUP: usize = 6;

/// One thread's counts. Between two items, all are 0.
#[derive(Default)]
pub struct Overlaps {
    /// Whether the item has so many pairs that a search goes through all of `counts`.
    pub is_dense: bool,
    /// For each label, the number of shared users, less 1 if the label is in `met`.
    pub counts: Vec<u32>,
    /// Unless the item is dense, the labels with a shared user.
    met: BitSet,
    /// Unless the item is dense, the items of all users so far, end to end.
    pub pairs: Vec<Label>,
    /// Unless the item is dense, the labels with several shared users.
    pub several: Vec<Label>,
    /// For each stage, the parts of histories that it has and the next harsher stage lacks.
    additions: [Vec<(UserId, Range<u32>)>; Band::WIDEST as usize],
    met_again: Vec<Label>,
}

impl Overlaps {
    /// Prepares to count an item's overlaps in `stages`. A giant whose history would be most of the
    /// work is left out of the counts, and returned.
    pub fn start<'a>(
        &mut self,
        (set, sets): (&TrainingSet, &'a ItemSets),
        item: Label,
        stages: &Range<usize>,
    ) -> Option<&'a Giant> {
        let (histories, grid) = (&set.histories, &set.grids[sets.band.series]);
        if self.counts.len() != histories.items() {
            (self.counts, self.met) = (vec![0; histories.items()], BitSet::new(histories.items()));
        }
        let span = sets.stages[stages.start].span.hull(sets.stages[stages.end - 1].span);
        let (users, depths) = grid.holders.of(item, span.start);
        let is_most_work = |giant: &&Giant| {
            let all: usize = users.iter().map(|&user| histories.of(user).len()).sum();
            let own = histories.of(giant.user).len();
            own > (all - own) * stages.len().min(4) + sets.k
        };
        let giant =
            sets.giants.iter().find(|giant| giant.has(item, span.start)).filter(is_most_work);
        // The pairs that a search of each stage in turn would go through.
        let mut pairs = 0;
        let users = loading_ahead(users, 8, |&user| prefetch(grid.cuts.of(user)));
        for (&user, &depth) in users.zip(depths) {
            if giant.is_some_and(|giant| giant.user == user) {
                continue;
            }
            let (end, mut added) = (span.end.min(depth), 0);
            for cut in grid.cuts.of(user) {
                if cut.span.start < end && span.start < cut.span.end {
                    let more = std::mem::replace(&mut added, cut.length)..cut.length;
                    let stage = sets.stage_of(cut.span.end.min(end) - 1);
                    pairs += more.len() * (stage + 1 - stages.start);
                    self.additions[stage].push((user, more));
                }
            }
        }
        self.is_dense = DENSE_SPEEDUP * pairs > stages.len() * histories.items() && giant.is_none();
        giant
    }

    /// Moves on to a stage, which must be the next milder one.
    pub fn count(&mut self, set: &TrainingSet, stage: usize) {
        let part = |(user, places): (UserId, Range<u32>)| {
            set.histories.of(user).at(places.start as usize..places.end as usize)
        };
        let parts = Vec::from_iter(self.additions[stage].drain(..).map(part));
        let (counts, start) = (&mut self.counts[..], self.pairs.len());
        for labels in loading_ahead(&parts, 3, |part| part.at(0..part.len().min(96)).prefetch()) {
            if self.is_dense {
                labels.for_each(|label| counts[label] += 1);
            } else {
                self.pairs.extend_from_slice(&labels.to_slice());
            }
        }
        let added = &self.pairs[start..];
        self.met_again.resize(self.met_again.len().max(added.len()), 0);
        let again = self.met.insert_all(added, &mut self.met_again);
        for &label in &self.met_again[..again] {
            if counts[label as usize] == 0 {
                self.several.push(label);
            }
            counts[label as usize] += 1;
        }
    }

    /// The number of users, apart from a giant who was left out, that the item shares with `label`.
    #[inline(always)]
    pub fn with(&self, label: Label) -> u32 {
        self.counts[label as usize] + u32::from(self.met.has(label))
    }

    /// Sets all counts to 0.
    pub fn clear(&mut self) {
        if self.is_dense {
            self.counts.fill(0);
        }
        self.met.clear(self.pairs.iter(), self.pairs.len());
        self.several.drain(..).for_each(|label| self.counts[label as usize] = 0);
        self.pairs.clear();
    }
}
