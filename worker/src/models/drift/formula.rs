//! The drift model's biases and features, and how they add up to a prediction.
//!
//! Values are in levels. Floats are added in one fixed order, and no function but the square root
//! is used, so every machine gets the same bits.
//!
//! The features and constants were chosen on validation cases. There, `spread` gained 0.4% of MAE.
//! Other rates of fading, the user's median, the item's spread and popularity, and products of the
//! features gained 0.2% at most.

use std::sync::OnceLock;

use raisweep_common::store::{History, ItemId, UserId};
use raisweep_common::{Coefficients, Cut, Features, Level, Tally, Weight};
use rayon::prelude::*;

use super::coefficients::{NEIGHBOURS, dot};
use crate::parallel::{Grouped, Jagged};
use crate::simd::prefetch_at;

/// How often the users' and the items' biases are estimated in turn.
const ROUNDS: usize = 10;
/// A damping of `n` shrinks a mean as if it included `n` more observations of zero.
const ITEM_DAMPING: f64 = 2.0;
const USER_DAMPING: f64 = 3.0;
const RECENT_DAMPING: f64 = 10.0;
const NEIGHBOUR_DAMPING: f64 = 3.0;
const SPREAD_DAMPING: f64 = 5.0;
/// A rating's weight, as a share of the next newer rating's weight.
const FADE: f64 = 0.8;
/// Roughly the number of squared residuals that are held at once, until they are added in order.
const SQUARES_AT_ONCE: usize = 1 << 19;
/// The number of a history's items whose biases are prefetched.
const PREFETCHED: usize = 32;

/// The biases of one training set, and how to combine them with the rest.
#[derive(Debug, Clone)]
pub struct DriftFormula {
    /// The mean level.
    pub mean: f64,
    /// The coefficients, once they are fitted.
    pub fitted: OnceLock<Coefficients>,
    user_biases: Vec<f64>,
    item_biases: Vec<f64>,
    /// The root mean square of the residuals.
    pub spread: f64,
}

impl DriftFormula {
    /// Estimates the biases from every user's training ratings, in parallel. `histories` is in id
    /// order.
    pub fn new(histories: &[History], items: usize) -> Self {
        let raters = Grouped::new(items, histories.len(), |user| {
            let History { items, levels, .. } = histories[user];
            items.iter().zip(levels).map(move |(item, &level)| (item.0, user as u32, level))
        });
        let total = |item| raters.seconds[raters.places(item)].iter().copied().map(u64::from).sum();
        let totals: Vec<u64> = (0..items).into_par_iter().map(total).collect();
        let raters = Grouped::<_, Level> { seconds: Vec::new(), ..raters };
        let count = raters.firsts.len().max(1);
        let mean = totals.iter().sum::<u64>() as f64 / count as f64;

        let (mut user_biases, mut item_biases) = (vec![0.0; histories.len()], vec![0.0; items]);
        for round in 0..ROUNDS {
            item_biases.par_iter_mut().enumerate().for_each(|(item, bias)| {
                let raters = &raters.firsts[raters.places(item)];
                // In the first round, no user has a bias yet.
                let biased = if round == 0 { &[] } else { raters };
                let of_raters: f64 = biased.iter().map(|&user| user_biases[user as usize]).sum();
                let count = raters.len() as f64;
                *bias = (totals[item] as f64 - count * mean - of_raters) / (count + ITEM_DAMPING);
            });
            user_biases.par_iter_mut().enumerate().for_each(|(user, bias)| {
                prefetch_biases(&item_biases, histories.get(user + 1));
                let history = histories[user];
                let sum: f64 =
                    ratings(history).map(|(item, level)| level - mean - item_biases[item]).sum();
                *bias = sum / (history.items.len() as f64 + USER_DAMPING);
            });
        }
        let fitted = OnceLock::new();
        let mut drift = Self { mean, fitted, user_biases, item_biases, spread: 0.0 };
        drift.spread = (drift.sum_of_squares(histories, count) / count as f64).sqrt();
        drift
    }

