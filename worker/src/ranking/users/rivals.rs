//! A quick proof that a list has no hit: enough of the most popular items outscore every relevant
//! item. It spares counting all votes, which on dense data costs as much as finding the neighbours.

use raisweep_common::Weight;

use crate::ranking::training::Label;

/// The number of 32-bit words that hold a bit for each of the most popular items.
const WORDS: usize = 8;

/// Lower bounds on the scores of popular items that a case's list may hold.
pub struct Rivals {
    /// A bit for each of the first labels that isn't left out of the list.
    listable: [u32; WORDS],
    /// The number of words in use, which have enough rivals between them.
    words: usize,
    /// For each of the first labels, its votes without their lowest `shift` bits.
    scores: [[u32; 32]; WORDS],
    shift: u32,
}

impl Rivals {
    /// Rivals for a list of `top` items without those that are `seen`, with up to `k` voters.
    pub fn new(seen: &[Label], top: usize, k: usize) -> Self {
        let mut listable = [u32::MAX; WORDS];
        for &label in seen {
            listable
                .get_mut(label as usize / 32)
                .into_iter()
                .for_each(|word| *word &= !(1 << (label % 32)));
        }
        let count =
            |words| listable[..words].iter().map(|word: &u32| word.count_ones()).sum::<u32>();
        let words = (1..WORDS).find(|&words| count(words) as usize >= 3 * top).unwrap_or(WORDS);
        Self { listable, words, scores: [[0; _]; _], shift: k.ilog2() }
    }

    /// Adds a voter's votes, or with `sign` -1 takes them back. `items` has a bit for each of the
    /// first labels that the voter has.
    #[inline(always)]
    pub fn add(&mut self, items: &[u64; WORDS / 2], weight: Weight, sign: i64) {
        let vote = ((weight.0 >> self.shift) * sign as i32) as u32;
        for (at, scores) in self.scores[..self.words].iter_mut().enumerate() {
            let word = (items[at / 2] >> (at % 2 * 32)) as u32 & self.listable[at];
            for (bit, score) in scores.iter_mut().enumerate() {
                *score = score.wrapping_add(if word & 1 << bit == 0 { 0 } else { vote });
            }
        }
    }

    /// The number of rivals that surely have more than `score`.
    #[inline(always)]
    pub fn count_above(&self, score: i64) -> usize {
        let bound = (score >> self.shift) as u32;
        self.scores[..self.words].as_flattened().iter().filter(|&&own| own > bound).count()
    }
}
