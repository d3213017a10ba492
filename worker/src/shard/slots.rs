//! The items, numbered from the rarest to the most popular.

use raisweep_common::store::ItemId;
use rayon::prelude::*;

use super::raters::Raters;
use crate::parallel::{places_in, sorted_by_key};

/// Maps each item to its *slot*, which is its position from the rarest item to the most popular. In
/// a table indexed by slot, the entries that are read most share a few cache lines.
pub struct Slots {
    items: Vec<ItemId>,
    slots: Vec<u32>,
}

impl Slots {
    pub fn new(raters: &Raters) -> Self {
        let entry = |item: usize| {
            let item = ItemId(item as u32);
            (raters.column(item).len() as u32, item)
        };
        let count = raters.items().len();
        let most = (0..count).into_par_iter().map(|item| entry(item).0).max().unwrap_or(0);
        let items = sorted_by_key(most as usize + 1, count, entry);
        Self { slots: places_in(&items), items }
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
