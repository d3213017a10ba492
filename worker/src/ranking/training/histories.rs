//! Every user's training items, with the items renumbered by popularity.

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Result, Trial};
use rayon::prelude::*;

use crate::simd::prefetch_at;

/// The number of users that one thread handles at a time.
pub(super) const USERS_PER_CHUNK: usize = 1 << 12;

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
    /// User `u` has `labels[starts[u]..starts[u + 1]]`.
    starts: Vec<u32>,
    labels: Vec<Label>,
    /// Each item's label, in id order.
    by_id: Vec<Label>,
    /// For each label that somebody has, the item.
    pub ids: Vec<ItemId>,
    /// For each label that somebody has, the number of users who have the item.
    pub popularity: Vec<u32>,
}

impl Histories {
    pub fn new(trial: &Trial) -> Result<Self> {
        let items_of = |user| Ok(trial.split(user)?.unwrap_or_default().training.items);
        let histories: Vec<&[ItemId]> =
            trial.store.par_users().map(items_of).collect::<Result<_>>()?;
        let (mut starts, mut counts) = (vec![0], vec![0u32; trial.store.summary().items as usize]);
        for items in &histories {
            items.iter().for_each(|item| counts[item.index()] += 1);
            starts.push(starts[starts.len() - 1] + items.len() as u32);
        }
        let had = (0..).zip(&counts).filter(|(_, count)| **count > 0);
        let mut order = Vec::from_iter(had.map(|(item, &count)| (!count, ItemId(item))));
        radsort::sort_by_key(&mut order, |entry| entry.0);
        let mut by_id = vec![Label::MAX; counts.len()];
        (0..).zip(&order).for_each(|(label, (_, item))| by_id[item.index()] = label);

        let mut labels = vec![0; starts[histories.len()] as usize];
        let (mut rest, mut chunks) = (&mut labels[..], Vec::new());
        for users in histories.chunks(USERS_PER_CHUNK) {
            let rows = users.iter().map(|items| items.len()).sum::<usize>();
            chunks.push((users, rest.split_off_mut(..rows).expect("the rows were counted")));
        }
        chunks.into_par_iter().for_each(|(users, mut rest)| {
            for items in users {
                let own = rest.split_off_mut(..items.len()).expect("the rows were counted");
                own.iter_mut().zip(*items).for_each(|(label, item)| *label = by_id[item.index()]);
            }
        });
        let (popularity, ids) = order.into_iter().map(|(count, item)| (!count, item)).unzip();
        Ok(Self { starts, labels, by_id, ids, popularity })
    }

    /// A user's items, newest first. Empty for a user who is left out.
    #[inline(always)]
    pub fn of(&self, user: UserId) -> &[Label] {
        let user = user.0 as usize;
        &self.labels[self.starts[user] as usize..self.starts[user + 1] as usize]
    }

    /// Loads where a user's items are into the cache.
    #[inline(always)]
    pub fn prefetch(&self, user: UserId) {
        prefetch_at(&self.starts, user.0 as usize);
    }

    /// An item's label, if somebody has the item.
    pub fn label(&self, item: ItemId) -> Option<Label> {
        Some(self.by_id[item.index()]).filter(|&label| label != Label::MAX)
    }

    /// The number of items that somebody has.
    pub fn items(&self) -> usize {
        self.ids.len()
    }

    /// The number of the dataset's users, whether or not they take part.
    pub fn users(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// The sum of all histories' lengths.
    pub fn pairs(&self) -> usize {
        self.labels.len()
    }
}
