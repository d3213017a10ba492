//! The neighbours of the items that are worth finding once for all cases.

use std::num::NonZeroU32;
use std::ops::AddAssign;
use std::sync::Mutex;

use bytemuck::Zeroable;
use raisweep_common::store::UserId;
use raisweep_common::{Band, Monitor, Result, Trial};
use rayon::prelude::*;

use super::lists::NeighbourLists;
use super::search::Search;
use super::sets::ItemSets;
use crate::parallel::{accumulate, try_map};
use crate::ranking::training::{Label, TrainingSet, UserCut};
use crate::simd::Backend;

/// The most neighbours that are kept, over all items and stages. Each takes 8 bytes.
pub(super) const MOST_KEPT: usize = 150_000_000;

/// An item's neighbours are kept if its number of users, times its [`demand`], is at least this. A
/// rarer item is seldom needed, since it seldom shares a user with a relevant item, and is quick to
/// work out.
const LEAST_DEMAND: u64 = 200;

/// Among at most so many items, most share a user with a relevant one, so far less demand is enough.
const FEW_ITEMS: usize = 30_000;
const LEAST_DEMAND_AMONG_FEW: u64 = 4;

/// A case's relevant items add to the demand for its query's items, up to so many.
const MOST_DEMAND_OF_CASE: usize = 4;

/// The model `item-knn` in one band of a trial.
pub struct ItemNeighbours {
    pub(super) sets: ItemSets,
    /// For the first labels, the item's neighbours, if they are kept.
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
        let demand = demand(trial, set, band)?;
        let has_few_items = set.histories.items() <= FEW_ITEMS;
        let least = if has_few_items { LEAST_DEMAND_AMONG_FEW } else { LEAST_DEMAND };
        let (mut room, mut wanted) = (MOST_KEPT, Vec::new());
        for (label, (&Demand { uses, depth }, &users)) in
            (0..).zip(demand.iter().zip(&set.histories.popularity))
        {
            if u64::from(uses) * u64::from(users) >= least {
                let stages = &sets.stages[..=sets.stage_of(depth.min(band.span.end) - 1)];
                let lists = stages.iter().filter(|stage| stage.size(label) > 0).count();
                let Some(left) = room.checked_sub(lists * sets.k.min(set.histories.items())) else {
                    break;
                };
                room = left;
                wanted.push((label, 0..stages.len()));
            }
        }
        let mut kept = vec![None; wanted.last().map_or(0, |last| last.0 as usize + 1)];
        let work = Mutex::new((wanted.into_iter(), &mut kept));
        let lock = || work.lock().expect("nothing panics under this lock");
        // The most popular items take by far the longest, so each thread takes one item at a time.
        (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
            let (mut search, mut lists) = (Search::default(), NeighbourLists::default());
            std::iter::from_fn(|| lock().0.next()).try_for_each(|(label, stages)| {
                search.find((set, &sets), label, stages, backend, &mut lists);
                let found = Some(lists.clone().into());
                lock().1[label as usize] = found;
                monitor.check()
            })
        })?;
        Ok(Self { sets, kept })
    }

    /// An item's neighbours, if they are kept. They cover each stage in which a query has the item.
    #[inline(always)]
    pub(super) fn kept(&self, label: Label) -> Option<&NeighbourLists> {
        self.kept.get(label as usize)?.as_deref()
    }
}

/// How much the cases need an item's neighbours in a band.
#[derive(Clone, Copy, Zeroable)]
struct Demand {
    /// The relevant items of the cases whose query has the item in some setting of the band.
    uses: u32,
    /// The greatest depth of the item in those queries.
    depth: u16,
}

impl AddAssign for Demand {
    fn add_assign(&mut self, more: Self) {
        (self.uses, self.depth) = (self.uses.saturating_add(more.uses), self.depth.max(more.depth));
    }
}

/// The demand for each label.
fn demand(trial: &Trial, set: &TrainingSet, band: Band) -> Result<Vec<Demand>> {
    let grid = trial.series[band.series].grid();
    let queries = try_map(trial.store.par_users(), |user| {
        let split = trial.split(user)?.unwrap_or_default();
        Ok(match trial.relevant(user, split)?.len().min(MOST_DEMAND_OF_CASE) as u32 {
            0 => (0, Vec::new()),
            uses => (uses, UserCut::of_query(trial, user, split, grid)?),
        })
    })?;
    let histories = &set.histories;
    Ok(accumulate(histories.items(), queries.len(), histories.pairs(), |user, demand| {
        let (uses, ref cuts) = queries[user];
        for (places, depth) in UserCut::layers(cuts).filter(|layer| layer.1 > band.span.start) {
            for label in histories.of(UserId(user as u32)).at(places).iter() {
                demand[label as usize] += Demand { uses, depth };
            }
        }
    }))
}
