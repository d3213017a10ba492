//! One cut of one candidate: a column of a panel.

use std::cmp::Reverse;

use raisweep_common::store::ItemId;
use raisweep_common::{Cut, Span};

use crate::shard::Shard;

/// Lanes sort by span, so that a panel's weights go to few settings at once. Wide spans come first,
/// since they raise the floors of many settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane(u128);

impl Lane {
    fn new(shard: &Shard, candidate: u32, place: usize) -> Self {
        let Span { start, end } = shard.candidates.cuts[place].span;
        let span = u128::from(start) << 16 | u128::from(!end);
        Self(span << 64 | (place as u128) << 32 | u128::from(candidate))
    }

    /// The cuts in which a rating of the item survives, sorted.
    pub fn of_raters(shard: &Shard, item: ItemId) -> Vec<Self> {
        let mut lanes = Vec::new();
        for rater in shard.raters.of(item) {
            let places = shard.candidates.cut_places(rater.candidate).rev();
            let holds_it = |&place: &usize| shard.candidates.cuts[place].span.start < rater.depth;
            lanes.extend(
                places.take_while(holds_it).map(|at| Self::new(shard, rater.candidate, at)),
            );
        }
        lanes.sort_unstable_by_key(|lane| lane.span_key());
        lanes
    }

    /// All cuts, in the order that finds the best neighbours soonest.
    pub fn of_everybody(shard: &Shard) -> Vec<Self> {
        let of_one = |candidate| {
            shard.candidates.cut_places(candidate).map(move |at| Self::new(shard, candidate, at))
        };
        let mut lanes: Vec<_> = (0..shard.candidates.count()).flat_map(of_one).collect();
        lanes.sort_by_key(|lane| {
            let Cut { span, length, .. } = lane.cut(shard);
            (Reverse(span.end - span.start), *span, *length)
        });
        lanes
    }

    fn span_key(self) -> u32 {
        (self.0 >> 64) as u32
    }

    pub fn candidate(self) -> u32 {
        self.0 as u32
    }

    /// The cut's place among the shard's.
    pub fn place(self) -> usize {
        (self.0 >> 32) as u32 as usize
    }

    pub fn cut<'s>(self, shard: &'s Shard) -> &'s Cut {
        &shard.candidates.cuts[self.place()]
    }
}
