//! What the drift predictor is fitted on, and what the fit finds. Workers make the examples, and the
//! coordinator fits the coefficients to them.

/// The names of the [`Features`].
pub const TERMS: [&str; 6] = ["offset", "user", "item", "recent", "neighbours", "spread"];

/// The terms of a prediction, which is the mean plus their weighted sum.
pub type Features = [f64; TERMS.len()];

/// A rating that was hidden from the training set of its features.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Example {
    /// What the predictor sees.
    pub features: Features,
    /// The rating's level, minus the training set's mean level.
    pub target: f64,
    /// Whether the rating is the lowest of the scale, and whether it is the highest.
    pub is_at_end: [bool; 2],
    /// The root mean square of the residuals in the whole training set, which is the same for all of
    /// a trial's examples.
    pub spread: f64,
}

/// What each feature is multiplied by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Coefficients {
    /// The coefficients of `drift`.
    pub timed: Features,
    /// The coefficients of `drift-untimed`, which does without the recent ratings.
    pub untimed: Features,
}

impl Coefficients {
    /// The coefficients before any fitting. Ridge regression draws the fitted coefficients toward
    /// the prior.
    pub const PRIOR: Self =
        Self { timed: [0.0, 1.0, 1.0, 1.0, 1.0, 0.0], untimed: [0.0, 1.0, 1.0, 0.0, 1.0, 0.0] };
}
