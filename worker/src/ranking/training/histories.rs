//! Every user's training items, with the items renumbered by popularity.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Result, Trial};
use rayon::prelude::*;

use crate::parallel::{Jagged, accumulate, places_in, sorted_by_key, try_map};

/// An item's place in the order of popularity on the full history, ties by id. Arrays by label keep
/// the items that are used most in few cache lines.
pub type Label = u32;

/// Calls `visit` with each label as an index. Reading eight labels at a time lets the CPU overlap
/// the updates that `visit` makes to an array.
#[inline(always)]
pub fn for_each_label(labels: &[Label], mut visit: impl FnMut(usize)) {
    let (eights, rest) = labels.as_chunks::<8>();
    for &eight in eights {
        for label in eight {
            visit(label as usize);
        }
    }
    rest.iter().for_each(|&label| visit(label as usize));
}

/// The distinct items of each user who takes part, newest first, before any cut.
pub struct Histories {
    /// Each user's items.
    labels: Jagged<Label>,
    /// Each item's label, in id order. The items that nobody has come after all others.
    by_id: Vec<Label>,
    /// For each label that somebody has, the item.
    pub ids: Vec<ItemId>,
    /// For each label that somebody has, the number of users who have the item.
    pub popularity: Vec<u32>,
    /// The number of users who have exactly one item.
    pub users_with_one_item: usize,
}

impl Histories {
    pub fn new(trial: &Trial) -> Result<Self> {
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
        let labels = Jagged::with_lengths(users, |user| histories[user].len(), relabel);
        let users_with_one_item = histories.par_iter().filter(|items| items.len() == 1).count();
        Ok(Self { labels, by_id, ids, popularity, users_with_one_item })
    }

    /// A user's items, newest first. Empty for a user who is left out.
    #[inline(always)]
    pub fn of(&self, user: UserId) -> &[Label] {
        self.labels.list(user.0 as usize)
    }

    /// Loads where a user's items are into the cache.
    #[inline(always)]
    pub fn prefetch(&self, user: UserId) {
        self.labels.prefetch_start(user.0 as usize);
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
        self.labels.count() as u32
    }

    /// The sum of all histories' lengths.
    pub fn pairs(&self) -> usize {
        self.labels.values().len()
    }
}
