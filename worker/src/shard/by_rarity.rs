//! The histories again, each from its rarest item to its most popular.

use raisweep_common::Level;
use raisweep_common::Scale;
use raisweep_common::store::ItemId;

use super::candidates::Candidates;
use super::raters::Raters;
use super::slots::Slots;
use crate::simd::prefetch_at;

/// Each excerpt has about one in so many of the ratings. Reading a little of very many histories is
/// many times quicker from a table that fits the cache.
const EXCERPTS: [usize; 4] = [4, 12, 36, 100];

pub struct ByRarity {
    pub slots: Slots,
    /// The items below this slot have too few raters, and are left out.
    pub first: usize,
    /// The whole, and then ever smaller excerpts.
    copies: Vec<SortedHistories>,
}

/// Each candidate's ratings of the items below some slot.
pub struct SortedHistories {
    limit: usize,
    starts: Vec<u32>,
    /// Each a slot, above `level_bits` of a level.
    ratings: Vec<u32>,
    level_bits: u32,
}

impl ByRarity {
    /// For items with at least so many raters, in a shard that [fits](super::Packed::fits).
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
        let mut copies = vec![SortedHistories::new(
            items.len(),
            candidates.count(),
            level_bits,
            |candidate, ratings| {
                let (start, history) = (ratings.len(), candidates.ratings[candidate as usize]);
                let slotted = history.iter().map(|(item, level)| (slots.of(item), level));
                let wanted = slotted.filter(|&(slot, _)| slot as usize >= first);
                ratings.extend(wanted.map(|(slot, level)| slot << level_bits | level));
                ratings[start..].sort_unstable();
            },
        )];
        for share in EXCERPTS.into_iter().filter(|_| with_excerpts) {
            let mut room = copies[0].ratings.len() / share;
            let fits = |item: &&ItemId| {
                room.checked_sub(raters(item)).inspect(|&left| room = left).is_some()
            };
            let limit = first + items[first..].iter().take_while(fits).count();
            let larger = &copies[copies.len() - 1];
            let excerpt = SortedHistories::new(
                limit,
                candidates.count(),
                level_bits,
                |candidate, ratings| {
                    ratings.extend(
                        larger
                            .below(limit, candidate)
                            .map(|(slot, level)| slot << level_bits | level),
                    )
                },
            );
            copies.push(excerpt);
        }
        Self { slots, first, copies }
    }

    /// The smallest table that has the items below a slot.
    #[inline]
    pub fn histories(&self, limit: usize) -> &SortedHistories {
        self.copies.iter().rfind(|copy| copy.limit >= limit).unwrap_or(&self.copies[0])
    }
}

impl SortedHistories {
    fn new(
        limit: usize,
        candidates: u32,
        level_bits: u32,
        add: impl Fn(u32, &mut Vec<u32>),
    ) -> Self {
        let (mut starts, mut ratings) = (vec![0], Vec::new());
        for candidate in 0..candidates {
            add(candidate, &mut ratings);
            starts.push(ratings.len() as u32);
        }
        Self { limit, starts, ratings, level_bits }
    }

    /// A candidate's ratings of the items below a slot, each a slot and a level.
    #[inline]
    pub fn below(&self, limit: usize, candidate: u32) -> impl Iterator<Item = (u32, Level)> {
        let ends = &self.starts[candidate as usize..][..2];
        let ratings = self.ratings[ends[0] as usize..ends[1] as usize].iter();
        let bits = self.level_bits;
        let ratings = ratings.map(move |&rating| (rating >> bits, rating & !(u32::MAX << bits)));
        ratings.take_while(move |&(slot, _)| (slot as usize) < limit)
    }

    /// Asks for one candidate's ratings, and for where a later one's are.
    #[inline]
    pub fn prefetch(&self, next: u32, later: u32) {
        let start = self.starts[next as usize] as usize;
        prefetch_at(&self.ratings, start);
        prefetch_at(&self.ratings, start + 16);
        prefetch_at(&self.starts, later as usize);
    }
}
