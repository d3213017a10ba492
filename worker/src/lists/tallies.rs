//! Eq. 4's sums for every item at once.
//!
//! Going through the neighbours' histories, from the best down, soon gives each popular item its
//! `k`. The other items have few raters, and it is quicker to pick the rest of theirs from the index.

use raisweep_common::store::ItemId;
use raisweep_common::{Cut, Result, Tally};

use super::circle::speaks_for;
use super::{Circle, Voice};
use crate::shard::Shard;
use crate::simd::prefetch;

/// So many histories are read for each neighbour that an item needs, before the index is considered.
const HISTORIES_PER_NEIGHBOUR: usize = 200;
/// An entry of the index costs as much as so many ratings of a history.
const INDEX_COST: usize = 3;
/// Memory is asked for so many histories before it is read.
const AHEAD: usize = 4;

/// The buffers are all zero between users.
pub struct Tallies<'s> {
    shard: &'s Shard<'s>,
    k: u32,
    by_item: Vec<Tally>,
    /// For each item, the neighbours that it has. It starts at `k` for those that aren't wanted.
    counts: Vec<u32>,
    touched: Vec<ItemId>,
    /// For each candidate whose history is not read: their weight, and their overlap.
    weights: Vec<u32>,
    overlaps: Vec<u32>,
}

impl<'s> Tallies<'s> {
    pub fn new(shard: &'s Shard) -> Self {
        let (items, k) = (shard.store.summary().items as usize, shard.plan.ranking_length());
        let (k, users) = (k.unwrap_or(u32::MAX), shard.users.len());
        let counts = match &shard.trial.background.on_offer {
            Some(on_offer) => {
                on_offer.iter().map(|&is_wanted| if is_wanted { 0 } else { k }).collect()
            }
            None => vec![0; items],
        };
        let (by_item, touched) = (vec![Tally::default(); items], Vec::new());
        Self {
            shard,
            k,
            by_item,
            counts,
            touched,
            weights: vec![0; users],
            overlaps: vec![0; users],
        }
    }

    /// The items that have a prediction, but for those that the user ever rated.
    pub fn of(&mut self, circle: &mut Circle) -> Result<Vec<(ItemId, Tally)>> {
        let rated = self.shard.store.history(circle.user)?.items;
        let before: Vec<_> = rated
            .iter()
            .map(|item| std::mem::replace(&mut self.counts[item.index()], self.k))
            .collect();

        let mut voices = std::mem::take(&mut circle.voices);
        voices.retain(|voice| voice.weight() != 0);
        let first = (self.k as usize).saturating_mul(HISTORIES_PER_NEIGHBOUR).min(voices.len());
        if first < voices.len() {
            voices.select_nth_unstable_by_key(first, Voice::place);
        }
        let (best, rest) = voices.split_at_mut(first);
        self.add_histories(circle, best);
        if self.is_index_cheaper(rest) {
            self.add_from_index(rest);
        } else {
            self.add_histories(circle, rest);
        }

        rated.iter().zip(before).rev().for_each(|(item, count)| self.counts[item.index()] = count);
        let Self { by_item, counts, touched, .. } = self;
        let take = |item: ItemId| {
            counts[item.index()] = 0;
            (item, std::mem::take(&mut by_item[item.index()]))
        };
        Ok(touched.drain(..).map(take).collect())
    }

    #[inline(always)]
    fn add(&mut self, item: ItemId, tally: Tally) {
        if self.counts[item.index()] == 0 {
            self.touched.push(item);
        }
        self.counts[item.index()] += tally.neighbours as u32;
        self.by_item[item.index()] += tally;
    }

    fn add_histories(&mut self, circle: &Circle, voices: &mut [Voice]) {
        let (shard, k, histories) = (self.shard, self.k, &self.shard.candidates.ratings);
        if voices.len() > k as usize || !self.touched.is_empty() {
            voices.sort_unstable_by_key(Voice::place);
        }
        for (at, voice) in voices.iter().enumerate() {
            if let Some(next) = voices.get(at + AHEAD).map(|next| histories[next.user.0 as usize]) {
                prefetch(next.items);
                prefetch(next.levels);
            }
            let (origin, scope) = (shard.origins()[voice.user.0 as usize], circle.scope_of(voice));
            for (item, level) in histories[voice.user.0 as usize].iter() {
                if self.counts[item.index()] < k && speaks_for(scope, shard.trial, item) {
                    let deviation = origin + (i64::from(level) << Cut::DEVIATION_BITS);
                    self.add(item, Tally::of(voice.weight(), deviation));
                }
            }
        }
    }

    /// The items that still lack neighbours.
    fn open_items(&self) -> impl Iterator<Item = ItemId> {
        (0..)
            .map(ItemId)
            .zip(&self.counts)
            .filter(|&(_, &count)| count < self.k)
            .map(|(item, _)| item)
    }

    fn is_index_cheaper(&self, voices: &[Voice]) -> bool {
        let Self { shard, counts, .. } = self;
        let usual_length = shard.raters.total() / shard.users.len();
        let (histories, column) =
            (voices.len() * usual_length, |item| shard.raters.column(item).len());
        histories > counts.len()
            && INDEX_COST * self.open_items().map(column).sum::<usize>() < histories
    }

    /// Gives each open item the best of these neighbours among its raters.
    fn add_from_index(&mut self, voices: &[Voice]) {
        for voice in voices {
            let at = voice.user.0 as usize;
            (self.weights[at], self.overlaps[at]) = (voice.similarity.0 as u32, voice.overlap);
        }
        let (raters, origins) = (&self.shard.raters, self.shard.origins());
        // Each a weight, above the rating's place in the index.
        let mut found = Vec::new();
        for item in Vec::from_iter(self.open_items()) {
            let column = raters.column(item);
            found.resize(found.len().max(column.len()), 0);
            let mut count = 0;
            for (&candidate, place) in raters.candidates(column.clone()).iter().zip(column) {
                let weight = self.weights[candidate as usize];
                found[count] = u64::from(weight) << 32 | place as u64;
                count += usize::from(weight > 0);
            }
            let wanted = (self.k - self.counts[item.index()]) as usize;
            let mut tally = Tally::default();
            for &entry in self.best(&mut found[..count], wanted) {
                let rater = raters.get(entry as u32 as usize);
                let deviation = origins[rater.candidate as usize]
                    + (i64::from(rater.level) << Cut::DEVIATION_BITS);
                tally += Tally::of((entry >> 32) as i64, deviation);
            }
            if count > 0 {
                self.add(item, tally);
            }
        }
        voices.iter().for_each(|voice| self.weights[voice.user.0 as usize] = 0);
    }

    /// The best so many of a column's entries. Overlaps are looked up only if the last place is tied.
    #[inline]
    fn best<'e>(&self, entries: &'e mut [u64], wanted: usize) -> &'e [u64] {
        let Some(surplus @ 1..) = entries.len().checked_sub(wanted) else { return entries };
        let (_, &mut best_loser, winners) = entries.select_nth_unstable(surplus - 1);
        if winners.iter().any(|winner| winner >> 32 == best_loser >> 32) {
            entries.select_nth_unstable_by_key(surplus - 1, |&entry| {
                let candidate = self.shard.raters.get(entry as u32 as usize).candidate;
                (entry >> 32, self.overlaps[candidate as usize], !candidate)
            });
        }
        &entries[surplus..]
    }
}
