//! The candidates' histories, packed into four bytes a rating. Filling panels reads each history
//! from main memory many times, so the size of a rating sets the speed.

use raisweep_common::store::Summary;

use super::candidates::Candidates;
use super::lane::Lane;
use super::panel_scale::PanelScale;
use super::raters::Raters;
use super::slots::Slots;
use crate::panel_limits::item_bits;
use crate::parallel::Jagged;

/// A catalogue of up to so many items is always worth packing.
const FEW_ITEMS: u64 = 1 << 17;

/// A larger catalogue is worth packing if its items have so many raters on average.
const MANY_RATERS: u64 = 64;

pub struct Packed {
    /// `level << item_bits | slot` for each rating of each candidate, with a panel's level.
    entries: Jagged<u32>,
    pub slots: Slots,
}

impl Packed {
    /// Whether packing is worthwhile. Each thread then needs a table with a cell for each item, and
    /// among many items that are seldom rated, few panels are filled.
    pub fn pays(summary: &Summary, ratings: u64) -> bool {
        summary.items <= FEW_ITEMS.max(ratings / MANY_RATERS)
    }

    pub fn new(
        candidates: &Candidates,
        raters: &Raters,
        summary: &Summary,
        scale: &PanelScale,
    ) -> Self {
        let (item_bits, slots) = (item_bits(summary), Slots::new(raters));
        let ratings = &candidates.ratings;
        let pack = |one: usize, entries: &mut [u32]| {
            for (entry, (item, level)) in entries.iter_mut().zip(ratings[one].iter()) {
                *entry = scale.narrow(level) << item_bits | slots.of(item);
            }
        };
        let entries = Jagged::with_lengths(ratings.len(), |one| ratings[one].items.len(), pack);
        Self { entries, slots }
    }

    /// A lane's ratings.
    #[inline(always)]
    pub fn of(&self, lane: Lane) -> &[u32] {
        &self.entries.list(lane.candidate as usize)[..lane.length as usize]
    }
}