    /// The sum of the squared residuals of `histories`, which have `count` ratings. The squares are
    /// found in parallel, but added in order.
    fn sum_of_squares(&self, histories: &[History], count: usize) -> f64 {
        let users_at_once = histories.len().div_ceil(count.div_ceil(SQUARES_AT_ONCE)).max(1);
        let squares = |(some, first): (&[History], usize)| {
            let fill = |at: usize, squares: &mut [f64]| {
                prefetch_biases(&self.item_biases, some.get(at + 1));
                let residuals = self.residuals(UserId((first + at) as u32), some[at]);
                squares.iter_mut().zip(residuals).for_each(|(square, of)| *square = of * of);
            };
            Jagged::with_lengths(some.len(), |at| some[at].items.len(), fill).into_values()
        };
        histories.chunks(users_at_once).zip((0..).step_by(users_at_once)).flat_map(squares).sum()
    }

    /// What each feature is multiplied by.
    #[inline]
    pub fn coefficients(&self) -> &Coefficients {
        self.fitted.get().unwrap_or(&Coefficients::PRIOR)
    }

    /// The level that the biases alone predict.
    #[inline]
    pub fn baseline(&self, user: UserId, item: ItemId) -> f64 {
        self.mean + self.user_biases[user.0 as usize] + self.item_biases[item.index()]
    }

    fn residuals(&self, user: UserId, history: History) -> impl Iterator<Item = f64> {
        ratings(history).map(move |(item, level)| level - self.baseline(user, ItemId(item as u32)))
    }

    /// For each user, the level from which their ratings' deviations count, in the units of
    /// [`Cut::deviation`]. An item's bias is the same for all its raters, so [`Self::features`]
    /// subtracts the item's bias from the raters' mean deviation instead.
    pub fn centres(&self) -> Vec<i64> {
        let centre = |bias| ((self.mean + bias) * (1u64 << Cut::DEVIATION_BITS) as f64) as i64;
        self.user_biases.par_iter().map(centre).collect()
    }

    /// The features that depend on the user alone, with 0 for the other features.
    pub fn profile(&self, user: UserId, training: History) -> Features {
        let (mut recent, mut weights, mut weight, mut squares) = (0.0, RECENT_DAMPING, 1.0, 0.0);
        for residual in self.residuals(user, training) {
            (recent, weights) = (recent + weight * residual, weights + weight);
            // Subnormal floats are slow, and would add nothing.
            weight = if weight > 1e-20 { weight * FADE } else { 0.0 };
            squares += residual * residual;
        }
        let count = training.items.len() as f64 + SPREAD_DAMPING;
        let spread = ((squares + SPREAD_DAMPING * self.spread * self.spread) / count).sqrt();
        [
            self.spread,
            self.user_biases[user.0 as usize],
            0.0,
            recent / weights,
            0.0,
            spread - self.spread,
        ]
    }

    /// Completes a [profile](Self::profile) with the features of `item`, whose raters add up to
    /// `tally`.
    #[inline]
    pub fn features(&self, mut profile: Features, item: ItemId, tally: &Tally) -> Features {
        let bias = self.item_biases[item.index()];
        profile[2] = bias;
        if tally.neighbours > 0 {
            profile[NEIGHBOURS] = (tally.deviation() - bias) * Self::trust(tally);
        }
        profile
    }

    /// How much the weighted mean of the neighbours' residuals counts in a prediction.
    pub fn neighbours_share(&self, tally: &Tally) -> f64 {
        self.coefficients().timed[NEIGHBOURS] * Self::trust(tally)
    }

    /// A factor from 0 to 1 that grows with the neighbours' total weight.
    fn trust(tally: &Tally) -> f64 {
        let weight = tally.weight as f64 / f64::from(Weight::ONE.0);
        weight / (weight + NEIGHBOUR_DAMPING)
    }

    /// The predicted level, before clipping.
    #[inline]
    pub fn predict(&self, features: &Features, is_timed: bool) -> f64 {
        let Coefficients { timed, untimed } = self.coefficients();
        self.mean + dot(if is_timed { timed } else { untimed }, features)
    }
}

/// Prefetches the biases of a history's first items, which in a large catalogue miss the cache.
fn prefetch_biases(item_biases: &[f64], history: Option<&History>) {
    let items = history.map_or(&[][..], |history| history.items);
    items.iter().take(PREFETCHED).for_each(|item| prefetch_at(item_biases, item.index()));
}

fn ratings(History { items, levels, .. }: History) -> impl Iterator<Item = (usize, f64)> {
    items.iter().zip(levels).map(|(item, &level)| (item.index(), level.into()))
}
