//! Copies of the candidates' histories, each sorted from its rarest item to its most popular.

use raisweep_common::Level;
use raisweep_common::Scale;
use raisweep_common::store::ItemId;

use super::candidates::Candidates;
use super::raters::Raters;
use super::slots::Slots;
use crate::parallel::Jagged;
use crate::simd::prefetch_at;

/// An excerpt keeps only the rarest items, with about `1 / n` of all ratings for each `n` here.
/// Reading the start of very many histories is much faster from an excerpt that fits the cache.
const EXCERPTS: [usize; 4] = [4, 12, 36, 100];

pub struct ByRarity {
    pub slots: Slots,
    /// The first slot whose item has enough raters. Items in lower slots are left out.
    pub first: usize,
    /// The complete histories, followed by ever smaller excerpts.
    copies: Vec<SortedHistories>,
}

/// Each candidate's ratings of the items whose slot is below `limit`, sorted by slot.
pub struct SortedHistories {
    limit: usize,
    /// `slot << level_bits | level` for each rating.
    ratings: Jagged<u32>,
    level_bits: u32,
}

impl ByRarity {
    /// Sorts the ratings of the items that have at least `least` raters. The data must
    /// [fit](crate::panel_limits::levels_fit) 32 bits a rating. Excerpts only help where `k` is finite.
    pub fn new(
        candidates: &Candidates,
        index: &Raters,
        scale: Scale,
        least: i64,
        with_excerpts: bool,
    ) -> Self {
        let raters = |&item: &ItemId| index.column(item).len();
        let slots = Slots::new(index);
        let items = slots.items();

        let first = items.partition_point(|item| (raters(item) as i64) < least);
        let level_bits = scale.level_bits();
        let wanted = |candidate: usize| {
            let history = candidates.ratings[candidate].iter();
            let slotted = history.map(|(item, level)| (slots.of(item), level));
            slotted.filter(|&(slot, _)| slot as usize >= first)
        };
        let count = candidates.ratings.len();
        let mut copies = vec![SortedHistories::new(items.len(), count, level_bits, wanted)];
        for share in EXCERPTS.into_iter().filter(|_| with_excerpts) {
            let mut room = copies[0].ratings.values().len() / share;
            let fits = |item: &&ItemId| {
                room.checked_sub(raters(item)).inspect(|&left| room = left).is_some()
            };
            let limit = first + items[first..].iter().take_while(fits).count();
            let larger = &copies[copies.len() - 1];
            let rarest = |candidate: usize| larger.below(limit, candidate as u32);
            let excerpt = SortedHistories::new(limit, count, level_bits, rarest);
            copies.push(excerpt);
        }
        Self { slots, first, copies }
    }

    /// Returns the smallest copy that has every item whose slot is below `limit`.
    #[inline]
    pub fn histories(&self, limit: usize) -> &SortedHistories {
        self.copies.iter().rfind(|copy| copy.limit >= limit).unwrap_or(&self.copies[0])
    }
}

impl SortedHistories {
    /// `ratings_of` gives the slot and level of a candidate's ratings, in any order.
    fn new<I: Iterator<Item = (u32, Level)>>(
        limit: usize,
        candidates: usize,
        level_bits: u32,
        ratings_of: impl Fn(usize) -> I + Sync,
    ) -> Self {
        let fill = |candidate, ratings: &mut [u32]| {
            let packed = ratings_of(candidate).map(|(slot, level)| slot << level_bits | level);
            ratings.iter_mut().zip(packed).for_each(|(rating, packed)| *rating = packed);
            ratings.sort_unstable();
        };
        let ratings = Jagged::with_lengths(candidates, |one| ratings_of(one).count(), fill);
        Self { limit, ratings, level_bits }
    }

    /// Yields the slot and level of a candidate's ratings whose slot is below `limit`.
    #[inline]
    pub fn below(&self, limit: usize, candidate: u32) -> impl Iterator<Item = (u32, Level)> {
        let ratings = self.ratings.list(candidate as usize).iter();
        let bits = self.level_bits;
        let ratings = ratings.map(move |&rating| (rating >> bits, rating & !(u32::MAX << bits)));
        ratings.take_while(move |&(slot, _)| (slot as usize) < limit)
    }

    /// Prefetches the ratings of the candidate `next`, and the offset of the candidate `later`.
    #[inline]
    pub fn prefetch(&self, next: u32, later: u32) {
        let start = self.ratings.places(next as usize).start;
        prefetch_at(self.ratings.values(), start);
        prefetch_at(self.ratings.values(), start + 16);
        self.ratings.prefetch_start(later as usize);
    }
}
