//! The lanes that may be among the best neighbours of one cut of a target.

use std::cmp::Reverse;

use raisweep_common::store::UserId;
use raisweep_common::{Rank, Span, Voter};

use super::index::UserIndex;
use super::lanes::{Lane, Panel};
use super::zones::{ZONES, ZoneCounts, Zones};
use crate::ranking::cosine::{Margin, closeness_factor, weight};
use crate::ranking::training::{Label, UserCut};
use crate::simd::bits;

/// The number of ranges of closeness into which thinning counts the lanes.
const BINS: usize = 128;

/// With more relevant items than this, looking each up for every voter costs more than it saves.
const MOST_LOOKUPS: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    closeness: f32,
    /// The lane's place in the shard. The places after the shard's are those of [`Pool::earlier`].
    lane: u32,
    overlap: u32,
    zones: Zones,
}

/// A lane that entered a pool, with all that is needed of it once its shard is gone.
#[derive(Clone, Copy)]
struct KeptLane {
    user: UserId,
    length: u32,
    overlap: u32,
    span: Span,
    may_have_relevant: bool,
}

/// Collects lanes, and now and then drops those that `k` others beat in all their zones.
pub struct Pool {
    target: UserId,
    /// The length of the target's cut, and its settings.
    pub length: u32,
    pub span: Span,
    pub zones: Zones,
    /// The number of the query's items, with those that no candidate has.
    size: u32,
    /// If they are known, the lanes with a relevant item that can enter the pool, sorted.
    pub with_relevant: Option<Vec<u32>>,
    margin: Margin,
    /// For each zone, a closeness below which no lane is among the best.
    pub floors: [f32; ZONES],
    /// For each zone, a rank below which no lane is among the best. Ranks cost more than floors, so
    /// they are found only where many lanes tie.
    least_ranks: Option<Box<[Rank; ZONES]>>,
    entries: Vec<Entry>,
    /// The best lanes of the earlier shards.
    earlier: Vec<KeptLane>,
    /// The number of entries at which the pool is thinned.
    limit: usize,
}

impl Pool {
    /// The pool of a cut of `target`, whose query also has `unlabelled` items that nobody has.
    pub fn new(index: &UserIndex, target: UserId, cut: UserCut, unlabelled: u32) -> Self {
        let (UserCut { length, span }, size) = (cut, cut.length + unlabelled);
        Self {
            target,
            length,
            size,
            span,
            zones: index.lanes.zoning.zones(span),
            with_relevant: None,
            margin: Margin::for_size(size),
            floors: [0.0; ZONES],
            least_ranks: None,
            entries: Vec::new(),
            earlier: Vec::new(),
            limit: 2 * index.k,
        }
    }

    /// The closeness that a lane in `zones` needs. It is infinite if the pool has none of the zones.
    #[inline(always)]
    pub fn floor(&self, zones: Zones) -> f32 {
        let floors = &self.floors[self.zones.shared_with(zones)];
        floors.iter().fold(f32::INFINITY, |a, &b| if b < a { b } else { a })
    }

    /// Whether some lane of a panel could enter the pool with `overlap`.
    #[inline(always)]
    pub fn may_take(&self, panel: &Panel, overlap: u32) -> bool {
        overlap as f32 * panel.factor >= self.floor(panel.zones)
    }

    /// Whether lanes that share one item surely have a lower weight for each further item in their
    /// length, up to one more than `length`. Among huge sets, rounding can give them one weight.
    #[inline(always)]
    pub fn tells_lengths_apart(&self, length: u32) -> bool {
        self.margin.below(closeness_factor(length)) > closeness_factor(length + 1)
    }

    /// Records that `k` lanes that cover `zone` have at least `closeness`.
    #[inline(always)]
    pub fn raise_floor(&mut self, zone: usize, closeness: f32) {
        self.floors[zone] = self.floors[zone].max(self.margin.below(closeness));
    }

    /// Gives up the settings outside `span`.
    pub fn narrow_to(&mut self, index: &UserIndex, span: Span) {
        (self.span, self.zones) = (span, index.lanes.zoning.zones(span));
    }

