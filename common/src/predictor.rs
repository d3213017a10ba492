//! From the tally of an item's raters to one user's prediction.

use crate::store::{History, ItemId, UserId};
use crate::{Cut, Drift, Features, Scale, Tally, Trial};

/// What a user brings to each of their predictions.
#[derive(Debug, Clone, Copy)]
pub enum Predictor<'a> {
    /// Eq. 4, 6 and 8: their mean level, plus the weighted mean of the neighbours' deviations.
    Mean(f64),
    /// The drift predictor, with their [profile](Drift::profile).
    Drift(&'a Drift, Features),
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

    /// The prediction's parts, by name and in rating points.
    pub fn terms(&self, item: ItemId, tally: &Tally, scale: &Scale) -> Vec<(&'static str, f64)> {
        let (mean, others) = match self {
            Self::Mean(mean) => (*mean, vec![("neighbours", tally.deviation())]),
            Self::Drift(drift, profile) => {
                let both =
                    drift.features(*profile, item, tally).into_iter().zip(drift.coefficients.timed);
                (drift.mean, Drift::TERMS.into_iter().zip(both.map(|(a, b)| a * b)).collect())
            }
        };
        let others = others.into_iter().map(|(name, levels)| (name, levels * scale.step.value()));
        [("mean", scale.value(mean))].into_iter().chain(others).collect()
    }

    /// Orders one user's predictions. For a mean it is exact, so that no rounding of floats can part
    /// two that are equal.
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

impl Trial {
    /// For lists: the predictor of a user with these surviving ratings.
    pub fn predictor(&self, user: UserId, training: History, cut: &Cut) -> Predictor<'_> {
        match &self.drift {
            Some(drift) => Predictor::Drift(drift, drift.profile(user, training)),
            None => Predictor::Mean(cut.mean()),
        }
    }

    /// A predicted level as a rating, clipped to the scale.
    pub fn rating(&self, level: f64) -> f64 {
        self.bounds.clip(self.scale.value(level))
    }
}
