//! The models that a sweep can test, as plans and results name them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A way to predict ratings. `raisweep-worker` implements each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelKind {
    /// The paper's user-kNN (Eq. 3 and 4).
    Pearson,
    /// Predicts from the people whom a user writes to most (Eq. 5 and 6).
    Social,
    /// Predicts from the influencers who share an interest in the item's categories (Eq. 7 and 8).
    SocialByCategory,
    /// Fades old ratings, where pruning drops them.
    Drift,
    /// A function of the caller's, which is fitted anew for each setting.
    External,
    /// A model of the ranking test: the [one](crate::Plan::ranker) that the trial's plan names.
    Ranker,
}

impl ModelKind {
    /// The built-in model for a dataset with or without a social network and categories.
    pub fn for_side_data(has_network: bool, has_categories: bool) -> Self {
        match (has_network, has_categories) {
            (false, _) => Self::Pearson,
            (true, false) => Self::Social,
            (true, true) => Self::SocialByCategory,
        }
    }

    /// Whether every prediction of the model has at least one neighbour behind it.
    pub fn needs_neighbours(self) -> bool {
        !matches!(self, Self::Drift | Self::External)
    }

    /// The rows that the model adds to the results when it is tested beside another model.
    pub fn variants(self) -> &'static [ModelVariant] {
        match self {
            Self::Drift => &[ModelVariant::Drift, ModelVariant::UntimedDrift],
            _ => &[],
        }
    }
}

/// Names the model in a message, with the flags that choose it.
impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pearson => "user-kNN on ratings (--model pearson)",
            Self::Social => "influencers (--social)",
            Self::SocialByCategory => "influencers by category (--social with --categories)",
            Self::Drift => "the drift predictor (--drift)",
            Self::External => "a model of your own",
            Self::Ranker => "the ranked models (such as --model user-knn)",
        })
    }
}

/// A form of a model that is tested on the full history, against the sweep's main model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelVariant {
    /// The drift predictor.
    Drift,
    /// The drift predictor without regard to the order of the ratings.
    UntimedDrift,
}

impl fmt::Display for ModelVariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Drift => "drift",
            Self::UntimedDrift => "drift-untimed",
        })
    }
}
