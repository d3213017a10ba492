//! How a model wants its neighbours found.

use raisweep_common::store::UserId;
use raisweep_common::{Cut, Level, Plan};

/// What the kernels need to know of a model.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The options for neighbours: the similarity, the least overlap, `k` and its scope.
    pub plan: &'a Plan,
    /// For each user, the level from which their ratings' deviations count, in the units of
    /// [`Cut::deviation`]. Without these, deviations count from the mean of the user's cut.
    pub centres: Option<&'a [i64]>,
}

impl<'a> Search<'a> {
    /// The search that the user's options ask for.
    pub fn of_plan(plan: &'a Plan) -> Self {
        Self { plan, centres: None }
    }

    /// How far a neighbour's rating lies from what is usual for that neighbour.
    #[inline]
    pub fn deviation(&self, user: UserId, cut: &Cut, level: Level) -> i64 {
        match self.centres {
            Some(centres) => Cut::raise(-centres[user.0 as usize], level),
            None => cut.deviation(level),
        }
    }
}
