//! Ids that are small integers, as in most datasets. They need no look-up, and hardly any sorting.

use raisweep_common::decimal;

use super::spellings::{Spelling, Spellings};

/// The codes of integers with so many digits fit a table of 40 MB.
const MOST_DIGITS: u32 = 7;

/// The integer that an id spells in the usual way, if any: `007` is another id than `7`.
#[inline(always)]
pub fn parse(text: &Spellings, id: Spelling) -> Option<u32> {
    let head = text.head(id);
    let is_plain = id.len() <= MOST_DIGITS as usize && (head[0] != b'0' || id.len() == 1);
    if is_plain { decimal::digits(head, id.len()) } else { None }
}

/// A set of integers, with a bit for each integer.
#[derive(Default)]
pub struct Integers(Vec<u64>);

impl Integers {
    #[inline(always)]
    pub fn insert(&mut self, integer: u32) {
        let word = integer as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (integer % 64);
    }

    pub fn add(&mut self, Self(other): Self) {
        self.0.resize(self.0.len().max(other.len()), 0);
        self.0.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
    }

    /// A number above every integer in the set.
    pub fn end(&self) -> usize {
        self.0.len() * 64
    }

    /// The integers, in the order of their text: 1, 10, 2.
    pub fn in_order(&self) -> impl Iterator<Item = u32> {
        const POWERS: [u32; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
        // A key is the integer padded with zeros on its right, then the number of its digits.
        let padding = |digits: u32| POWERS[(MOST_DIGITS - digits) as usize];
        let mut keys = Vec::with_capacity(self.0.iter().map(|w| w.count_ones() as usize).sum());
        for (&(mut word), first) in self.0.iter().zip((0u32..).step_by(64)) {
            while word != 0 {
                let integer = first + word.trailing_zeros();
                let digits = integer.max(1).ilog10() + 1;
                keys.push(integer * padding(digits) * 8 + digits);
                word &= word - 1;
            }
        }
        // The keys of each length are in order already, so the stable sort has only to merge them.
        keys.sort();
        keys.into_iter().map(move |key| key / 8 / padding(key % 8))
    }
}
