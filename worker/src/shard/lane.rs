//! One cut of one candidate: a column of a panel.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use raisweep_common::store::ItemId;
use raisweep_common::{Cut, Span};
use rayon::prelude::*;

use super::candidates::Candidates;
use super::panel_scale::PanelScale;
use super::raters::Raters;
use crate::parallel::Jagged;
use crate::simd::prefetch_at;

/// How many raters ahead their cuts are prefetched.
const AHEAD: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Zeroable)]
pub struct Lane {
    pub candidate: u32,
    /// The cut's index in [`Candidates::cuts`].
    pub place: u32,
    pub span: Span,
    pub length: u32,
}

impl Lane {
    /// A candidate's cuts, longest first.
    fn of_candidate(candidates: &Candidates, candidate: u32) -> impl Iterator<Item = Self> {
        candidates.cut_places(candidate).rev().map(move |place| {
            let Cut { span, length, .. } = candidates.cuts()[place];
            Self { candidate, place: place as u32, span, length }
        })
    }

    /// Visits the cuts in which a rating of the item survives.
    #[inline]
    pub fn of_raters(
        candidates: &Candidates,
        raters: &Raters,
        item: ItemId,
        mut visit: impl FnMut(Self),
    ) {
        let users = raters.candidates(raters.column(item));

        for (at, rater) in raters.of(item).enumerate() {
            if let Some(&later) = users.get(at + AHEAD) {
                prefetch_at(candidates.cuts(), candidates.cut_places(later).start);
            }
            let all = Self::of_candidate(candidates, rater.candidate);
            all.take_while(|lane| lane.span.start < rater.depth).for_each(&mut visit);
        }
    }

    /// Returns a lane for every cut that panels can hold, in order of candidate.
    pub fn of_everybody(candidates: &Candidates, scale: &PanelScale) -> Vec<Self> {
        let count = |one: usize| match scale.is_stray(one as u32) {
            true => 0,
            false => candidates.cut_places(one as u32).len(),
        };
        let fill = |one: usize, lanes: &mut [Self]| {
            let own = Self::of_candidate(candidates, one as u32);
            lanes.iter_mut().zip(own).for_each(|(lane, own)| *lane = own);
        };
        Jagged::with_lengths(candidates.ratings.len(), count, fill).into_values()
    }

    /// Sorts lanes so that the best neighbours are found soonest: the widest spans first, and
    /// within a span the short histories, since a few shared items easily agree.
    pub fn sort_for_search(lanes: &mut [Self]) {
        lanes.par_sort_by_key(|lane| (Reverse(lane.span.range().len()), lane.span, lane.length));
    }

    /// Sorts lanes by span, so that each panel touches few settings. Among spans with the same
    /// start the widest comes first, since it raises the shortlist's floors in the most settings.
    pub fn sort(lanes: &mut [Self]) {
        radsort::sort_by_key(lanes, |lane| {
            u32::from(lane.span.start) << 16 | u32::from(!lane.span.end)
        });
    }

    #[inline]
    pub fn cut<'c>(self, candidates: &'c Candidates) -> &'c Cut {
        &candidates.cuts()[self.place as usize]
    }
}
