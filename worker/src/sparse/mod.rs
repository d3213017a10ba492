//! The sparse regime: list a target's co-rated items, the *hits*, and weigh each candidate who has
//! any. It wins where most pairs of users share nothing.

mod chosen;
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

/// Memory is asked for so many lists before it is read.
const AHEAD: usize = 4;

/// The regime's buffers.
#[derive(Default)]
pub struct Sparse {
    /// Empty between calls.
    hits: Vec<Hit>,
    /// The target's ratings, each with a part of its item's column.
    columns: Vec<Column>,
    /// Places in those columns that are hits, each with the target's level and depth.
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
    /// The places to look at.
    window: Range<usize>,
    end: usize,
}

impl Sparse {
    /// Lists the target's columns, deepest first, with a window on all of each.
    fn list_columns(&mut self, shard: &Shard, target: &Neighbourhood) {
        self.columns.clear();
        for (depth, ratings) in target.ratings().by_depth(target.case.cuts) {
            self.columns.extend(ratings.iter().map(|(item, level)| {
                let window = shard.raters.column(item);
                Column { level, depth, end: window.end, window }
            }));
        }
    }

    /// Lists the hits in the columns' windows, of the candidates with at least this count.
    fn find_hits(&mut self, shard: &Shard, least: u8) {
        let Self { hits, columns, places, by_candidate, .. } = self;
        let candidates = |column: &Column| shard.raters.candidates(column.window.clone());
        columns.iter().take(AHEAD).map(candidates).for_each(prefetch);
        for (at, column) in columns.iter().enumerate() {
            columns.get(at + AHEAD).map(candidates).into_iter().for_each(prefetch);
            let found = |at| places.push((column.window.start + at, (column.level, column.depth)));
            by_candidate.select(candidates(column), least, found);
        }
        // In a loop of their own, these trips to memory overlap.
        hits.extend(places.drain(..).map(|(place, ours)| {
            let theirs = shard.raters.get(place);
            Hit::new(theirs.candidate, ours, (theirs.level, theirs.depth))
        }));
    }
}
