//! The sparse regime: list a target's co-rated items, the *hits*, and weigh each candidate who has
//! any. It wins where most pairs of users share nothing.

pub mod chosen;
mod marks;
mod others;
mod pairs;
mod raters;

use std::ops::Range;

use foldhash::HashMap;
use raisweep_common::Level;

use self::marks::Marks;
use self::pairs::Hit;
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;
use crate::simd::prefetch;

/// How many columns or histories ahead are prefetched.
const AHEAD: usize = 4;

/// The sparse regime's buffers.
#[derive(Default)]
pub struct Sparse {
    /// The hits found so far. Empty between calls.
    hits: Vec<Hit>,
    /// The target's ratings, each with a part of its item's column.
    columns: Vec<Column>,
    /// The hits' places in the index of raters, each with the target's level and depth for the
    /// item.
    places: Vec<(usize, (Level, u16))>,
    /// A flag or a count for each candidate; all zero between calls.
    by_candidate: Marks,
    /// A flag for each of the target's items; all zero between calls.
    by_item: Marks,
    /// The target's level and depth for each of its items.
    ours: HashMap<u32, (Level, u16)>,
}

/// One of the target's ratings, with its item's column.
struct Column {
    level: Level,
    depth: u16,
    /// The part of the column that is being searched.
    window: Range<usize>,
    end: usize,
}

impl Sparse {
    /// Fills `columns` with the target's ratings, deepest first. Each window spans its whole
    /// column.
    fn list_columns(&mut self, shard: &Shard, target: &Neighbourhood) {
        self.columns.clear();
        for (depth, ratings) in target.ratings().by_depth(target.case.cuts) {
            self.columns.extend(ratings.iter().map(|(item, level)| {
                let window = shard.raters.column(item);
                Column { level, depth, end: window.end, window }
            }));
        }
    }

    /// Adds the hits in the columns' windows, for the candidates whose mark in `by_candidate` is at
    /// least `least`.
    fn find_hits(&mut self, shard: &Shard, least: u8) {
        let Self { hits, columns, places, by_candidate, .. } = self;
        let candidates = |column: &Column| shard.raters.candidates(column.window.clone());
        columns.iter().take(AHEAD).map(candidates).for_each(prefetch);
        for (at, column) in columns.iter().enumerate() {
            columns.get(at + AHEAD).map(candidates).into_iter().for_each(prefetch);
            let found = |at| places.push((column.window.start + at, (column.level, column.depth)));
            by_candidate.select(candidates(column), least, found);
        }
        // These lookups have a loop of their own, so that their cache misses overlap.
        hits.extend(places.drain(..).map(|(place, ours)| {
            let theirs = shard.raters.get(place);
            Hit::new(theirs.candidate, ours, (theirs.level, theirs.depth))
        }));
    }
}
