//! When a user was active. An older row of a repeated pair gives no rating, but it shows that the
//! user was there, so a pause is a gap between any two of their rows.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::{Interval, Timestamp};

/// The times of one user's rows. Each list goes from the newest to the oldest.
#[derive(Debug, Clone, Copy, Default)]
pub struct Activity<'a> {
    /// The newest row of each item.
    pub ratings: &'a [Timestamp],
    /// The older rows of repeated items.
    pub repeats: &'a [Timestamp],
}

impl<'a> Activity<'a> {
    /// The activity of a user who repeats no item.
    pub fn without_repeats(ratings: &'a [Timestamp]) -> Self {
        Self { ratings, repeats: &[] }
    }

    /// The times of all rows, newest first.
    #[inline]
    pub fn rows(self) -> Cow<'a, [Timestamp]> {
        if self.repeats.is_empty() {
            return self.ratings.into();
        }
        let mut rows = [self.ratings, self.repeats].concat();
        // A stable sort finds the two sorted runs, and only merges them.
        rows.sort_by_key(|&time| Reverse(time));
        rows.into()
    }

    /// For each rating, the longest gap between any two rows from the next newer rating back to it.
    pub fn longest_gaps(self) -> Vec<Interval> {
        let mut repeats = self.repeats.iter().peekable();
        let mut newer = self.ratings.first().copied().unwrap_or(Timestamp(0));
        let longest = |rating: &Timestamp| {
            let between = std::iter::from_fn(|| repeats.next_if(|&time| time > rating));
            let gaps =
                between.chain([rating]).map(|&time| time.gap(std::mem::replace(&mut newer, time)));
            gaps.fold(Interval(0), Interval::max)
        };
        self.ratings.iter().map(longest).collect()
    }
}
