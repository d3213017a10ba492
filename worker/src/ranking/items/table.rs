//! The neighbours of the items that are worth finding once for all cases.

use std::num::NonZeroU32;
use std::sync::Mutex;

use raisweep_common::{Band, Monitor, Result, Trial};
use rayon::prelude::*;

use super::lists::NeighbourLists;
use super::search::Search;
use super::sets::ItemSets;
use crate::ranking::training::{Label, TrainingSet};
use crate::simd::Backend;

/// The most neighbours that are kept, over all items and stages. Each takes 8 bytes.
const MOST_KEPT: usize = 150_000_000;

/// An item's neighbours are kept if its number of users, times the number of cases that have it,
/// is at least this. A rarer item is seldom needed, since it seldom shares a user with a relevant
/// item, and is quick to work out.
const LEAST_DEMAND: u64 = 64;

/// The model `item-knn` in one band of a trial.
pub struct ItemNeighbours {
    pub(super) sets: ItemSets,
    /// For the first labels, the item's neighbours in every stage, if they are kept.
    kept: Vec<Option<Box<NeighbourLists>>>,
}

impl ItemNeighbours {
    /// Finds the neighbours that are worth keeping, in parallel.
    pub fn new(
        trial: &Trial,
        set: &TrainingSet,
        band: Band,
        k: NonZeroU32,
        backend: Backend,
        monitor: &Monitor,
    ) -> Result<Self> {
        let sets = ItemSets::new(set, band, k.get() as usize);
        let is_case =
            trial.each(|user, split| Ok((user, !trial.relevant(user, split)?.is_empty())))?;
        let mut uses = vec![0u32; set.histories.items()];
        for (user, _) in is_case.into_iter().filter(|entry| entry.1) {
            set.histories.of(user).iter().for_each(|&label| uses[label as usize] += 1);
        }
        let (mut room, mut wanted) = (MOST_KEPT, Vec::new());
        for (label, (&uses, &users)) in uses.iter().zip(&set.histories.popularity).enumerate() {
            if u64::from(uses) * u64::from(users) >= LEAST_DEMAND {
                let stages =
                    sets.stages.iter().filter(|stage| stage.size(label as Label) > 0).count();
                let Some(left) = room.checked_sub(stages * sets.k.min(set.histories.items()))
                else {
                    break;
                };
                room = left;
                wanted.push(label as Label);
            }
        }
        let mut kept = vec![None; wanted.last().map_or(0, |&last| last as usize + 1)];
        let work = Mutex::new((wanted.into_iter(), &mut kept));
        let lock = || work.lock().expect("nothing panics under this lock");
        // The most popular items take by far the longest, so each thread takes one item at a time.
        (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
            let (mut search, mut lists) = (Search::default(), NeighbourLists::default());
            std::iter::from_fn(|| lock().0.next()).try_for_each(|label| {
                search.find((set, &sets), label, 0..sets.stages.len(), backend, &mut lists);
                let found = Some(lists.clone().into());
                lock().1[label as usize] = found;
                monitor.check()
            })
        })?;
        Ok(Self { sets, kept })
    }

    /// An item's neighbours in every stage, if they are kept.
    #[inline(always)]
    pub(super) fn kept(&self, label: Label) -> Option<&NeighbourLists> {
        self.kept.get(label as usize)?.as_deref()
    }
}
