//! One cut of one candidate: a column of a panel.

use std::cmp::Reverse;

use raisweep_common::store::ItemId;
use raisweep_common::{Cut, Goal, Span};

use crate::shard::Shard;
use crate::simd::prefetch_at;

/// Memory is asked for so many raters before it is read.
const AHEAD: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lane {
    pub candidate: u32,
    /// The cut's place among the shard's.
    pub place: u32,
    pub span: Span,
    pub length: u32,
}

impl Lane {
    /// A candidate's cuts, longest first.
    fn of_candidate(shard: &Shard, candidate: u32) -> impl Iterator<Item = Self> {
        shard.candidates.cut_places(candidate).rev().map(move |place| {
            let Cut { span, length, .. } = shard.candidates.cuts[place];
            Self { candidate, place: place as u32, span, length }
        })
    }

    /// Visits the cuts in which a rating of the item survives.
    #[inline]
    pub fn of_raters(shard: &Shard, item: ItemId, mut visit: impl FnMut(Self)) {
        let raters = shard.raters.candidates(shard.raters.column(item));

        for (at, rater) in shard.raters.of(item).enumerate() {
            if let Some(&later) = raters.get(at + AHEAD) {
                prefetch_at(&shard.candidates.cuts, shard.candidates.cut_places(later).start);
            }
            let all = Self::of_candidate(shard, rater.candidate);
            all.take_while(|lane| lane.span.start < rater.depth).for_each(&mut visit);
        }
    }

    /// All cuts. A sweep gets them in the order that finds the best neighbours soonest: short
    /// histories first, since a few shared items easily agree. Lists need them all, and in id order.
    pub fn of_everybody(shard: &Shard) -> Vec<Self> {
        let all = (0..shard.candidates.count()).flat_map(|one| Self::of_candidate(shard, one));
        let mut lanes = Vec::from_iter(all);
        if !matches!(shard.trial.goal, Goal::Recommend(_)) {
            lanes.sort_by_key(|lane| (Reverse(lane.span.range().len()), lane.span, lane.length));
        }
        lanes
    }

    /// Sorts by span, so that a panel's weights go to few settings at once. Of spans that start
    /// together the widest is first, since it raises the floors of the most settings.
    pub fn sort(lanes: &mut [Self]) {
        radsort::sort_by_key(lanes, |lane| {
            u32::from(lane.span.start) << 16 | u32::from(!lane.span.end)
        });
    }

    #[inline]
    pub fn cut<'s>(self, shard: &'s Shard) -> &'s Cut {
        &shard.candidates.cuts[self.place as usize]
    }
}
