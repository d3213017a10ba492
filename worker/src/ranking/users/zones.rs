//! A *zone* is a span of a grid in which a search has one threshold. In a grid of up to [`ZONES`]
//! settings, each setting is a zone.

use std::ops::Range;

use bytemuck::Zeroable;
use raisweep_common::Span;
use wide::{i16x16, u16x16};

use crate::ranking::training::Cuts;

/// The most zones of a grid.
pub const ZONES: usize = 16;

/// The zones of some settings.
#[derive(Debug, Clone, Copy, Zeroable)]
#[repr(C, align(4))]
pub struct Zones {
    /// The first and the last zone with any of the settings.
    pub first: u8,
    pub last: u8,
    /// A bit for each zone that lies wholly within the settings.
    pub covered: u16,
}

impl Zones {
    /// A bit for each zone with any of the settings.
    #[inline(always)]
    pub fn met(self) -> u16 {
        ((2u32 << self.last) - (1 << self.first)) as u16
    }

    /// The zones that both meet, which is an empty range if there are none.
    #[inline(always)]
    pub fn shared_with(self, other: Self) -> Range<usize> {
        let first = self.first.max(other.first);
        first.into()..usize::from((self.last.min(other.last) + 1).max(first))
    }
}

/// How a grid is divided into zones.
pub struct Zoning {
    /// The first setting of each zone, and then the number of settings.
    bounds: Vec<u16>,
    /// Each setting's zone.
    zone_of: Vec<u8>,
}

impl Zoning {
    /// In a large grid, about equally many cuts begin in each zone, so that most cuts cover whole
    /// zones.
    pub fn new(cuts: &Cuts) -> Self {
        let begun = &cuts.starting;
        let (mut bounds, mut left, mut within) = (vec![0], cuts.all().len() - begun[0], 0);
        for setting in 1..cuts.settings {
            within += begun[usize::from(setting)];
            let has_share = bounds.len() < ZONES && within * (ZONES + 1 - bounds.len()) > left;
            if has_share || usize::from(cuts.settings) <= ZONES {
                bounds.push(setting);
                left -= std::mem::take(&mut within);
            }
        }
        bounds.push(cuts.settings);
        let zone = |setting| bounds.partition_point(|&bound| bound <= setting) as u8 - 1;
        Self { zone_of: (0..cuts.settings).map(zone).collect(), bounds }
    }

    /// The number of zones.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether the grid has a single setting. A single zone may have many.
    pub fn has_one_setting(&self) -> bool {
        self.zone_of.len() == 1
    }

    /// A zone's settings.
    pub fn span(&self, zone: usize) -> Span {
        Span { start: self.bounds[zone], end: self.bounds[zone + 1] }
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

/// For each zone, a number of lanes. A count stops growing at `i16::MAX`.
#[derive(Clone, Copy, Default)]
pub struct ZoneCounts(i16x16);

impl ZoneCounts {
    /// Adds `amount` to the count of each zone in the mask `zones`.
    #[inline(always)]
    pub fn add(&mut self, zones: u16, amount: u16) {
        const BITS: u16x16 = u16x16::from_array([
            1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768,
        ]);
        let chosen: i16x16 = bytemuck::cast((u16x16::splat(zones) & BITS).simd_eq(BITS));
        self.0 = self.0.saturating_add(chosen & i16x16::splat(amount as i16));
    }

    /// Adds other counts, zone by zone.
    #[inline(always)]
    pub fn merge(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }

    /// A bit for each zone whose count is at least `least`.
    #[inline(always)]
    pub fn reaching(self, least: u16) -> u16 {
        self.0.simd_gt(i16x16::splat(least as i16 - 1)).to_bitmask() as u16
    }
}
