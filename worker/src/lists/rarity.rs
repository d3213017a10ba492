//! The histories again, each from its rarest item to its most popular.

use raisweep_common::Level;
use raisweep_common::store::ItemId;

use crate::shard::Shard;
use crate::simd::prefetch_at;
use crate::slots::Slots;

/// Each excerpt has about one in so many of the ratings. Reading a little of very many histories is
/// many times quicker from a table that fits the cache.
const EXCERPTS: [usize; 4] = [4, 12, 36, 100];

pub struct ByRarity {
    pub slots: Slots,
    /// The items below this slot have too few raters, and are left out.
    pub first: usize,
    /// The whole, and then ever smaller excerpts.
    tables: Vec<Table>,
}

/// Each candidate's ratings of the items below some slot.
pub struct Table {
    limit: usize,
    starts: Vec<u32>,
    /// Each a slot, above `level_bits` of a level.
    ratings: Vec<u32>,
    level_bits: u32,
}

impl ByRarity {
    /// For items with at least so many raters, in a shard that [fits](crate::dense::Packed::fits).
    pub fn new(shard: &Shard, least: i64) -> Self {
        let raters = |&item: &ItemId| shard.raters.column(item).len();
        let slots = Slots::new(&shard.raters);
        let items = slots.items();

        let first = items.partition_point(|item| (raters(item) as i64) < least);
        let level_bits = shard.store.summary().scale.level_bits();
        let mut tables = vec![Table::new(items.len(), shard, |candidate, ratings| {
            let (start, history) = (ratings.len(), shard.candidates.ratings[candidate as usize]);
            let slotted = history.iter().map(|(item, level)| (slots.of(item), level));
            let wanted = slotted.filter(|&(slot, _)| slot as usize >= first);
            ratings.extend(wanted.map(|(slot, level)| slot << level_bits | level));
            ratings[start..].sort_unstable();
        })];
        for share in EXCERPTS.into_iter().filter(|_| shard.plan.ranking_length().is_some()) {
            let mut room = tables[0].ratings.len() / share;
            let fits = |item: &&ItemId| {
                room.checked_sub(raters(item)).inspect(|&left| room = left).is_some()
            };
            let limit = first + items[first..].iter().take_while(fits).count();
            let larger = &tables[tables.len() - 1];
            let excerpt = Table::new(limit, shard, |candidate, ratings| {
                ratings.extend(
                    larger.below(limit, candidate).map(|(slot, level)| slot << level_bits | level),
                )
            });
            tables.push(excerpt);
        }
        Self { slots, first, tables }
    }

    /// The smallest table that has the items below a slot.
    #[inline]
    pub fn table(&self, limit: usize) -> &Table {
        self.tables.iter().rfind(|table| table.limit >= limit).unwrap_or(&self.tables[0])
    }
}

impl Table {
    fn new(limit: usize, shard: &Shard, add: impl Fn(u32, &mut Vec<u32>)) -> Self {
        let (mut starts, mut ratings) = (vec![0], Vec::new());
        for candidate in 0..shard.candidates.count() {
            add(candidate, &mut ratings);
            starts.push(ratings.len() as u32);
        }
        Self { limit, starts, ratings, level_bits: shard.store.summary().scale.level_bits() }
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
