//! How many users a social network leaves without an influencer.

use raisweep_common::Plan;
use serde::{Deserialize, Serialize};

use crate::number::{counted, grouped};

/// Counts the users who have no influencer, in a network without categories.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reach {
    /// The users who were looked at.
    pub users: u64,
    /// The users among them who have no influencer.
    pub without: u64,
    /// The users without an influencer who have ties, but none that passes the threshold.
    pub too_weak: u64,
}

impl Reach {
    /// The counts of two groups of users together.
    pub fn plus(self, other: Self) -> Self {
        Self {
            users: self.users + other.users,
            without: self.without + other.without,
            too_weak: self.too_weak + other.too_weak,
        }
    }

    /// Returns a warning if most of the users have no influencer.
    pub fn warning(&self, plan: &Plan) -> Option<String> {
        let Self { users, without, too_weak } = *self;
        let threshold = plan.min_influence;
        if without <= users / 2 {
            return None;
        }
        let most =
            format!("Most have no influencer: {} of {}.", grouped(without), counted(users, "user"));
        Some(match (users, too_weak) {
            (1, 1) => format!(
                "This user has no influencer, since no tie is stronger than {threshold}; try \
                 --min-influence 0."
            ),
            (1, _) => "This user has no influencer.".into(),
            (_, 0) => {
                format!("{most} They have no tie to another user with ratings to learn from.")
            }
            _ => format!(
                "{most} For {} of them, no tie is stronger than the threshold of {threshold}, \
                 which is usual on a plain list of friends; try --min-influence 0.",
                grouped(too_weak)
            ),
        })
    }
}
