//! Computes Eq. 4's sums for every item by reading the histories of one user's neighbours, the best
//! neighbour first.
//!
//! Popular items soon have their `k` neighbours. The histories are sorted by rarity, so an ever
//! shorter prefix of each needs to be read.

use std::num::NonZeroU32;

use raisweep_common::store::ItemId;
use raisweep_common::{Cut, Level, Result, Tally};

use super::neighbour_set::{ItemTally, NeighbourSet, counts_for};
use crate::shard::{ByRarity, Shard};
use crate::simd::prefetch_at;
use crate::weighted_neighbour::WeightedNeighbour;

/// The cost of reading one entry of an item's column, relative to one rating of a history.
const INDEX_COST: usize = 8;

/// How many neighbours ahead their histories are prefetched.
const AHEAD: usize = 8;
/// The place of a candidate who is not a neighbour.
const NOWHERE: u32 = u32::MAX;

/// Buffers for summing one user's neighbours' ratings, which are reset after each user. Items are
/// indexed by slot, which without `by_rarity` is the item's id.
pub struct TalliesByHistory<'s> {
    shard: &'s Shard<'s>,
    by_rarity: Option<&'s ByRarity>,
    k: i64,
    /// The fewest neighbours that an item needs.
    least: i64,
    /// Each item's sums. An item that must not be recommended starts with a count of `k`
    /// neighbours, so nothing is added to it.
    by_slot: Vec<Tally>,
    /// The slots that have a neighbour.
    touched: Vec<u32>,
    /// Each candidate's index among the user's neighbours, or [`NOWHERE`].
    places: Vec<u32>,
    /// `place << 32 | level` for the raters that [`Self::fill_from_index`] finds.
    found: Vec<u64>,
}

impl<'s> TalliesByHistory<'s> {
    pub fn new(shard: &'s Shard, least: NonZeroU32) -> Self {
        let (items, k) = (shard.store.summary().items as usize, shard.search.plan.ranking_length());
        let least = least.get().into();
        let mut tallies = Self {
            shard,
            by_rarity: (shard.is_indexed() && shard.has_few_levels())
                .then(|| shard.by_rarity(least)),
            k: k.unwrap_or(u32::MAX).into(),
            least,
            by_slot: vec![Tally::default(); items],
            touched: Vec::new(),
            places: vec![NOWHERE; shard.users.len()],
            found: Vec::new(),
        };
        for (&is_wanted, item) in shard.trial.side_data.on_offer.iter().flatten().zip(0..) {
            tallies.of_item(ItemId(item)).neighbours = if is_wanted { 0 } else { tallies.k };
        }
        tallies
    }

    fn of_item(&mut self, item: ItemId) -> &mut Tally {
        &mut self.by_slot[self.by_rarity.map_or(item.0, |of| of.slots.of(item)) as usize]
    }

    /// Returns the sums of each item that has enough neighbours and that the user has never rated.
    pub fn of(&mut self, set: &mut NeighbourSet) -> Result<Vec<ItemTally>> {
        let (rated, k) = (self.shard.trial.unpruned(set.user)?.training.items, self.k);
        let close = |&item: &ItemId| std::mem::replace(&mut self.of_item(item).neighbours, k);
        let before = Vec::from_iter(rated.iter().map(close));

        set.neighbours.retain(|neighbour| neighbour.weight() != 0);
        if set.neighbours.len() as i64 > k {
            WeightedNeighbour::sort_neighbours(&mut set.neighbours);
        }
        match self.by_rarity {
            Some(by_rarity) => self.add_rare_first(by_rarity, &set.neighbours),
            None => self.add_whole_histories(set),
        }

        rated
            .iter()
            .zip(before)
            .rev()
            .for_each(|(&item, count)| self.of_item(item).neighbours = count);
        let Self { by_rarity, by_slot, touched, least, .. } = self;
        let take = |slot: u32| {
            let tally = std::mem::take(&mut by_slot[slot as usize]);
            let item = || by_rarity.map_or(ItemId(slot), |of| of.slots.items()[slot as usize]);
            (tally.neighbours >= *least).then(|| (item(), tally))
        };
        Ok(touched.drain(..).filter_map(take).collect())
    }

