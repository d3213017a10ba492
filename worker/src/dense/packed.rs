//! The candidates' histories at four bytes a rating. Filling panels reads each history many times
//! over, from main memory, so its size sets the speed.

use super::{Lane, WORD_LEVELS};
use crate::shard::Shard;

pub struct Packed {
    /// Each rating's item, above `level_bits` of its level.
    entries: Vec<u32>,
    starts: Vec<u32>,
    pub level_bits: u32,
}

impl Packed {
    /// Whether the data can go into panels at all.
    pub fn fits(shard: &Shard) -> bool {
        let summary = shard.store.summary();
        shard.levels() <= WORD_LEVELS && summary.items << summary.scale.level_bits() <= 1 << 32
    }

    pub fn new(shard: &Shard) -> Self {
        let level_bits = shard.store.summary().scale.level_bits();
        let (mut entries, mut starts) = (Vec::with_capacity(shard.raters.total()), Vec::new());
        for ratings in &shard.candidates.ratings {
            starts.push(entries.len() as u32);
            entries.extend(ratings.iter().map(|(item, level)| item.0 << level_bits | level));
        }
        Self { entries, starts, level_bits }
    }

    /// A lane's ratings.
    #[inline(always)]
    pub fn of(&self, lane: Lane) -> &[u32] {
        &self.entries[self.starts[lane.candidate as usize] as usize..][..lane.length as usize]
    }
}
