//! Counts the users whom a social network leaves without an influencer.

use raisweep_common::store::UserId;
use raisweep_common::{Grid, Result, Trial};
use raisweep_report::Reach;
use raisweep_worker::influencers;

/// The counts among these users. `None` without a network, and with categories.
pub(crate) fn reach(trial: &Trial, users: &[UserId]) -> Result<Option<Reach>> {
    let (Some(network), None) = (&trial.side_data.network, &trial.side_data.categories) else {
        return Ok(None);
    };
    let mut reach = Reach { users: users.len() as u64, ..Reach::default() };
    for &user in users {
        if influencers(trial, user, None, &Grid::full())?.is_empty() {
            let (sent, strongest) =
                (network.sent[user.0 as usize], network.ties.get(user.0).first());
            let is_strong =
                |count: u32| trial.plan.min_influence.is_exceeded_by(count.into(), sent);
            reach.without += 1;
            reach.too_weak += u64::from(strongest.is_some_and(|tie| !is_strong(tie.count)));
        }
    }
    Ok(Some(reach))
}
