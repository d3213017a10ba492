//! Numbers a column of ids in place, for callers that need to tell ids apart, but not to order them.

use super::spellings::Spellings;
use super::table::{Queue, Tables};

/// So many ids are looked up together.
const BATCH_IDS: usize = 1 << 13;

/// A number for each row's id. Equal ids have equal numbers, and few numbers go unused.
pub struct ColumnNumbers {
    pub numbers: Vec<u32>,
    /// An integer below the number of rows is its own number, which spares a look-up.
    rows: u32,
    tables: Tables,
    queue: Queue,
    text: Spellings,
}

impl ColumnNumbers {
    /// For a column of so many rows, which are either all integers or all text.
    pub fn new(rows: u32) -> Self {
        let (tables, queue, text) = Default::default();
        Self { numbers: Vec::with_capacity(rows as usize), rows, tables, queue, text }
    }

    /// Adds rows whose ids are integers.
    pub fn push_integers(&mut self, ids: &[i64]) {
        let (first, rows) = (self.numbers.len(), self.rows);
        let is_large = |id: i64| id as u64 >= u64::from(rows);
        let mut has_large = false;
        self.numbers.extend(ids.iter().map(|&id| {
            has_large |= is_large(id);
            id as u32
        }));
        if has_large {
            let large = (first..).zip(ids).filter(|&(_, &id)| is_large(id));
            self.look_up(large.map(|(row, id)| (row, id.to_le_bytes())), rows);
        }
    }

    /// Adds rows whose ids are text.
    pub fn push_text<'t>(&mut self, ids: impl ExactSizeIterator<Item = &'t [u8]>) {
        let first = self.numbers.len();
        self.numbers.resize(first + ids.len(), 0);
        self.look_up((first..).zip(ids), 0);
    }

    /// Gives each of these rows its id's entry in the tables, plus `offset`.
    fn look_up(&mut self, mut ids: impl Iterator<Item = (usize, impl AsRef<[u8]>)>, offset: u32) {
        let Self { numbers, tables, queue, text, .. } = self;
        loop {
            text.clear();
            let batch = ids.by_ref().take(BATCH_IDS);
            let batch = Vec::from_iter(batch.map(|(row, id)| (row, text.push(id.as_ref()))));
            if batch.is_empty() {
                return;
            }
            batch.iter().enumerate().for_each(|(at, &(_, id))| queue.push(text, id, at));
            let take = |at: usize, entry| numbers[batch[at].0] = offset + entry;
            tables.look_up(queue, |at| text.get(batch[at].1), take);
        }
    }

    /// One more than the highest number.
    pub fn end(&self) -> usize {
        self.numbers.iter().copied().fold(0, u32::max) as usize + 1
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn numbers_are_equal_only_for_equal_ids() {
        let id = |row: i64| [row % 50, -(row % 7), (1 << 32) + row % 9_001][row as usize % 3];
        let ids = Vec::from_iter((0..60_000).map(id));
        let [mut integers, mut texts] = [(); 2].map(|()| ColumnNumbers::new(ids.len() as u32));
        for chunk in ids.chunks(25_000) {
            integers.push_integers(chunk);
            let spelled = Vec::from_iter(chunk.iter().map(|id| format!("id {id}")));
            texts.push_text(spelled.iter().map(String::as_bytes));
        }
        let distinct = BTreeSet::from_iter(&ids).len();
        for ColumnNumbers { numbers, .. } in [integers, texts] {
            assert_eq!(BTreeSet::from_iter(&numbers).len(), distinct);
            assert_eq!(BTreeSet::from_iter(ids.iter().zip(&numbers)).len(), distinct);
        }
    }
}