    /// Adds a neighbour's ratings, and returns how many were skipped because the item already had
    /// `k` neighbours. The skipping uses no branch, since the CPU could not predict one.
    #[inline(always)]
    fn add(
        &mut self,
        neighbour: &WeightedNeighbour,
        origin: i64,
        ratings: impl Iterator<Item = (u32, Level)>,
    ) -> usize {
        let (by_slot, k, weight, mut wasted) =
            (&mut self.by_slot[..], self.k, neighbour.weight(), 0);
        for (slot, level) in ratings {
            let tally = &mut by_slot[slot as usize];
            if tally.neighbours == 0 {
                self.touched.push(slot);
            }
            let counts = i64::from(tally.neighbours < k);
            *tally += Tally {
                neighbours: counts,
                ..Tally::of(weight & -counts, Cut::raise(origin, level))
            };
            wasted += 1 - counts as usize;
        }
        wasted
    }

    fn add_whole_histories(&mut self, set: &NeighbourSet) {
        let (shard, origins) = (self.shard, self.shard.origins());
        for neighbour in &set.neighbours {
            let (at, scope) = (neighbour.user.0 as usize, set.scope_of(neighbour));
            let ratings = shard.candidates.ratings[at].iter();
            let ratings = ratings.filter(|&(item, _)| counts_for(scope, shard.trial, item));
            self.add(neighbour, origins[at], ratings.map(|(item, level)| (item.0, level)));
        }
    }

    /// Reads each neighbour's history up to the most popular item that has fewer than `k`
    /// neighbours. Once the ratings skipped on the way have cost as much as that item's column
    /// would, the item is completed from its column, which lowers the limit.
    fn add_rare_first(&mut self, by_rarity: &ByRarity, neighbours: &[WeightedNeighbour]) {
        let (raters, origins) = (&self.shard.raters, self.shard.origins());
        neighbours
            .iter()
            .zip(0..)
            .for_each(|(neighbour, place)| self.places[neighbour.user.0 as usize] = place);
        let (mut limit, mut wasted) = (self.by_slot.len(), 0);
        for (place, neighbour) in neighbours.iter().enumerate() {
            let histories = by_rarity.histories(limit);
            if let Some(later) = neighbours.get(place + 2 * AHEAD) {
                histories.prefetch(neighbours[place + AHEAD].user.0, later.user.0);
                prefetch_at(origins, later.user.0 as usize);
            }
            while let Some(last) = limit.checked_sub(1).filter(|&last| last >= by_rarity.first) {
                if self.by_slot[last].neighbours < self.k {
                    let cost = INDEX_COST * raters.column(by_rarity.slots.items()[last]).len();
                    let Some(left) = usize::checked_sub(wasted, cost) else { break };
                    self.fill_from_index(
                        by_rarity.slots.items()[last],
                        last as u32,
                        neighbours,
                        place as u32,
                    );
                    wasted = left;
                }
                limit = last;
            }
            if limit <= by_rarity.first {
                break;
            }
            wasted += self.add(
                neighbour,
                origins[neighbour.user.0 as usize],
                histories.below(limit, neighbour.user.0),
            );
        }
        neighbours.iter().for_each(|neighbour| self.places[neighbour.user.0 as usize] = NOWHERE);
    }

    /// Completes an item's sums from its column, with its best raters among `neighbours[from..]`.
    fn fill_from_index(
        &mut self,
        item: ItemId,
        slot: u32,
        neighbours: &[WeightedNeighbour],
        from: u32,
    ) {
        let Self { shard, places, found, by_slot, touched, .. } = self;
        found.resize(found.len().max(shard.raters.column(item).len()), 0);
        let mut count = 0;
        for rater in shard.raters.of(item) {
            let place = places[rater.candidate as usize];
            found[count] = u64::from(place) << 32 | u64::from(rater.level);
            count += usize::from(place.wrapping_sub(from) < NOWHERE - from);
        }
        let (tally, origins) = (&mut by_slot[slot as usize], shard.origins());
        let wanted = (self.k - tally.neighbours) as usize;
        if count > wanted {
            found[..count].select_nth_unstable(wanted);
        }
        touched.extend((tally.neighbours == 0 && count > 0).then_some(slot));
        for &entry in &found[..count.min(wanted)] {
            let neighbour = &neighbours[(entry >> 32) as usize];
            *tally += Tally::of(
                neighbour.weight(),
                Cut::raise(origins[neighbour.user.0 as usize], entry as Level),
            );
        }
    }
}
