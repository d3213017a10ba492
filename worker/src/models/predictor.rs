//! From the tally of an item's raters to one user's prediction.

use std::cmp::Reverse;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Cut, Features, Scale, TERMS, Tally};

use super::drift::formula::DriftFormula;

/// The part of a prediction that depends on the user alone, and so serves for every item.
#[derive(Debug, Clone, Copy)]
pub enum Predictor<'a> {
    /// Eq. 4, 6 and 8: the user's mean level, plus the weighted mean of the neighbours' deviations.
    Mean(f64),
    /// The drift predictor, with the features that depend on the user alone.
    Drift(&'a DriftFormula, Features),
}

impl Predictor<'_> {
    /// The predicted level, before clipping.
    #[inline]
    pub fn level(&self, item: ItemId, tally: &Tally) -> f64 {
        match self {
            Self::Mean(mean) => mean + tally.deviation(),
            Self::Drift(drift, profile) => {
                drift.predict(&drift.features(*profile, item, tally), true)
            }
        }
    }

    /// The level from which a neighbour's rating of an item deviates. `cut` is the neighbour's cut.
    pub fn usual_level(&self, neighbour: UserId, cut: &Cut, item: ItemId) -> f64 {
        match self {
            Self::Mean(_) => cut.mean(),
            Self::Drift(drift, _) => drift.baseline(neighbour, item),
        }
    }

    /// How much the weighted mean of the neighbours' deviations counts in a prediction.
    pub fn neighbours_share(&self, tally: &Tally) -> f64 {
        match self {
            Self::Mean(_) => 1.0,
            Self::Drift(drift, _) => drift.neighbours_share(tally),
        }
    }

    /// The prediction's parts, by name and in rating points.
    pub fn terms(&self, item: ItemId, tally: &Tally, scale: &Scale) -> Vec<(&'static str, f64)> {
        let (mean, others) = match self {
            Self::Mean(mean) => (*mean, vec![("neighbours", tally.deviation())]),
            Self::Drift(drift, profile) => {
                let both = drift
                    .features(*profile, item, tally)
                    .into_iter()
                    .zip(drift.coefficients().timed);
                (drift.mean, TERMS.into_iter().zip(both.map(|(a, b)| a * b)).collect())
            }
        };
        let others = others.into_iter().map(|(name, levels)| (name, levels * scale.step.value()));
        [("mean", scale.value(mean))].into_iter().chain(others).collect()
    }

    /// A key that sorts a list: by the prediction before clipping, then by more neighbours, then by
    /// id.
    pub fn place_in_list(&self, item: ItemId, tally: &Tally) -> impl Ord + use<> {
        (Reverse((self.ranking_score(item, tally), tally.neighbours)), item)
    }

    /// A key by which one user's predictions are ordered. For [`Self::Mean`] the key is computed in
    /// integers, so that equal predictions always tie.
    pub fn ranking_score(&self, item: ItemId, tally: &Tally) -> i128 {
        match self {
            Self::Mean(_) => {
                (tally.weighted + i128::from(tally.weight / 2)).div_euclid(tally.weight.into())
            }
            Self::Drift(..) => {
                (self.level(item, tally) * (1u64 << Cut::DEVIATION_BITS) as f64) as i128
            }
        }
    }
}
