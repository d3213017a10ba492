//! Lists for the users of a *hub*, an item that a large share of all users rated.
//!
//! Two users who share only the hub are neighbours with a weight of 1, if their ratings of it lie on
//! the same *side* of their means. Summing those neighbours anew for each target would grow with
//! the square of the users. So each side is summed once, and a target corrects those sums for the
//! users with whom it shares another item. That holds only for Eq. 3 with `k = all`.

use std::sync::OnceLock;

use foldhash::HashSet;
use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Case, Cut, Level, Listing, Measure, ModelKind, Result, Tally, Weight};

use super::neighbour_set::ItemTally;
use crate::models::Predictor;
use crate::neighbourhood::Neighbourhood;
use crate::shard::{ByRarity, Shard};
use crate::sparse::Sparse;

/// A hub has at least one in so many users.
const SHARE: usize = 8;

/// The most popular item, with the sums of its raters.
pub struct Hub {
    item: ItemId,
    listing: Listing,
    /// Each candidate's rating of the item, or 0.
    levels: Vec<Level>,
    /// A target gains from the sums if its items, the hub aside, have at most so many ratings in all.
    most_other_ratings: usize,
    /// The sums of those who rated it below their mean, and above. Made when first needed.
    sides: [OnceLock<Side>; 2],
}

/// The sums of all raters on one side, each with a weight of 1. Only items with enough raters to be
/// listed have a place: their slot in [`ByRarity`], counted from its first.
struct Side {
    by_slot: Vec<Tally>,
    /// The places that the side's raters alone would list, in the order of a list.
    best_first: Vec<usize>,
}

/// One thread's changes to a side's sums. There are none between calls.
#[derive(Default)]
pub struct Corrections {
    by_slot: Vec<Tally>,
    is_changed: Vec<bool>,
    changed: Vec<usize>,
}

impl Hub {
    /// The hub of a shard with all users, if it has one and the lists can use it.
    pub fn find(shard: &Shard, listing: Listing) -> Option<Self> {
        let (plan, raters) = (shard.search.plan, &shard.raters);
        let applies = shard.is_indexed()
            && shard.has_few_levels()
            && shard.trial.model == ModelKind::Pearson
            && plan.measure() == Measure::default()
            && plan.min_overlap.get() == 1
            && plan.ranking_length().is_none()
            && !listing.per_category;
        let item = applies.then(|| raters.items().max_by_key(|&at| raters.column(at).len()))??;
        (SHARE * raters.column(item).len() >= shard.users.len()).then(|| {
            let mut levels = vec![0; shard.users.len()];
            raters.of(item).for_each(|rater| levels[rater.candidate as usize] = rater.level);
            // Each rating of a target's item brings in a history, and a long one more often.
            let lengths = (0..levels.len() as u32).map(|one| shard.candidates.length(one));
            let usual_history =
                lengths.map(|length| length * length).sum::<usize>() / raters.total();
            let of_raters = raters.of(item).map(|rater| shard.candidates.length(rater.candidate));
            let most_other_ratings = of_raters.sum::<usize>() / 2 / usual_history;
            Self { item, listing, levels, most_other_ratings, sides: Default::default() }
        })
    }

    /// Whether a target rated the hub, and its corrections would be less work than a side's sums.
    pub fn serves(&self, shard: &Shard, target: Case) -> bool {
        let others = target.history.items.iter().filter(|&&item| item != self.item);
        let others = others.map(|&item| shard.raters.column(item).len());
        self.levels[target.user.0 as usize] > 0 && others.sum::<usize>() <= self.most_other_ratings
    }