    /// Whether no lane of a panel can be among the best with `overlap`, even if it ties in weight.
    #[inline(always)]
    pub fn loses_ties(&self, panel: &Panel, overlap: u32) -> bool {
        self.least_ranks.as_ref().is_some_and(|least| {
            let weight = weight(overlap, self.size, panel.shortest.max(overlap));
            let best = Rank::new(weight, overlap, panel.lowest_user);
            least[self.zones.shared_with(panel.zones)].iter().all(|&least| best < least)
        })
    }

    /// Adds a lane that shares `overlap` items with the target, unless the lane can't be a neighbour
    /// or has a closeness below `floor`.
    #[inline(always)]
    pub fn offer(&mut self, index: &UserIndex, place: u32, overlap: u32, floor: f32) {
        let lane = &index.lanes.all[place as usize];
        let closeness = overlap as f32 * lane.factor;
        let is_taken = (closeness >= floor)
            & (lane.user != self.target)
            & ((overlap < lane.length) | !index.must_add_item)
            & (lane.span.start < self.span.end)
            & (self.span.start < lane.span.end);
        // Taking the entry back again spares a branch that would be hard to predict.
        let count = self.entries.len();
        self.entries.push(Entry { closeness, lane: place, overlap, zones: lane.zones });
        self.entries.truncate(count + usize::from(is_taken));
    }

    /// Thins the pool if it has grown enough since the last time.
    #[inline(always)]
    pub fn thin_if_full(&mut self, index: &UserIndex) {
        if self.entries.len() >= self.limit {
            self.thin(index);
        }
    }

    #[inline(always)]
    fn thin(&mut self, index: &UserIndex) {
        if self.entries.len() > index.k {
            let has_many_ties = self.raise_floors(index.k);
            // The floor for each first and last zone of a lane.
            let mut floors = [[0.0; ZONES]; ZONES];
            let own = self.zones.shared_with(self.zones);
            for (first, floors) in floors[..own.end].iter_mut().enumerate() {
                let mut lowest = f32::INFINITY;
                for (last, floor) in floors.iter_mut().enumerate().skip(first.max(own.start)) {
                    let is_lower = last < own.end && self.floors[last] < lowest;
                    lowest = if is_lower { self.floors[last] } else { lowest };
                    *floor = lowest;
                }
            }
            let (entries, mut kept) = (&mut self.entries[..], 0);
            for at in 0..entries.len() {
                let Zones { first, last, .. } = entries[at].zones;
                let floor = floors[usize::from(first) % ZONES][usize::from(last) % ZONES];
                let is_kept = entries[at].closeness >= floor;
                entries.copy_within(at..=at, kept);
                kept += usize::from(is_kept);
            }
            self.entries.truncate(kept);
            if has_many_ties {
                self.thin_by_rank(index);
            }
        }
        self.limit = self.entries.len() + self.entries.len().max(index.k);
    }

    /// Raises each zone's floor to about the closeness of its `k`th best lane. Returns whether that
    /// leaves some zone far more than `k` lanes.
    #[inline(always)]
    fn raise_floors(&mut self, k: usize) -> bool {
        // Positive floats are ordered as their bits are.
        let keys = || self.entries.iter().map(|entry| entry.closeness.to_bits());
        let (low, high) =
            keys().fold((u32::MAX, 0), |(low, high), key| (low.min(key), high.max(key)));
        let shift = u32::BITS - ((high - low) / BINS as u32).leading_zeros();
        let mut bins = [ZoneCounts::default(); BINS];
        for (entry, key) in self.entries.iter().zip(keys()) {
            bins[((key - low) >> shift) as usize % BINS].add(entry.zones.covered, 1);
        }
        let (mut open, mut counts, mut has_many_ties) =
            (self.zones.met(), ZoneCounts::default(), false);
        for (bin, &more) in bins.iter().enumerate().rev() {
            counts.merge(more);
            let full = counts.reaching(k as u16) & open;
            if full != 0 {
                let closeness = f32::from_bits(low + ((bin as u32) << shift));
                bits(full.into()).for_each(|zone| self.raise_floor(zone, closeness));
                has_many_ties |= counts.reaching(2 * k as u16 + 64) & full != 0;
                open &= !full;
            }
        }
        has_many_ties
    }

