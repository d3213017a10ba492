//! Finds ids that a spreadsheet may have reformatted.

use std::collections::HashMap;

/// Maps distinct ids to their indices.
pub struct Lookup<'a> {
    by_text: HashMap<&'a str, usize>,
    /// The index of each id that is a number, by the number's bits. `None` where several ids are
    /// the same number.
    by_number: HashMap<u64, Option<usize>>,
}

impl<'a> Lookup<'a> {
    pub fn new(ids: impl Iterator<Item = &'a str>) -> Self {
        let (mut by_text, mut by_number) = (HashMap::new(), HashMap::new());
        for (place, id) in ids.enumerate() {
            by_text.insert(id, place);
            if let Some(number) = number(id) {
                by_number.entry(number).and_modify(|place| *place = None).or_insert(Some(place));
            }
        }
        Self { by_text, by_number }
    }

    /// Returns the index of the id in `cell`. The cell may have lost the apostrophe that marked it
    /// as text, or been taken for a number and lost its zeros.
    pub fn find(&self, cell: &str) -> Option<usize> {
        let unmarked = cell.strip_prefix('\'').unwrap_or(cell);
        let as_text = [unmarked, cell].into_iter().find_map(|id| self.by_text.get(id).copied());
        as_text.or_else(|| *self.by_number.get(&number(unmarked)?)?)
    }
}

/// The bits of the number that `text` spells. `None` past 15 digits, where a spreadsheet rounds, so
/// that the number may have been another id.
fn number(text: &str) -> Option<u64> {
    text.parse::<f64>().ok().filter(|number| number.abs() < 1e15).map(f64::to_bits)
}
