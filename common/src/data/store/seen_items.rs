//! Tells the newest row of each item in a history from the item's older rows.

use super::ids::ItemId;

/// A set of items, with a bit for each item of a dataset. One set serves many users in turn.
pub struct SeenItems(Vec<u64>);

impl SeenItems {
    /// An empty set, for a dataset with so many items.
    pub fn new(items: u64) -> Self {
        Self(vec![0; items.div_ceil(64) as usize])
    }

    /// Adds an item, and returns whether the item is new to the set.
    #[inline]
    pub fn insert(&mut self, item: ItemId) -> bool {
        let (word, bit) = (&mut self.0[item.index() / 64], 1 << (item.0 % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// Empties the set. `inserted` must list all its members.
    #[inline]
    pub fn clear(&mut self, inserted: &[ItemId]) {
        inserted.iter().for_each(|item| self.0[item.index() / 64] = 0);
    }

    /// Calls `visit` with each place in `items`, and whether the item there occurs for the first
    /// time. The set must be empty, and is left empty.
    #[inline]
    pub fn scan(&mut self, items: &[ItemId], mut visit: impl FnMut(usize, bool)) {
        items.iter().enumerate().for_each(|(at, &item)| visit(at, self.insert(item)));
        self.clear(items);
    }

    /// The number of distinct `items`. The set must be empty, and is left empty.
    #[inline]
    pub fn count_distinct(&mut self, items: &[ItemId]) -> usize {
        let mut count = 0;
        self.scan(items, |_, is_first| count += usize::from(is_first));
        count
    }
}
