//! The holdout: which ratings are hidden, and which are left to learn from.

use crate::store::{History, ItemId, Store, UserId};
use crate::{Cut, Interval, Level, Plan, Result, cuts};

/// A user's history, split by the holdout.
#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    /// The ratings to learn from.
    pub history: History<'a>,
    hidden: History<'a>,
}

impl<'a> Training<'a> {
    /// Hides the user's newest rating. `None` for a user with too few ratings.
    pub fn of(store: &'a Store, plan: &Plan, user: UserId) -> Result<Option<Self>> {
        if store.length(user)? < plan.min_ratings.get() as usize {
            return Ok(None);
        }
        let (hidden, history) = store.history(user)?.split_at(1);
        Ok(Some(Self { history, hidden }))
    }

    /// The item of the hidden rating.
    pub fn hidden_item(&self) -> ItemId {
        self.hidden.items[0]
    }
}

/// A hidden rating to predict, with what is known of its user, the *target*.
#[derive(Debug, Clone)]
pub struct Case<'a> {
    /// The target.
    pub user: UserId,
    /// The hidden rating's item.
    pub item: ItemId,
    /// The target's training ratings.
    pub history: History<'a>,
    /// The cuts of `history`, shortest first.
    pub cuts: Vec<Cut>,
    /// The hidden rating. Only scoring may see it.
    pub(crate) level: Level,
    /// The time since the newest training rating.
    pub(crate) pause: Option<Interval>,
}

impl<'a> Case<'a> {
    /// The test cases of these users, in their order.
    pub fn of_users(store: &'a Store, plan: &Plan, users: &[UserId]) -> Result<Vec<Self>> {
        let mut cases = Vec::with_capacity(users.len());
        for &user in users {
            if let Some(training @ Training { history, hidden }) = Training::of(store, plan, user)?
            {
                cases.push(Self {
                    user,
                    item: training.hidden_item(),
                    history,
                    cuts: cuts(history, &plan.grid).collect(),
                    level: hidden.levels[0],
                    pause: history.times.first().map(|time| time.gap(hidden.times[0])),
                });
            }
        }
        Ok(cases)
    }
}
