//! The sparse regime: list a target's co-rated items, the *hits*, and weigh each candidate who has
//! any. It wins where most pairs of users share nothing.

pub mod chosen;
mod everybody;
mod flags;
mod others;
mod pairs;
mod raters;
mod strays;

use std::ops::Range;

use foldhash::HashMap;
use raisweep_common::Level;

use self::flags::Flags;
use self::pairs::{Hit, Match};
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
    /// The items that were found in chosen candidates' histories, and aren't yet among the hits.
    matches: Vec<Match>,
    /// A flag for each rater of a hidden item, or for each of a target's items. None is set between
    /// calls.
    flags: Flags,
    /// A count for each candidate; all zero between calls.
    counts: Vec<u8>,
    /// In a long history of a target, the place of each item.
    places_of_items: HashMap<u32, u32>,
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

    /// Adds the hits in the columns' windows, for the candidates whom `wanted` names.
    fn find_hits(&mut self, shard: &Shard, wanted: Wanted) {
        let Self { hits, columns, places, flags, counts, .. } = self;
        let candidates = |column: &Column| shard.raters.candidates(column.window.clone());
        columns.iter().take(AHEAD).map(candidates).for_each(prefetch);
        for (at, column) in columns.iter().enumerate() {
            columns.get(at + AHEAD).map(candidates).into_iter().for_each(prefetch);
            let found = |at| {
                shard.raters.prefetch(column.window.start + at);
                places.push((column.window.start + at, (column.level, column.depth)));
            };
            match wanted {
                Wanted::All => (0..column.window.len()).for_each(found),
                Wanted::Flagged => flags.find(candidates(column), found),
                Wanted::Counted(least_at) => {
                    let (counts, least) = (&counts[..], least_at(column.depth));
                    flags::find(
                        candidates(column),
                        |one| (counts[one as usize] >= least).into(),
                        found,
                    )
                }
            }
        }
        // These lookups have a loop of their own, so that their cache misses overlap.
        hits.extend(places.drain(..).map(|(place, ours)| {
            let theirs = shard.raters.get(place);
            Hit::new(theirs.candidate, ours, (theirs.level, theirs.depth))
        }));
    }
}

/// The candidates whose hits are wanted.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    All,
    /// Among millions of candidates, a few more than were flagged.
    Flagged,
    /// Those whose count is at least what the function gives for a column's depth.
    Counted(&'a dyn Fn(u16) -> u8),
}