    /// The sums of some items that the target has never rated, among which are all of its list.
    pub fn tallies(
        &self,
        shard: &Shard,
        case: Case,
        sparse: &mut Sparse,
        corrections: &mut Corrections,
    ) -> Result<Vec<ItemTally>> {
        let mut target = Neighbourhood::for_lists(case, Vec::new());
        let met = sparse.everybody_beyond(shard, &mut target, (self.item, &self.levels));
        let mut neighbours = target.all_neighbours.iter().flatten().peekable();
        let side = self.side_of(shard, case.user.0);
        let (by_rarity, Corrections { by_slot, is_changed, changed }) =
            (self.by_rarity(shard), corrections);
        let items = by_rarity.slots.items();
        by_slot.resize(items.len() - by_rarity.first, Tally::default());
        is_changed.resize(by_slot.len(), false);
        for candidate in met {
            let neighbour = neighbours.next_if(|one| one.user == UserId(candidate));
            let was_summed = i64::from(side.is_some() && self.side_of(shard, candidate) == side);
            let weight = neighbour.map_or(0, |one| one.weight());
            let count = i64::from(neighbour.is_some()) - was_summed;
            let weight = weight - was_summed * i64::from(Weight::ONE.0);
            if weight == 0 && count == 0 {
                continue;
            }
            self.each_rating(shard, candidate, (weight, count), |at, change| {
                by_slot[at] += change;
                if !std::mem::replace(&mut is_changed[at], true) {
                    changed.push(at);
                }
            });
        }

        let side = side.map(|side| self.sides[side].get_or_init(|| self.sum(shard, side)));
        let rated = shard.trial.unpruned(case.user)?.training.items;
        let unwanted = rated.iter().chain(shard.trial.side_data.excluded_for(case.user));
        let unwanted = HashSet::from_iter(unwanted.map(|item| item.0));
        let (items, mut tallies) = (&items[by_rarity.first..], Vec::new());
        if let Some(Side { by_slot, best_first }) = side {
            let unchanged = best_first.iter().copied().filter(|&at| !is_changed[at]);
            let best = unchanged.filter(|&at| !unwanted.contains(&items[at].0));
            let best = best.take(self.listing.top.get() as usize);
            tallies.extend(best.map(|at| (items[at], by_slot[at])));
        }
        for at in changed.drain(..) {
            is_changed[at] = false;
            let mut tally = std::mem::take(&mut by_slot[at]);
            tally += side.map_or(Tally::default(), |side| side.by_slot[at]);
            if self.may_list(shard, items[at], &tally) && !unwanted.contains(&items[at].0) {
                tallies.push((items[at], tally));
            }
        }
        Ok(tallies)
    }

    fn by_rarity<'s>(&self, shard: &'s Shard) -> &'s ByRarity {
        shard.by_rarity(self.listing.min_neighbours.get().into())
    }

    /// 0 or 1 for a candidate who rated the hub below or above their mean.
    fn side_of(&self, shard: &Shard, candidate: u32) -> Option<usize> {
        let level = Some(self.levels[candidate as usize]).filter(|&level| level > 0)?;
        let cut = shard.candidates.cuts_of(candidate)[0];
        let scaled = u64::from(level) * u64::from(cut.length);
        (scaled != cut.sum).then(|| usize::from(scaled > cut.sum))
    }

    fn may_list(&self, shard: &Shard, item: ItemId, tally: &Tally) -> bool {
        tally.neighbours >= self.listing.min_neighbours.get().into()
            && shard.trial.side_data.is_on_offer(item)
    }

    fn sum(&self, shard: &Shard, side: usize) -> Side {
        let by_rarity = self.by_rarity(shard);
        let items = &by_rarity.slots.items()[by_rarity.first..];
        let mut by_slot = vec![Tally::default(); items.len()];
        let raters = shard.raters.candidates(shard.raters.column(self.item)).iter();
        for &rater in raters.filter(|&&rater| self.side_of(shard, rater) == Some(side)) {
            let whole = (Weight::ONE.0.into(), 1);
            self.each_rating(shard, rater, whole, |at, change| by_slot[at] += change);
        }
        let may_list = |&at: &usize| self.may_list(shard, items[at], &by_slot[at]);
        let mut best_first = Vec::from_iter((0..items.len()).filter(may_list));
        // The user's mean moves all predictions alike.
        let predictor = Predictor::Mean(0.0);
        best_first.sort_by_cached_key(|&at| predictor.place_in_list(items[at], &by_slot[at]));
        Side { by_slot, best_first }
    }

    /// Visits each of a candidate's items, with the change to its sums if the candidate's weight and
    /// the number of neighbours grow by so much.
    #[inline(always)]
    fn each_rating(
        &self,
        shard: &Shard,
        candidate: u32,
        (weight, neighbours): (i64, i64),
        mut visit: impl FnMut(usize, Tally),
    ) {
        let (by_rarity, origin) = (self.by_rarity(shard), shard.origins()[candidate as usize]);
        for (slot, level) in by_rarity.histories(usize::MAX).below(usize::MAX, candidate) {
            let change =
                Tally { weight, neighbours, ..Tally::of(weight, Cut::raise(origin, level)) };
            visit(slot as usize - by_rarity.first, change);
        }
    }
}
