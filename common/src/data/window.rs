//! Which rows of a dataset are hidden, and which are left to learn from.

use std::num::NonZeroU32;

use crate::Timestamp;

/// One way to split every user's rows into training and hidden ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Window {
    /// Hides nothing.
    Whole,
    /// Hides each user's newest so many items, with all rows of those pairs.
    Last(NonZeroU32),
    /// Trains on what the file would have given at `start`, and hides the items that a user first
    /// rated after `start`. Rows after `end` play no part.
    Between {
        /// The last instant of the training rows.
        start: Timestamp,
        /// The last instant of the hidden rows. `None` runs to the end of the data.
        end: Option<Timestamp>,
    },
}

impl Window {
    /// The last instant whose rows play a part, unless all rows do.
    pub fn end(self) -> Option<Timestamp> {
        if let Self::Between { end, .. } = self { end } else { None }
    }
}
