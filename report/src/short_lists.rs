//! How many lists of a caller's ranked model were shorter than they could have been.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::number::{grouped, percent};

/// A count of a model's lists, over all the fits for one dataset.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct ShortLists {
    /// The number of lists that were asked for.
    pub lists: u64,
    /// The number of lists with fewer than `--top` items, though the training rows had more to offer.
    pub short: u64,
}

impl fmt::Display for ShortLists {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of the model's {} lists ({}) had too few items that could be recommended, and their \
             empty places count as misses.",
            grouped(self.short),
            grouped(self.lists),
            percent(self.short as f64 / self.lists.max(1) as f64)
        )
    }
}
