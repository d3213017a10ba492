//! The levels that a shard's panels hold.
//!
//! One rating of 3.333333 among whole stars makes a scale of four million levels. Panels then count
//! whole stars all the same, and leave the few *stray* users to the sparse regime. Eq. 3's integers
//! on the coarser scale, times the square of its step, are exactly those on the data's.

use std::cmp::Reverse;

use raisweep_common::store::Summary;
use raisweep_common::{Cut, Level, Rating, Scale};
use rayon::prelude::*;

use super::candidates::Ratings;
use crate::panel_limits::{BYTE_LEVELS, WORD_LEVELS, levels_fit};
use crate::similarity::Sums;

/// The scale is chosen from a few ratings of each of up to so many users.
const SAMPLE_USERS: usize = 1024;
const SAMPLE_RATINGS: usize = 16;
/// The scale is built up from so many of the most frequent levels.
const FREQUENT_LEVELS: usize = 256;
/// About how many times slower the sparse regime is on dense data than panels of bytes are.
const SPARSE_COST: usize = 15;

/// Evenly spaced levels of the data's scale, which panels number from 1.
pub struct PanelScale {
    /// The highest level in a panel.
    pub levels: Level,
    /// The number of the data's levels from one of these to the next.
    pub step: Level,
    /// The data's level for a panel's level 1.
    lowest: Level,
    /// `2^32 / step`, rounded up, so that a multiplication divides any multiple of `step`.
    reciprocal: u64,
    /// Whether this is the data's own scale.
    pub is_of_data: bool,
    /// The candidates with a rating off this scale, in order, and a flag for each candidate.
    strays: Vec<u32>,
    is_stray: Vec<bool>,
}

impl PanelScale {
    /// The data's own scale.
    pub fn of_data(scale: &Scale) -> Self {
        Self { is_of_data: true, ..Self::new(1, 1, scale.levels as Level) }
    }

    fn new(lowest: Level, step: Level, levels: Level) -> Self {
        let (reciprocal, (strays, is_stray)) =
            ((1u64 << 32).div_ceil(step.into()), Default::default());
        Self { levels, step, lowest, reciprocal, is_of_data: false, strays, is_stray }
    }

    /// The scale on which the dense regime is fastest for these candidates.
    pub fn choose(candidates: &[Ratings], summary: &Summary, scale: &Scale) -> Self {
        let coarser = |most: Level| {
            let mut coarse = Self::of_sample(candidates, most, scale.levels as Level)?;
            let is_stray = |ratings: &Ratings| !coarse.has_all(ratings.levels);
            let is_stray: Vec<_> = candidates.par_iter().map(is_stray).collect();
            coarse.strays = (0..).zip(&is_stray).filter(|of| *of.1).map(|of| of.0).collect();
            Some(Self { is_stray, ..coarse })
        };
        let limits = [BYTE_LEVELS, WORD_LEVELS].into_iter();
        let coarse = limits.filter(|&most| u64::from(most) < scale.levels).filter_map(coarser);
        let cheaper = |a: Self, b: Self| {
            if b.cost(candidates, summary) < a.cost(candidates, summary) { b } else { a }
        };
        coarse.fold(Self::of_data(scale), cheaper)
    }

    /// Roughly what weighing all candidates costs on dense data, in no particular unit.
    fn cost(&self, candidates: &[Ratings], summary: &Summary) -> usize {
        let per_rating = match self.levels {
            levels if !levels_fit(summary, levels) => SPARSE_COST,
            ..=BYTE_LEVELS => 1,
            _ => 2,
        };
        let count = |ratings: &Ratings| ratings.items.len();
        let stray: usize = self.strays.iter().map(|&at| count(&candidates[at as usize])).sum();
        // A stray user goes to the sparse regime both as a candidate and as a target.
        per_rating * candidates.iter().map(count).sum::<usize>() + 2 * SPARSE_COST * stray
    }

    /// A scale of at most so many levels, which takes in each level of a sample that it can, from
    /// the most frequent down. The data's levels end with `highest`. `None` for an empty sample.
    fn of_sample(candidates: &[Ratings], most: Level, highest: Level) -> Option<Self> {
        let users = candidates.iter().step_by(candidates.len().div_ceil(SAMPLE_USERS).max(1));
        let sample = users.flat_map(|ratings| ratings.levels.iter().take(SAMPLE_RATINGS));
        let mut sample = Vec::from_iter(sample.copied());
        sample.sort_unstable();
        let mut by_frequency = Vec::from_iter(sample.chunk_by(|a, b| a == b));
        by_frequency.sort_by_key(|same| Reverse(same.len()));
        let scale_of = |levels: &[Level]| Scale::of(levels.iter().map(|&at| Rating(at.into())));
        let mut taken = Vec::new();
        for same in by_frequency.into_iter().take(FREQUENT_LEVELS) {
            taken.push(same[0]);
            if scale_of(&taken)?.levels > most.into() {
                taken.pop();
            }
        }
        let Scale { lowest, step, levels } = scale_of(&taken)?;
        let (lowest, step) = (lowest.0 as Level, step.0 as Level);
        // The sample may lack the rarest ratings, at the ends of the data's scale.
        let first = (lowest - 1) % step + 1;
        Some(match (highest - first) / step + 1 {
            all if all <= most => Self::new(first, step, all),
            _ => Self::new(lowest, step, levels as Level),
        })
    }

    /// A panel's level for one of the data's. It is meaningless for a level off this scale.
    #[inline(always)]
    pub fn narrow(&self, level: Level) -> Level {
        (((u64::from(level.wrapping_sub(self.lowest)) * self.reciprocal) >> 32) as Level)
            .wrapping_add(1)
    }

    /// The data's level for a panel's level, which must not be 0.
    #[inline(always)]
    pub fn widen(&self, level: Level) -> Level {
        self.lowest + (level - 1) * self.step
    }

    /// Whether panels can hold all of these levels of the data.
    #[inline]
    pub fn has_all(&self, levels: &[Level]) -> bool {
        let has = |&level: &Level| {
            let narrow = self.narrow(level);
            (1..=self.levels).contains(&narrow) && self.widen(narrow) == level
        };
        self.is_of_data || levels.iter().all(has)
    }

    /// The sum of a cut's levels in a panel.
    #[inline(always)]
    pub fn sum(&self, cut: &Cut) -> f64 {
        if self.is_of_data {
            return cut.sum as i64 as f64;
        }
        let length = u64::from(cut.length);
        ((cut.sum - length * u64::from(self.lowest)) / u64::from(self.step) + length) as f64
    }

    /// The sums of the data's levels, given those of a panel's.
    pub fn widen_sums(&self, sums: Sums<u64>) -> Sums<u64> {
        let step = i128::from(self.step);
        let zero = i128::from(self.lowest) - step;
        let Sums { n, x, y, xx, yy, xy } = sums.map(|&sum| i128::from(sum));
        let product = |both, a, b| step * step * both + step * zero * (a + b) + zero * zero * n;
        let (xx, yy, xy) = (product(xx, x, x), product(yy, y, y), product(xy, x, y));
        let (x, y) = (step * x + zero * n, step * y + zero * n);
        Sums { n, x, y, xx, yy, xy }.map(|&sum| sum as u64)
    }

    /// The candidates who have a rating off this scale, in order.
    pub fn strays(&self) -> &[u32] {
        &self.strays
    }

    #[inline(always)]
    pub fn is_stray(&self, candidate: u32) -> bool {
        self.is_stray.get(candidate as usize) == Some(&true)
    }
}
