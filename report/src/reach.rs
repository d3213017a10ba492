//! How many users a social network leaves without an influencer.

use raisweep_common::store::UserId;
use raisweep_common::{Grid, Kind, Plan, Result, Trial};
use serde::{Deserialize, Serialize};

use crate::number::{counted, grouped};

/// Of some users, those who have no influencer, where categories play no part.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reach {
    users: u64,
    without: u64,
    /// Those of them who have ties, but none that passes the threshold.
    too_weak: u64,
}

impl Reach {
    /// `None` without a network, and with categories.
    pub fn of(trial: &Trial, users: &[UserId]) -> Result<Option<Self>> {
        let (Some(network), None) = (&trial.side_data.network, &trial.side_data.categories) else {
            return Ok(None);
        };
        let mut reach = Self { users: users.len() as u64, ..Self::default() };
        for &user in users {
            if trial.influencers(user, None, &Grid::full())?.is_empty() {
                let least = Kind::Share.number(trial.plan.influence.threshold);
                let strongest = network.ties.get(user.0).first();
                reach.without += 1;
                reach.too_weak += u64::from(
                    strongest.is_some_and(|tie| network.strength(user, tie.count) <= least),
                );
            }
        }
        Ok(Some(reach))
    }

    /// What to say if most have none.
    pub fn warning(&self, plan: &Plan) -> Option<String> {
        let Self { users, without, too_weak } = *self;
        let threshold = Kind::Share.spell(plan.influence.threshold);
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
