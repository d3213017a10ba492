//! The sparse search for those who didn't rate the hidden item, yet outrank a rater.
//!
//! It goes through the candidates in id order, in growing windows. Anybody who shares one item may
//! weigh 1, and ties go to the lower id, so the first window often settles the matter. After it,
//! only those who share several items can matter, and counting finds them cheaply.

use std::ops::Range;

use raisweep_common::{Level, Rank, Span, Weight};

use super::pairs::{self, Hit};
use super::{Sparse, at_least, select};
use crate::cost::Extent;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;

/// The first window holds about this many hits for each neighbour wanted.
const FIRST_HITS: usize = 6;
const GROWTH: u32 = 4;

/// One of the target's ratings, with what is left of its item's column.
struct Cursor {
    level: Level,
    depth: u16,
    /// The places in this window.
    window: Range<usize>,
    end: usize,
}

impl Sparse {
    pub fn others(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        let mut cursors = Vec::with_capacity(target.ratings().items.len());
        for (depth, ratings) in target.ratings().by_depth(&target.case.cuts) {
            cursors.extend(ratings.iter().map(|(item, level)| {
                let Range { start, end } = shard.raters.column(item);
                Cursor { level, depth, window: start..start, end }
            }));
        }
        let count = shard.candidates.count();
        let wanted = FIRST_HITS * shard.plan.ranking_length().unwrap_or(1) as usize;
        let windows = (Extent::of_columns(shard, target).ratings / wanted).max(1);
        let mut window = 0..(count as usize).div_ceil(windows) as u32;

        while let Some(shortlist) = &target.shortlist
            && let Some(open) = shortlist.open_span()
            && !window.is_empty()
        {
            cursors.truncate(cursors.partition_point(|cursor| cursor.depth > open.start));
            let overlap = least_overlap(shortlist.floor(open), shard, window.start);
            self.find_hits(shard, &mut cursors, window.end, open, overlap);
            pairs::weigh(shard, target, &mut self.hits, Pass::Others, open.start);
            target.shortlist.iter_mut().for_each(|shortlist| shortlist.trim());
            window = window.end..window.end.saturating_mul(GROWTH).min(count);
        }
    }

    /// Moves the cursors on to the candidates below `end`, and lists the hits of those who share at
    /// least `overlap` items.
    fn find_hits(
        &mut self,
        shard: &Shard,
        cursors: &mut [Cursor],
        end: u32,
        open: Span,
        overlap: u8,
    ) {
        let Self { hits, places, by_candidate: counts, .. } = self;
        at_least(counts, shard.users.len());
        for cursor in cursors.iter_mut() {
            let start = cursor.window.end;
            let rest = shard.raters.candidates(start..cursor.end).iter();
            let count = |&c: &u32| counts[c as usize] = counts[c as usize].saturating_add(1);
            cursor.window = start..start + rest.take_while(|&&c| c < end).map(count).count();
        }
        for cursor in cursors.iter() {
            let candidates = shard.raters.candidates(cursor.window.clone());
            for &at in select(places, candidates, |&c| counts[c as usize] >= overlap) {
                let other = shard.raters.get(cursor.window.start + at as usize);
                if other.depth > open.start {
                    let (ours, theirs) = ((cursor.level, cursor.depth), (other.level, other.depth));
                    hits.push(Hit::new(other.candidate, ours, theirs));
                }
            }
        }
        for cursor in cursors {
            shard
                .raters
                .candidates(cursor.window.clone())
                .iter()
                .for_each(|&c| counts[c as usize] = 0);
        }
    }
}

/// The fewest shared items with which a candidate from `first` on can outrank the floor.
fn least_overlap(floor: Rank, shard: &Shard, first: u32) -> u8 {
    let to_outrank = match floor.weight() {
        Weight::ONE => floor.overlap() + u32::from(floor.user() < shard.user(first)),
        _ => 1,
    };
    to_outrank.max(shard.plan.min_overlap.get()).try_into().unwrap_or(u8::MAX)
}