    fn thin_by_rank(&mut self, index: &UserIndex) {
        let rank = |entry: &Entry| {
            let (user, length) = match self.earlier_lane(index, entry) {
                Some(lane) => (lane.user, lane.length),
                None => {
                    let lane = &index.lanes.all[entry.lane as usize];
                    (lane.user, lane.length)
                }
            };
            Rank::new(weight(entry.overlap, self.size, length), entry.overlap, user)
        };
        let ranks = Vec::from_iter(self.entries.iter().map(rank));
        let least = self.least_ranks.get_or_insert_with(|| Box::new([Rank::BOTTOM; ZONES]));
        let mut covering = vec![Reverse(Rank::BOTTOM); ranks.len()];
        for zone in self.zones.shared_with(self.zones) {
            let mut count = 0;
            for (&rank, entry) in ranks.iter().zip(&self.entries) {
                covering[count] = Reverse(rank);
                count +=
                    usize::from((entry.zones.covered >> zone & 1 == 1) & (rank >= least[zone]));
            }
            if count >= index.k {
                least[zone] = covering[..count].select_nth_unstable(index.k - 1).1.0;
            }
        }
        let mut ranks = ranks.iter();
        self.entries.retain(|entry| {
            let least = &least[self.zones.shared_with(entry.zones)];
            ranks.next().is_some_and(|rank| least.iter().any(|least| rank >= least))
        });
    }

    #[inline(always)]
    fn earlier_lane(&self, index: &UserIndex, entry: &Entry) -> Option<KeptLane> {
        (entry.lane as usize).checked_sub(index.lanes.all.len()).map(|at| self.earlier[at])
    }

    /// Thins the shard's lanes together with those of the earlier shards, and returns what is left.
    #[inline(always)]
    fn best_lanes(
        &mut self,
        index: &UserIndex,
        relevant: &[Label],
    ) -> impl Iterator<Item = KeptLane> {
        let entry = |(lane, place): (&KeptLane, u32)| Entry {
            closeness: lane.overlap as f32 * closeness_factor(lane.length),
            lane: place,
            overlap: lane.overlap,
            zones: index.lanes.zoning.zones(lane.span),
        };
        self.entries.extend(self.earlier.iter().zip(index.lanes.all.len() as u32..).map(entry));
        self.thin(index);
        self.entries.iter().map(|entry @ &Entry { lane: place, overlap, .. }| {
            self.earlier_lane(index, entry).unwrap_or_else(|| {
                let Lane { user, length, span, .. } = index.lanes.all[place as usize];
                let may_have_relevant = match &self.with_relevant {
                    Some(lanes) => lanes.binary_search(&place).is_ok(),
                    None if relevant.len() > MOST_LOOKUPS => true,
                    None => {
                        relevant.iter().fold(false, |any, &label| any | index.has(place, label))
                    }
                };
                KeptLane { user, length, overlap, span, may_have_relevant }
            })
        })
    }

    /// Readies the pool for the next shard. The floors stay, so that few more lanes enter.
    #[inline(always)]
    pub fn end_shard(&mut self, index: &UserIndex, relevant: &[Label]) {
        if !self.entries.is_empty() {
            let mut best = Vec::from_iter(self.best_lanes(index, relevant));
            // All of a round's pools wait for the next shard, and are much of a worker's memory.
            best.shrink_to_fit();
            (self.earlier, self.entries, self.limit) = (best, Vec::new(), 2 * index.k);
        }
        self.with_relevant = None;
    }

    /// Appends the pool's lanes as voters. They include the best `k` of each of its settings.
    #[inline(always)]
    pub fn finish(&mut self, index: &UserIndex, relevant: &[Label], voters: &mut Vec<Voter>) {
        let Self { size, span: settings, .. } = *self;
        voters.extend(self.best_lanes(index, relevant).map(|lane| Voter {
            user: lane.user,
            weight: weight(lane.overlap, size, lane.length),
            overlap: lane.overlap,
            span: lane.span.overlap(settings).expect("a pool's lanes share its settings"),
            may_have_relevant: lane.may_have_relevant,
        }));
    }
}
