//! A shard's training ratings by item.

use std::ops::Range;

use raisweep_common::store::{ItemId, Summary};
use raisweep_common::{Level, Scale};
use rayon::prelude::*;

use super::candidates::Candidates;
use crate::parallel::Grouped;
use crate::simd::prefetch_at;

/// For each item, a column of the candidates who rated it, in id order.
#[derive(Default)]
pub struct Raters {
    starts: Vec<u32>,
    candidates: Vec<u32>,
    /// `depth << level_bits | level` for each rating.
    marks: Vec<u32>,
    level_bits: u32,
    /// The length of a rating's column, on average over the ratings.
    pub usual_column: usize,
}

impl Raters {
    pub fn index(candidates: &Candidates, summary: &Summary, scale: Scale) -> Self {
        let level_bits = scale.level_bits();
        let entries = |candidate: usize| {
            let candidate = candidate as u32;
            candidates.by_depth(candidate).flat_map(move |(depth, ratings)| {
                let depth = u32::from(depth) << level_bits;
                ratings.iter().map(move |(item, level)| (item.0, candidate, depth | level))
            })
        };
        let Grouped { starts, firsts, seconds } =
            Grouped::new(summary.items as usize, candidates.ratings.len(), entries);
        let squares: usize = starts.par_windows(2).map(|ends| (ends[1] - ends[0]).pow(2)).sum();
        let usual_column = squares / firsts.len().max(1);
        let starts = starts.into_par_iter().map(|start| start as u32).collect();
        Self { starts, candidates: firsts, marks: seconds, level_bits, usual_column }
    }

    /// The number of ratings.
    pub fn total(&self) -> usize {
        self.candidates.len()
    }

    /// All items, even those without a rating here.
    pub fn items(&self) -> impl ExactSizeIterator<Item = ItemId> {
        (0..self.starts.len() as u32 - 1).map(ItemId)
    }

    /// Returns the positions of an item's ratings in the index.
    #[inline]
    pub fn column(&self, item: ItemId) -> Range<usize> {
        let ends = &self.starts[item.index()..][..2];
        ends[0] as usize..ends[1] as usize
    }

    /// Returns the candidates who gave the ratings at `places`.
    #[inline]
    pub fn candidates(&self, places: Range<usize>) -> &[u32] {
        &self.candidates[places]
    }

    /// Prefetches what [`Self::get`] reads beside the candidate.
    #[inline]
    pub fn prefetch(&self, place: usize) {
        prefetch_at(&self.marks, place);
    }

    /// The rating at a place.
    #[inline]
    pub fn get(&self, place: usize) -> Rater {
        let mark = self.marks[place];
        Rater {
            candidate: self.candidates[place],
            level: mark & !(u32::MAX << self.level_bits),
            depth: (mark >> self.level_bits) as u16,
        }
    }

    /// Looks for a candidate's rating in `column`, and advances `column.start` past all lower
    /// candidates. The search is fastest if the candidate is near the start.
    #[inline]
    pub fn seek(&self, column: &mut Range<usize>, candidate: u32) -> Option<Rater> {
        let (rest, mut reach) = (self.candidates(column.clone()), 16);
        while rest.get(reach).is_some_and(|&rater| rater < candidate) {
            reach *= 8;
        }
        let at = rest[..rest.len().min(reach)].partition_point(|&rater| rater < candidate);
        column.start += at;
        (rest.get(at) == Some(&candidate)).then(|| self.get(column.start))
    }

    /// Returns the number of settings in which at least one rating of the item survives.
    pub fn depth(&self, item: ItemId) -> u16 {
        self.of(item).fold(0, |depth, rater| depth.max(rater.depth))
    }

    /// An item's ratings.
    #[inline]
    pub fn of(&self, item: ItemId) -> impl Iterator<Item = Rater> {
        self.column(item).map(|place| self.get(place))
    }
}

/// One entry of an item's column.
#[derive(Debug, Clone, Copy)]
pub struct Rater {
    pub candidate: u32,
    pub level: Level,
    /// The rating survives in the settings `0..depth`.
    pub depth: u16,
}
