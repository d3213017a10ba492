//! Eq. 4's sums for every item and several users at once, in one pass over the index of raters.
//!
//! With `k = all` on dense data, most users are most others' neighbours. So each rating is read once,
//! and multiplied by a vector of its rater's weights.

use raisweep_common::store::ItemId;
use raisweep_common::{Cut, Result, Tally};

use super::neighbour_set::{ItemTally, NeighbourSet};
use crate::shard::Shard;
use crate::simd::{Backend, Kernel, Simd, prefetch_at};
use crate::split_tallies::{MOST_TERMS, SplitTallies};

/// The number of users served by one pass. A rater's weights for all of them fill a cache line.
pub const USERS: usize = 16;
/// The cost of one rating in this pass, relative to one rating of a neighbour's history.
const RATING_COST: usize = 3;
/// The cost of one item in this pass, relative to one rating of a neighbour's history.
const ITEM_COST: usize = 100;
/// The largest catalogue for this pass. With a tally per item for each user, it needs about 100 MB.
const MOST_ITEMS: usize = 1 << 17;
/// How many raters ahead their weights are prefetched.
const AHEAD: usize = 32;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Weights([u32; USERS]);

/// Sums the neighbours' ratings for up to [`USERS`] users, one item's column at a time.
pub struct TalliesByItem<'s> {
    shard: &'s Shard<'s>,
    backend: Backend,
    /// The fewest neighbours that an item needs.
    least: usize,
    by_candidate: Vec<Weights>,
}

impl<'s> TalliesByItem<'s> {
    pub fn new(shard: &'s Shard, backend: Backend, least: usize) -> Self {
        Self { shard, backend, least, by_candidate: Vec::new() }
    }

    /// Whether the pass can serve these users, and is cheaper than reading their neighbours'
    /// histories. It never serves influencers, whose counts and categories it would ignore, because
    /// their shard has no index.
    pub fn is_faster_for(&self, sets: &[NeighbourSet]) -> bool {
        let (shard, items) = (self.shard, self.shard.store.summary().items as usize);
        let neighbours = sets.iter().flat_map(|set| &set.neighbours);
        let lengths = neighbours.map(|neighbour| shard.candidates.length(neighbour.user.0));
        shard.is_indexed()
            && shard.has_few_levels()
            && shard.search.plan.ranking_length().is_none()
            && items <= MOST_ITEMS
            && lengths.sum::<usize>() > RATING_COST * shard.raters.total() + ITEM_COST * items
    }

    /// Returns, for each of up to [`USERS`] users, the sums of each item that has enough neighbours
    /// and that the user has never rated.
    pub fn of(&mut self, sets: &[NeighbourSet]) -> Result<Vec<Vec<ItemTally>>> {
        self.by_candidate.clear();
        self.by_candidate.resize(self.shard.users.len(), Weights::default());
        // For each item, a bit for each user who rated it.
        let mut rated = vec![0u16; self.shard.store.summary().items as usize];
        for (user, set) in sets.iter().enumerate() {
            for neighbour in &set.neighbours {
                self.by_candidate[neighbour.user.0 as usize].0[user] =
                    neighbour.similarity.0 as u32;
            }
            let items = self.shard.trial.unpruned(set.user)?.training.items;
            items.iter().for_each(|item| rated[item.index()] |= 1 << user);
        }

        let mut predicted = vec![Vec::new(); sets.len()];
        let (raters, side_data) = (&self.shard.raters, &self.shard.trial.side_data);
        let items = raters.items().filter(|&item| raters.column(item).len() >= self.least);
        for item in items.filter(|&item| side_data.is_on_offer(item)) {
            let tallies = self.backend.run((&*self, item));
            for (user, (list, tally)) in predicted.iter_mut().zip(tallies).enumerate() {
                if tally.neighbours as usize >= self.least && rated[item.index()] >> user & 1 == 0 {
                    list.push((item, tally));
                }
            }
        }
        Ok(predicted)
    }

    #[inline(always)]
    fn tallies(&self, item: ItemId) -> [Tally; USERS] {
        let (raters, origins) = (&self.shard.raters, self.shard.origins());
        let (column, mut tallies) = (raters.column(item), [Tally::default(); USERS]);
        let later = raters.candidates(column.start..raters.total());
        for start in column.clone().step_by(MOST_TERMS) {
            let mut sums = SplitTallies::<USERS>::ZERO;
            for place in start..column.end.min(start + MOST_TERMS) {
                if let Some(&later) = later.get(place - column.start + AHEAD) {
                    prefetch_at(&self.by_candidate, later as usize);
                    prefetch_at(origins, later as usize);
                }
                let rater = raters.get(place);
                let deviation = Cut::raise(origins[rater.candidate as usize], rater.level);
                let weights = self.by_candidate[rater.candidate as usize].0;
                for (user, weight) in weights.into_iter().enumerate() {
                    sums.add(user, weight.into(), deviation);
                }
            }
            tallies.iter_mut().enumerate().for_each(|(user, tally)| *tally += sums.tally(user));
        }
        tallies
    }
}

impl Kernel for (&TalliesByItem<'_>, ItemId) {
    type Output = [Tally; USERS];

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        simd.enable(
            #[inline(always)]
            || self.0.tallies(self.1),
        )
    }
}
