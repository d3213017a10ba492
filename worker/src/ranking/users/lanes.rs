//! The candidates' cuts, in an order that lets a search pass over many at once.

use std::ops::Range;

use raisweep_common::Span;
use raisweep_common::store::UserId;
use rayon::prelude::*;

use super::bit_counts::{LANES_PER_PANEL, LANES_PER_WORD, WORDS};
use crate::ranking::cosine::closeness_factor;
use crate::ranking::training::Cuts;

/// The most zones of a grid.
pub const ZONES: usize = 16;

/// Some consecutive *zones*. A zone is a span of a grid in which a search has one threshold. In a
/// grid of up to [`ZONES`] settings, each setting has its own.
#[derive(Debug, Clone, Copy)]
pub struct Zones {
    /// The first and the last zone with any of the settings in question.
    pub first: u8,
    pub last: u8,
    /// A bit for each zone that has only settings in question.
    pub covered: u16,
}

impl Zones {
    /// The zones in both, which is an empty range if there are none.
    #[inline(always)]
    pub fn shared_with(self, other: Self) -> Range<usize> {
        let first = self.first.max(other.first);
        first.into()..usize::from((self.last.min(other.last) + 1).max(first))
    }
}

/// One cut of one candidate.
#[derive(Debug, Clone, Copy)]
pub struct Lane {
    pub user: UserId,
    pub length: u32,
    /// The [`closeness_factor`] of `length`.
    pub factor: f32,
    pub span: Span,
    pub zones: Zones,
}

/// What is known of [`LANES_PER_PANEL`] consecutive lanes.
#[derive(Debug, Clone, Copy)]
pub struct Panel {
    /// The zones that any lane meets, and those that every lane covers.
    pub zones: Zones,
    pub shortest: u32,
    pub longest: u32,
    pub lowest_user: UserId,
    /// For each word of lanes, the square root of its shortest length.
    pub roots: [f32; WORDS],
}

/// The lanes of a shard, by their first zone, their last zone, their length and their user.
pub struct Lanes {
    pub all: Vec<Lane>,
    pub panels: Vec<Panel>,
    /// The first setting of each zone, and then the number of settings.
    bounds: Vec<u16>,
    /// Each setting's zone.
    zone_of: Vec<u8>,
    /// For each zone, a lane from which on none meets that zone or an earlier one.
    pub ends: [u32; ZONES],
}

impl Lanes {
    /// The cuts of `users` that have at least `fewest` items.
    pub fn new(cuts: &Cuts, users: &Range<u32>, fewest: u32) -> Self {
        let bounds = zone_bounds(cuts);
        let zone = |setting| bounds.partition_point(|&bound| bound <= setting) as u8 - 1;
        let zone_of = (0..cuts.settings).map(zone).collect();
        let mut lanes = Self { all: Vec::new(), panels: Vec::new(), bounds, zone_of, ends: [0; _] };
        let mut all = Vec::new();
        for user in users.clone().map(UserId) {
            all.extend(cuts.of(user).iter().filter(|cut| cut.length >= fewest).map(|cut| Lane {
                user,
                length: cut.length,
                factor: closeness_factor(cut.length),
                span: cut.span,
                zones: lanes.zones(cut.span),
            }));
        }
        // Few lanes are sorted into few groups, or a panel would mix all lengths.
        let zones = lanes.bounds.len() - 1;
        let groups = (all.len() / LANES_PER_PANEL).isqrt().clamp(1, zones);
        let group_of: [u8; ZONES] = std::array::from_fn(|zone| (zone * groups / zones) as u8);
        let group = |zone: u8| group_of[usize::from(zone)];
        let both = |lane: &Lane| group(lane.zones.first) * ZONES as u8 + group(lane.zones.last);
        radsort::sort_by_key(&mut all, |lane| (both(lane), lane.length));
        let end = |zone| all.partition_point(|lane| group(lane.zones.first) <= group_of[zone]);
        lanes.ends = std::array::from_fn(|zone| end(zone) as u32);
        lanes.panels = all.par_chunks(LANES_PER_PANEL).map(Panel::of).collect();
        Self { all, ..lanes }
    }

    /// The zones of a span.
    #[inline]
    pub fn zones(&self, span: Span) -> Zones {
        let (first, last) = (self.zone_of[span.range().start], self.zone_of[span.range().end - 1]);
        let from = first + u8::from(self.bounds[usize::from(first)] < span.start);
        let to = last + u8::from(self.bounds[usize::from(last) + 1] == span.end);
        Zones { first, last, covered: (((1u32 << to) - 1) >> from << from) as u16 }
    }
}

impl Panel {
    fn of(lanes: &[Lane]) -> Self {
        let Lane { zones, length, user: lowest_user, .. } = lanes[0];
        let (shortest, longest, roots) = (length, length, [f32::MAX; WORDS]);
        let mut panel = Self { zones, shortest, longest, lowest_user, roots };
        for (at, lane) in lanes.iter().enumerate() {
            panel.zones.first = panel.zones.first.min(lane.zones.first);
            panel.zones.last = panel.zones.last.max(lane.zones.last);
            panel.zones.covered &= lane.zones.covered;
            panel.shortest = panel.shortest.min(lane.length);
            panel.longest = panel.longest.max(lane.length);
            panel.lowest_user = panel.lowest_user.min(lane.user);
            let root = &mut panel.roots[at / LANES_PER_WORD];
            *root = root.min((lane.length as f32).sqrt());
        }
        panel
    }
}

/// The first setting of each zone, and then the number of settings. In a large grid, about equally
/// many cuts begin in each zone, so that most lanes cover whole zones.
fn zone_bounds(cuts: &Cuts) -> Vec<u16> {
    if usize::from(cuts.settings) <= ZONES {
        return (0..=cuts.settings).collect();
    }
    let mut begun = vec![0; cuts.settings.into()];
    cuts.all.iter().for_each(|cut| begun[usize::from(cut.span.start)] += 1);
    let (mut bounds, mut left, mut within) = (vec![0], cuts.all.len() - begun[0], 0);
    for setting in 1..cuts.settings {
        within += begun[usize::from(setting)];
        if bounds.len() < ZONES && within * (ZONES + 1 - bounds.len()) > left {
            bounds.push(setting);
            left -= std::mem::take(&mut within);
        }
    }
    bounds.push(cuts.settings);
    bounds
}
