//! How much of an outside model's answer was changed to fit the scale.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::number::{grouped, percent};

/// A count of a model's scores, over all the calls for one dataset.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clipping {
    /// The scores that it gave, without the missing ones.
    pub scores: u64,
    /// Those that lay outside the scale.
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
