//! Numbers a column of ids, for a caller that needs to tell ids apart, but not to order them.
//!
//! The hash tables that a store's readers share would first copy each id into a batch, which makes
//! numbering a column of text slower than a plain map does.

use foldhash::HashMap;

/// A number for each row's id. Equal ids have equal numbers.
pub struct ColumnNumbers {
    pub numbers: Vec<u32>,
    /// An integer below the number of rows is its own number, which spares a look-up.
    rows: u32,
    /// Every other id's place in the order of first appearance.
    others: HashMap<Box<[u8]>, u32>,
}

impl ColumnNumbers {
    /// For a column of so many rows, which are either all integers or all text.
    pub fn new(rows: u32) -> Self {
        Self { numbers: Vec::with_capacity(rows as usize), rows, others: HashMap::default() }
    }

    /// Adds rows whose ids are integers.
    pub fn push_integers(&mut self, ids: &[i64]) {
        let Self { numbers, rows, others } = self;
        numbers.extend(ids.iter().map(|&id| {
            let own = u32::try_from(id).ok().filter(|id| id < rows);
            own.unwrap_or_else(|| *rows + look_up(others, &id.to_le_bytes()))
        }));
    }

    /// Adds rows whose ids are text.
    pub fn push_text<'t>(&mut self, ids: impl Iterator<Item = &'t [u8]>) {
        self.numbers.extend(ids.map(|id| look_up(&mut self.others, id)));
    }

    /// One more than the highest number.
    pub fn end(&self) -> usize {
        self.numbers.iter().copied().fold(0, u32::max) as usize + 1
    }
}

/// The number of an id, which is the next free one if the id is new.
#[inline]
fn look_up(known: &mut HashMap<Box<[u8]>, u32>, id: &[u8]) -> u32 {
    if let Some(&number) = known.get(id) {
        return number;
    }
    let number = known.len() as u32;
    known.insert(id.into(), number);
    number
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
