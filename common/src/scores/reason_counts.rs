//! The cases without a prediction, counted by reason.

use std::ops::{AddAssign, SubAssign};

use crate::Reason;

/// A count for each of [`Reason::ALL`] but the last, whose count is whatever remains. Checkpoints
/// and stored reports hold these same counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ReasonCounts(pub [i64; Reason::ALL.len() - 1]);

impl ReasonCounts {
    /// Counts one case that has no prediction for `reason`.
    #[inline]
    pub fn of(reason: Reason) -> Self {
        Self(std::array::from_fn(|at| i64::from(Reason::ALL[at] == reason)))
    }

    /// The reasons that are counted, each with its count.
    pub fn entries(self) -> impl Iterator<Item = (Reason, i64)> {
        Reason::ALL.into_iter().zip(self.0)
    }

    /// How many cases have no prediction for `reason`, if `total` have none for any reason.
    pub fn get(self, reason: Reason, total: u64) -> u64 {
        match self.entries().find(|entry| entry.0 == reason) {
            Some((_, count)) => count as u64,
            None => total.saturating_sub(self.0.iter().sum::<i64>() as u64),
        }
    }

    /// Whether the counts could be those of `total` cases without a prediction.
    pub fn fit_within(self, total: i64) -> bool {
        let take = |rest: i64, &count: &i64| (0..=rest).contains(&count).then(|| rest - count);
        self.0.iter().try_fold(total, take).is_some()
    }
}

impl AddAssign for ReasonCounts {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours += theirs);
    }
}

impl SubAssign for ReasonCounts {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours -= theirs);
    }
}
