//! The histories again, each from its rarest item to its most popular.

use raisweep_common::Level;
use raisweep_common::store::ItemId;

use crate::shard::Shard;

/// An item's *slot* is its place by number of raters, from the fewest up.
pub struct ByRarity {
    pub items: Vec<ItemId>,
    pub slots: Vec<u32>,
    starts: Vec<u32>,
    ratings: Vec<(u32, Level)>,
}

impl ByRarity {
    /// It leaves out the ratings of items with fewer raters than `least`.
    pub fn new(shard: &Shard, least: i64) -> Self {
        let mut items = Vec::from_iter((0..shard.store.summary().items as u32).map(ItemId));
        items.sort_by_cached_key(|&item| shard.raters.column(item).len());
        let mut slots = vec![0; items.len()];
        items.iter().zip(0..).for_each(|(item, slot)| slots[item.index()] = slot);

        let first = items.partition_point(|&item| (shard.raters.column(item).len() as i64) < least);
        let (mut starts, mut ratings) = (vec![0], Vec::with_capacity(shard.raters.total()));
        for history in &shard.candidates.ratings {
            let start = ratings.len();
            let slotted = history.iter().map(|(item, level)| (slots[item.index()], level));
            ratings.extend(slotted.filter(|&(slot, _)| slot as usize >= first));
            ratings[start..].sort_unstable_by_key(|&(slot, _)| slot);
            starts.push(ratings.len() as u32);
        }
        Self { items, slots, starts, ratings }
    }

    /// A candidate's ratings, each a slot and a level.
    #[inline]
    pub fn of(&self, candidate: u32) -> &[(u32, Level)] {
        let ends = &self.starts[candidate as usize..][..2];
        &self.ratings[ends[0] as usize..ends[1] as usize]
    }
}
