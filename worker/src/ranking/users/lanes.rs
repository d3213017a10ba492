//! The candidates' cuts, in an order that lets a search pass over many at once.

use std::ops::Range;

use raisweep_common::Span;
use raisweep_common::store::UserId;
use rayon::prelude::*;

use super::bit_counts::{LANES_PER_PANEL, LANES_PER_WORD, WORDS};
use super::zones::{ZONES, Zones, Zoning};
use crate::ranking::cosine::closeness_factor;
use crate::ranking::training::Cuts;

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
    /// The [`closeness_factor`] of `shortest`.
    pub factor: f32,
    pub lowest_user: UserId,
    /// For each word of lanes, the square root of its shortest length.
    pub roots: [f32; WORDS],
}

/// The lanes of a shard, by their first zone, their last zone, their length and their user.
pub struct Lanes {
    pub all: Vec<Lane>,
    pub panels: Vec<Panel>,
    pub zoning: Zoning,
    /// For each zone, a lane from which on none meets that zone or an earlier one.
    pub ends: [u32; ZONES],
}

impl Lanes {
    /// The cuts of `users` that have at least `fewest` items.
    pub fn new(cuts: &Cuts, users: &Range<u32>, fewest: u32) -> Self {
        let (zoning, mut all) = (Zoning::new(cuts), Vec::with_capacity(cuts.all.len()));
        for user in users.clone().map(UserId) {
            all.extend(cuts.of(user).iter().filter(|cut| cut.length >= fewest).map(|cut| Lane {
                user,
                length: cut.length,
                factor: closeness_factor(cut.length),
                span: cut.span,
                zones: zoning.zones(cut.span),
            }));
        }
        // Few lanes are sorted into few groups, or a panel would mix all lengths.
        let zones = zoning.count();
        let groups = (all.len() / LANES_PER_PANEL).isqrt().clamp(1, zones);
        let group_of: [u8; ZONES] = std::array::from_fn(|zone| (zone * groups / zones) as u8);
        let group = |zone: u8| group_of[usize::from(zone)];
        let both = |lane: &Lane| group(lane.zones.first) * ZONES as u8 + group(lane.zones.last);
        radsort::sort_by_key(&mut all, |lane| (both(lane), lane.length));
        let end = |zone| all.partition_point(|lane| group(lane.zones.first) <= group_of[zone]);
        let ends = std::array::from_fn(|zone| end(zone) as u32);
        let panels = all.par_chunks(LANES_PER_PANEL).map(Panel::of).collect();
        Self { all, panels, zoning, ends }
    }
}

impl Panel {
    fn of(lanes: &[Lane]) -> Self {
        let Lane { zones, length, factor, user: lowest_user, .. } = lanes[0];
        let (shortest, longest, roots) = (length, length, [f32::MAX; WORDS]);
        let mut panel = Self { zones, shortest, longest, factor, lowest_user, roots };
        for (at, lane) in lanes.iter().enumerate() {
            panel.zones.first = panel.zones.first.min(lane.zones.first);
            panel.zones.last = panel.zones.last.max(lane.zones.last);
            panel.zones.covered &= lane.zones.covered;
            panel.shortest = panel.shortest.min(lane.length);
            panel.longest = panel.longest.max(lane.length);
            panel.factor = panel.factor.max(lane.factor);
            panel.lowest_user = panel.lowest_user.min(lane.user);
            let root = &mut panel.roots[at / LANES_PER_WORD];
            *root = root.min((lane.length as f32).sqrt());
        }
        panel
    }
}
