//! The plan of each test of a sweep. The two tests have different defaults, so a trial gets a plan
//! of its own, with only the options that bear on its test.

use std::num::NonZeroU32;

use super::half_life::HalfLives;
use super::holdout::Holdout;
use super::options::Plan;
use super::ranker::{NamedModel, Ranker};
use crate::Grid;

/// The rating test's default for `--min-ratings`, which is the paper's.
const USUAL_MIN_RATINGS: NonZeroU32 = NonZeroU32::new(10).unwrap();

impl Plan {
    /// The plan of the rating test: this plan without the options of the ranking test.
    pub fn for_rating_test(&self) -> Self {
        let Self { models, top, half_lives, repeats, applies_to, .. } = Self::default();
        Self { models, top, half_lives, repeats, applies_to, ..self.clone() }
    }

    /// The plan of the ranking test of one model: this plan without the options of the rating test.
    pub fn for_ranker(&self, ranker: Ranker) -> Self {
        let (cuts, half_lives) = match (&self.cuts[..], &self.half_lives) {
            ([], None) => (vec![Grid::paper()], HalfLives::usual()),
            ([], Some(given)) if given.values().is_empty() => (vec![Grid::paper()], given.clone()),
            ([], Some(given)) => (vec![Grid::full()], given.clone()),
            (cuts, given) => (cuts.to_vec(), given.clone().unwrap_or_default()),
        };
        let Self { keep_at_least, horizon, validate, controls, seed, min_ratings, .. } = *self;
        let Self { tolerance, top, repeats, applies_to, .. } = *self;
        Self {
            cuts,
            half_lives: Some(half_lives).filter(|given| !given.values().is_empty()),
            models: Some(vec![NamedModel::Ranker(ranker)]),
            holdout: self.holdout.clone(),
            keep_at_least,
            horizon,
            validate,
            controls,
            seed,
            min_ratings,
            tolerance,
            top,
            repeats,
            applies_to,
            ..Self::default()
        }
    }

    /// The model of a plan from [`Self::for_ranker`]. `None` for the rating test's plan.
    pub fn ranker(&self) -> Option<Ranker> {
        if let Some([NamedModel::Ranker(one)]) = self.models.as_deref() { Some(*one) } else { None }
    }

    /// The holdout that was set, or else the test's default. The rating test has windows only for
    /// an age limit, because most users' last ratings are themselves older than the limit.
    pub fn holdout(&self) -> Holdout {
        let has_windows = self.ranker().is_some() || self.cuts_by_age();
        let usual = || if has_windows { Holdout::rolling() } else { Holdout::LAST };
        self.holdout.clone().unwrap_or_else(usual)
    }

    /// The `--min-ratings` that was set, or else the test's default.
    pub fn min_ratings(&self) -> NonZeroU32 {
        let usual = if self.ranker().is_some() { NonZeroU32::MIN } else { USUAL_MIN_RATINGS };
        self.min_ratings.unwrap_or(usual)
    }
}
