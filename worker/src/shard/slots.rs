//! The items, numbered from the rarest to the most popular.

use raisweep_common::store::ItemId;

use super::raters::Raters;

/// Maps each item to its *slot*, which is its position from the rarest item to the most popular. In
/// a table indexed by slot, the entries that are read most share a few cache lines.
pub struct Slots {
    items: Vec<ItemId>,
    slots: Vec<u32>,
}

impl Slots {
    pub fn new(raters: &Raters) -> Self {
        let mut items = Vec::from_iter(raters.items());
        radsort::sort_by_cached_key(&mut items, |&item| raters.column(item).len() as u32);
        let mut slots = vec![0; items.len()];
        items.iter().zip(0..).for_each(|(item, slot)| slots[item.index()] = slot);
        Self { items, slots }
    }

    #[inline]
    pub fn of(&self, item: ItemId) -> u32 {
        self.slots[item.index()]
    }

    /// The item in each slot.
    #[inline]
    pub fn items(&self) -> &[ItemId] {
        &self.items
    }
}
