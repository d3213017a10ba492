//! The lanes that may be among the best neighbours of one cut of a target.

use std::cmp::Reverse;
use std::ops::Range;

use raisweep_common::store::UserId;
use raisweep_common::{Rank, Span, Voter};

use super::index::UserIndex;
use super::lanes::{Panel, ZONES, Zones};
use crate::ranking::cosine::{Margin, weight};
use crate::ranking::training::{Label, UserCut};

/// The number of ranges of closeness into which thinning counts the lanes.
const BINS: usize = 128;

/// For each zone, a number of lanes.
pub type ZoneCounts = [u16; ZONES];

/// Adds `amount` to the count of each zone in the mask `zones`.
#[inline(always)]
pub fn count_in(counts: &mut ZoneCounts, zones: u16, amount: u16) {
    for (zone, count) in counts.iter_mut().enumerate() {
        *count = count.saturating_add(if zones & 1 << zone == 0 { 0 } else { amount });
    }
}

#[derive(Clone, Copy)]
struct Entry {
    closeness: f32,
    lane: u32,
    overlap: u32,
    zones: Zones,
}

/// Collects lanes, and now and then drops those that `k` others beat in all their zones.
pub struct Pool {
    target: UserId,
    /// The length of the target's cut, and its settings.
    pub length: u32,
    pub span: Span,
    pub zones: Zones,
    margin: Margin,
    /// For each zone, a closeness below which no lane is among the best.
    floors: [f32; ZONES],
    /// For each zone, a rank below which no lane is among the best. Ranks cost more than floors, so
    /// they are found only where many lanes tie.
    least_ranks: Option<Box<[Rank; ZONES]>>,
    entries: Vec<Entry>,
    /// The number of entries at which the pool is thinned.
    limit: usize,
}

impl Pool {
    pub fn new(index: &UserIndex, target: UserId, UserCut { length, span }: UserCut) -> Self {
        Self {
            target,
            length,
            span,
            zones: index.lanes.zones(span),
            margin: Margin::for_size(length),
            floors: [0.0; ZONES],
            least_ranks: None,
            entries: Vec::new(),
            limit: 3 * index.k,
        }
    }

    /// The closeness that a lane in `zones` needs. It is infinite if the pool has none of the zones.
    #[inline(always)]
    pub fn floor(&self, zones: Zones) -> f32 {
        let floors = &self.floors[self.zones.shared_with(zones)];
        floors.iter().fold(f32::INFINITY, |a, &b| if b < a { b } else { a })
    }

    /// Records that `k` lanes that cover `zone` have at least `closeness`.
    #[inline(always)]
    pub fn raise_floor(&mut self, zone: usize, closeness: f32) {
        self.floors[zone] = self.floors[zone].max(self.margin.below(closeness));
    }

    /// Whether no lane of a panel can be among the best with `overlap`, even if it ties in weight.
    #[inline(always)]
    pub fn loses_ties(&self, panel: &Panel, overlap: u32) -> bool {
        self.least_ranks.as_ref().is_some_and(|least| {
            let weight = weight(overlap, self.length, panel.shortest.max(overlap));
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
        let is_neighbour = (lane.user != self.target)
            & (overlap < lane.length || !index.must_add_item)
            & (lane.span.start < self.span.end)
            & (self.span.start < lane.span.end);
        self.entries.push(Entry { closeness, lane: place, overlap, zones: lane.zones });
        self.entries
            .truncate(self.entries.len() - usize::from(!(is_neighbour & (closeness >= floor))));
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
            let mut floors = [[0.0; ZONES]; ZONES];
            for first in 0..=self.zones.last {
                let mut floor = f32::INFINITY;
                for last in first..ZONES as u8 {
                    floor = floor.min(self.floor(Zones { first: last, last, covered: 0 }));
                    floors[usize::from(first)][usize::from(last)] = floor;
                }
            }
            let mut kept = 0;
            for at in 0..self.entries.len() {
                let entry @ Entry { zones: Zones { first, last, .. }, .. } = self.entries[at];
                self.entries[kept] = entry;
                let floor = floors[usize::from(first) % ZONES][usize::from(last) % ZONES];
                kept += usize::from(entry.closeness >= floor);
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
            count_in(&mut bins[((key - low) >> shift) as usize % BINS], entry.zones.covered, 1);
        }
        // For each zone: the number of the highest bins that hold fewer than `k` lanes between them,
        // and the lanes in those bins and the next.
        let (mut short, mut kept) = (ZoneCounts::default(), ZoneCounts::default());
        for bin in bins.iter().rev() {
            for zone in 0..ZONES {
                let more = if kept[zone] < k as u16 { bin[zone] } else { 0 };
                kept[zone] = kept[zone].saturating_add(more);
                short[zone] += u16::from(kept[zone] < k as u16);
            }
        }
        let mut has_many_ties = false;
        for zone in self.own_zones().filter(|&zone| usize::from(short[zone]) < BINS) {
            let bin = BINS as u32 - 1 - u32::from(short[zone]);
            self.raise_floor(zone, f32::from_bits(low + (bin << shift)));
            has_many_ties |= usize::from(kept[zone]) > 3 * k + 64;
        }
        has_many_ties
    }

    fn own_zones(&self) -> Range<usize> {
        self.zones.shared_with(self.zones)
    }

    fn thin_by_rank(&mut self, index: &UserIndex) {
        let rank = |entry: &Entry| {
            let lane = &index.lanes.all[entry.lane as usize];
            Rank::new(weight(entry.overlap, self.length, lane.length), entry.overlap, lane.user)
        };
        let mut ranked = Vec::from_iter(self.entries.iter().map(|entry| (rank(entry), *entry)));
        let (zones, mut covering) = (self.own_zones(), Vec::new());
        let least = self.least_ranks.get_or_insert_with(|| Box::new([Rank::BOTTOM; ZONES]));
        for zone in zones {
            let covers = |(_, entry): &&(Rank, Entry)| entry.zones.covered & 1 << zone != 0;
            covering.clear();
            covering.extend(ranked.iter().filter(covers).map(|&(rank, _)| Reverse(rank)));
            if covering.len() >= index.k {
                least[zone] = least[zone].max(covering.select_nth_unstable(index.k - 1).1.0);
            }
        }
        ranked.retain(|(rank, entry)| {
            least[self.zones.shared_with(entry.zones)].iter().any(|least| rank >= least)
        });
        self.entries.clear();
        self.entries.extend(ranked.iter().map(|&(_, entry)| entry));
    }

    /// Appends the pool's lanes as voters. They include the best `k` of each setting.
    #[inline(always)]
    pub fn finish(mut self, index: &UserIndex, relevant: &[Label], voters: &mut Vec<Voter>) {
        /// With more relevant items than this, looking them all up costs more than it saves.
        const MOST_LOOKUPS: usize = 4;
        self.thin(index);
        voters.extend(self.entries.iter().map(|&Entry { lane: place, overlap, .. }| {
            let lane = &index.lanes.all[place as usize];
            Voter {
                user: lane.user,
                weight: weight(overlap, self.length, lane.length),
                overlap,
                span: lane.span.overlap(self.span).expect("a pool's lanes share its settings"),
                may_have_relevant: relevant.len() > MOST_LOOKUPS
                    || relevant.iter().any(|&label| index.has(place, label)),
            }
        }));
    }
}
