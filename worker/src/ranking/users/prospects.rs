//! The zones of a pool in which a case's list may still have a hit, before any neighbour is chosen.
//!
//! A relevant item scores at most the sum of the weights of the lanes that have one. If another lane
//! has a greater weight than that sum, and a list's worth of items that the list may hold, then
//! those items fill the list.

use raisweep_common::Span;

use super::index::UserIndex;
use super::pool::Pool;
use super::zones::ZONES;
use crate::ranking::cosine::Margin;
use crate::simd::bits;

/// What a search may leave out of a case's pools.
#[derive(Clone, Copy)]
pub struct Shortcuts {
    /// The length of a list.
    pub top: u32,
    /// The length of the case's whole history.
    pub seen: u32,
    /// Whether the neighbours of the first setting also vote with fades, so that their weights don't
    /// tell their votes.
    pub has_fades: bool,
}

pub struct Prospects {
    /// A bit for each zone in which the list may have a hit.
    pub open: u16,
    /// A bit for each zone that no lane can close.
    certain: u16,
    /// For each zone, the sum of the closeness of the lanes with a relevant item, and their settings.
    sums: [f32; ZONES],
    spans: [Option<Span>; ZONES],
    /// The smallest sum of an open zone.
    least: f32,
    margin: Margin,
}

impl Prospects {
    /// `lanes` has each lane with a relevant item that may enter `pool`, and its overlap.
    #[inline(always)]
    pub fn new(
        index: &UserIndex,
        pool: &Pool,
        lanes: impl Iterator<Item = (u32, u32)>,
        has_fades: bool,
    ) -> Self {
        let (mut open, mut sums, mut spans) = (0, [0.0; ZONES], [None; ZONES]);
        let margin = Margin::for_size(pool.length);
        for (place, overlap) in lanes {
            let lane = &index.lanes.all[place as usize];
            let (closeness, shared) = (overlap as f32 * lane.factor, lane.span.overlap(pool.span));
            for zone in pool.zones.shared_with(lane.zones) {
                let span = shared.and_then(|shared| shared.overlap(index.lanes.zoning.span(zone)));
                if let Some(span) = span.filter(|_| closeness >= pool.floors[zone]) {
                    spans[zone] = Some(spans[zone].map_or(span, |so_far| span.hull(so_far)));
                    // Rounding up at each step keeps the sum an upper bound.
                    (sums[zone], open) = (margin.above(sums[zone] + closeness), open | 1 << zone);
                }
            }
        }
        let certain = u16::from(has_fades && spans[0].is_some_and(|span: Span| span.start == 0));
        let least =
            bits((open & !certain).into()).fold(f32::INFINITY, |least, zone| least.min(sums[zone]));
        Self { open, certain, sums, spans, least, margin }
    }

    /// Whether a lane with `closeness` could close some zone.
    #[inline(always)]
    pub fn may_close(&self, closeness: f32) -> bool {
        closeness > self.least && self.open != self.certain
    }

    /// Closes the zones in which the relevant items are outscored by a lane that covers `zones`, has
    /// at least `closeness`, and has a list's worth of items that the list may hold.
    #[inline(always)]
    pub fn close(&mut self, zones: u16, closeness: f32) {
        for zone in bits((zones & self.open & !self.certain).into()) {
            self.open &= !(u16::from(self.margin.below(closeness) > self.sums[zone]) << zone);
        }
    }

    /// The settings from the first to the last in which the list may have a hit.
    pub fn span(&self) -> Option<Span> {
        bits(self.open.into()).filter_map(|zone| self.spans[zone]).reduce(Span::hull)
    }
}
