//! The candidates' cuts, in an order that lets a search pass over many at once.

use std::ops::Range;

use bytemuck::Zeroable;
use raisweep_common::Span;
use raisweep_common::store::UserId;
use rayon::prelude::*;

use super::bit_counts::{LANES_PER_PANEL, LANES_PER_WORD, WORDS};
use super::zones::{ZONES, Zones, Zoning};
use crate::parallel::{Grouped, sorted_by_key};
use crate::ranking::cosine::closeness_factor;
use crate::ranking::training::{Cuts, UserCut};

/// One cut of one candidate.
#[derive(Debug, Clone, Copy, Zeroable)]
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
    /// The [`closeness_factor`] of `shortest`, and that of `longest`.
    pub factor: f32,
    pub least_factor: f32,
    pub lowest_user: UserId,
}

/// The lanes of a shard, by their first zone, their last zone, their length and their user.
pub struct Lanes {
    pub all: Vec<Lane>,
    pub panels: Vec<Panel>,
    /// For each panel and each word of its lanes, the square root of the shortest length.
    pub roots: Vec<[f32; WORDS]>,
    pub zoning: Zoning,
    /// For each zone, a lane from which on none meets that zone or an earlier one.
    pub ends: [u32; ZONES],
}

impl Lanes {
    /// The cuts of `users` that have at least `fewest` items.
    pub fn new(cuts: &Cuts, users: &Range<u32>, fewest: u32) -> Self {
        let zoning = Zoning::new(cuts);
        let lanes_of = |at: usize| {
            let (user, zoning) = (UserId(users.start + at as u32), &zoning);
            let long_enough = cuts.of(user).iter().filter(move |cut| cut.length >= fewest);
            long_enough.map(move |&UserCut { length, span }| {
                let (factor, zones) = (closeness_factor(length), zoning.zones(span));
                (length, Lane { user, length, factor, span, zones }, ())
            })
        };
        let length = |user| cuts.of(UserId(user)).last().map_or(0, |cut| cut.length);
        let longest = users.clone().into_par_iter().map(length).max().unwrap_or(0);
        let by_length = Grouped::new(longest as usize + 1, users.len(), lanes_of).firsts;
        // Few lanes are sorted into few groups, or a panel would mix all lengths.
        let zones = zoning.count();
        let groups = (by_length.len() / LANES_PER_PANEL).isqrt().clamp(1, zones);
        let group_of: [u8; ZONES] = std::array::from_fn(|zone| (zone * groups / zones) as u8);
        let group = |zone: u8| group_of[usize::from(zone)];
        let both = |lane: &Lane| group(lane.zones.first) * ZONES as u8 + group(lane.zones.last);
        let entry = |at: usize| (both(&by_length[at]).into(), by_length[at]);
        let all = sorted_by_key(ZONES * ZONES, by_length.len(), entry);
        let end = |zone| all.partition_point(|lane| group(lane.zones.first) <= group_of[zone]);
        let ends = std::array::from_fn(|zone| end(zone) as u32);
        let panels = all.par_chunks(LANES_PER_PANEL).map(Panel::of).collect();
        let roots = all.par_chunks(LANES_PER_PANEL).map(roots).collect();
        Self { all, panels, roots, zoning, ends }
    }
}

impl Panel {
    fn of(lanes: &[Lane]) -> Self {
        let both = |a: Zones, b: Zones| Zones {
            first: a.first.min(b.first),
            last: a.last.max(b.last),
            covered: a.covered & b.covered,
        };
        let lengths = || lanes.iter().map(|lane| lane.length);
        let (shortest, longest) = (lengths().fold(u32::MAX, u32::min), lengths().fold(0, u32::max));
        Self {
            zones: lanes.iter().map(|lane| lane.zones).fold(lanes[0].zones, both),
            shortest,
            longest,
            factor: closeness_factor(shortest),
            least_factor: closeness_factor(longest),
            lowest_user: lanes.iter().map(|lane| lane.user).fold(lanes[0].user, UserId::min),
        }
    }
}

/// For each word of a panel's lanes, the square root of its shortest length.
fn roots(lanes: &[Lane]) -> [f32; WORDS] {
    let mut roots = [f32::MAX; WORDS];
    for (root, word) in roots.iter_mut().zip(lanes.chunks(LANES_PER_WORD)) {
        *root = (word.iter().map(|lane| lane.length).fold(u32::MAX, u32::min) as f32).sqrt();
    }
    roots
}
