//! A user who gets a list.

use raisweep_common::store::{History, ItemId, UserId};
use raisweep_common::{AppliesTo, Result, Timestamp, Trial};

use crate::ranking::training::{Histories, Label};

/// A user's query, and the items that their list leaves out.
pub struct ListTarget {
    pub user: UserId,
    /// Whether the dataset has the user.
    pub is_known: bool,
    /// The query's items that some training row has, newest first, and the time of each.
    pub query: Vec<Label>,
    pub times: Vec<Timestamp>,
    /// The number of the query's other items.
    pub unlabelled: u32,
    /// The time of the query's newest row.
    pub newest: Timestamp,
    pub left_out: Vec<Label>,
}

impl ListTarget {
    pub fn new(trial: &Trial, histories: &Histories, user: UserId) -> Result<Self> {
        let is_known = u64::from(user.0) < trial.store.summary().users;
        let (own, whole) = match is_known {
            true => {
                (trial.for_lists(user, AppliesTo::Query)?.training, trial.unpruned(user)?.training)
            }
            false => <(History, History)>::default(),
        };
        let label = |&item: &ItemId| histories.label(item);
        let count = own.items.len();
        let (mut query, mut times) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (item, &time) in own.items.iter().zip(own.times) {
            if let Some(label) = label(item) {
                query.push(label);
                times.push(time);
            }
        }

        // A vector that grows makes the threads wait for each other in the allocator.
        let excluded = trial.side_data.excluded_for(user);
        let mut left_out = Vec::with_capacity(excluded.len() + whole.items.len());
        left_out.extend(excluded.iter().filter_map(label));
        if !trial.plan.repeats {
            left_out.extend(&query);
            left_out.extend(whole.items[count..].iter().filter_map(label));
        }
        let unlabelled = (count - query.len()) as u32;
        let newest = own.times.first().copied().unwrap_or(Timestamp(0));
        Ok(Self { user, is_known, query, times, unlabelled, newest, left_out })
    }
}
