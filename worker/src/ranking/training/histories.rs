//! Every user's training items, with the items renumbered by popularity.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Result, Trial};
use rayon::prelude::*;

use super::labels::{Label, Labels};
use crate::parallel::{Jagged, accumulate, places_in, sorted_by_key, try_map};
use crate::simd::prefetch_at;

/// With so many shards, the labels of all users would outweigh a shard's index.
const MANY_SHARDS: usize = 4;
/// Up to so many items, the table of their labels stays in the cache.
const FEW_ITEMS: u64 = 1 << 17;

/// The distinct items of each user who takes part, newest first, before any cut.
pub struct Histories<'a> {
    by_user: ByUser<'a>,
    pairs: usize,
    /// Each item's label, in id order. The items that nobody has come after all others.
    by_id: Vec<Label>,
    /// For each label that somebody has, the item.
    pub ids: Vec<ItemId>,
    /// For each label that somebody has, the number of users who have the item.
    pub popularity: Vec<u32>,
    /// The number of users who have exactly one item.
    pub users_with_one_item: usize,
}

/// Each user's items.
enum ByUser<'a> {
    Relabelled(Jagged<Label>),
    /// The store's own ids, which are looked up whenever they are read. That saves the memory.
    Stored(Vec<&'a [ItemId]>),
}

impl<'a> Histories<'a> {
    /// The histories for a trial that runs in so many `shards`.
    pub fn new(trial: &'a Trial, shards: usize) -> Result<Self> {
        let items_of = |user| Ok(trial.split(user)?.unwrap_or_default().training.items);
        let histories = try_map(trial.store.par_users(), items_of)?;
        let (users, summary) = (histories.len(), trial.store.summary());
        let count = |user: usize, counts: &mut [u32]| {
            histories[user].iter().for_each(|item| counts[item.index()] += 1)
        };
        let counts = accumulate(summary.items as usize, users, summary.ratings as usize, count);

        let most = counts.iter().copied().max().unwrap_or(0);
        let entry = |item: usize| (most - counts[item], ItemId(item as u32));
        let mut ids = sorted_by_key(most as usize + 1, counts.len(), entry);
        let by_id = places_in(&ids);
        ids.truncate(ids.partition_point(|item| counts[item.index()] > 0));
        let popularity = ids.par_iter().map(|item| counts[item.index()]).collect();

        let relabel = |user: usize, labels: &mut [Label]| {
            let items = labels.iter_mut().zip(histories[user]);
            items.for_each(|(label, item)| *label = by_id[item.index()]);
        };
        let users_with_one_item = histories.par_iter().filter(|items| items.len() == 1).count();
        let pairs = histories.par_iter().map(|items| items.len()).sum();
        let by_user = if Self::reads_store(summary.items, shards) {
            ByUser::Stored(histories)
        } else {
            ByUser::Relabelled(Jagged::with_lengths(users, |user| histories[user].len(), relabel))
        };
        Ok(Self { by_user, pairs, by_id, ids, popularity, users_with_one_item })
    }

    /// Whether, with so many `items` and `shards`, the histories are read from the store, not copied.
    pub fn reads_store(items: u64, shards: usize) -> bool {
        shards >= MANY_SHARDS && items <= FEW_ITEMS
    }

    /// A user's items, newest first. Empty for a user who is left out.
    #[inline(always)]
    pub fn of(&self, UserId(user): UserId) -> Labels<'_> {
        match &self.by_user {
            ByUser::Relabelled(labels) => labels.list(user as usize).into(),
            ByUser::Stored(items) => Labels::of_ids(items[user as usize], &self.by_id),
        }
    }

    /// Loads where a user's items are into the cache.
    #[inline(always)]
    pub fn prefetch(&self, UserId(user): UserId) {
        match &self.by_user {
            ByUser::Relabelled(labels) => labels.prefetch_start(user as usize),
            ByUser::Stored(items) => prefetch_at(items, user as usize),
        }
    }

    /// An item's label, if somebody has the item.
    pub fn label(&self, item: ItemId) -> Option<Label> {
        Some(self.by_id[item.index()]).filter(|&label| (label as usize) < self.items())
    }

    /// The number of items that somebody has.
    pub fn items(&self) -> usize {
        self.ids.len()
    }

    /// The number of the dataset's users, whether or not they take part.
    pub fn users(&self) -> u32 {
        match &self.by_user {
            ByUser::Relabelled(labels) => labels.count() as u32,
            ByUser::Stored(items) => items.len() as u32,
        }
    }

    /// The sum of all histories' lengths.
    pub fn pairs(&self) -> usize {
        self.pairs
    }
}
