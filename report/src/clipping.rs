//! How many of an external model's scores were clipped to the rating scale.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::number::{grouped, percent};

/// A count of a model's scores, over all the calls for one dataset.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clipping {
    /// The number of scores that the model gave, not counting missing ones.
    pub scores: u64,
    /// The number of scores that lay outside the scale.
    pub clipped: u64,
}

impl fmt::Display for Clipping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of the model's {} scores ({}) lay outside the scale, and were clipped to it.",
            grouped(self.clipped),
            grouped(self.scores),
            percent(self.clipped as f64 / self.scores.max(1) as f64)
        )
    }
}
