//! Puts what threads finish in any order back into the file's order.

use std::collections::BTreeMap;

/// Takes items that are numbered from 0 without a gap, and gives them out in that order.
pub struct ReorderBuffer<T> {
    next: u64,
    waiting: BTreeMap<u64, T>,
}

impl<T> Default for ReorderBuffer<T> {
    fn default() -> Self {
        Self { next: 0, waiting: BTreeMap::new() }
    }
}

impl<T> ReorderBuffer<T> {
    pub fn insert(&mut self, number: u64, item: T) {
        self.waiting.insert(number, item);
    }

    /// The number of items that wait.
    pub fn count(&self) -> usize {
        self.waiting.len()
    }

    pub fn has_next(&self) -> bool {
        self.waiting.contains_key(&self.next)
    }

    /// The next item, if it has come.
    pub fn pop(&mut self) -> Option<T> {
        self.waiting.remove(&self.next).inspect(|_| self.next += 1)
    }
}
