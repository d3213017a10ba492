//! The sparse regime's search for candidates who didn't rate the hidden item, yet outrank a rater.
//!
//! The search goes through the candidates in id order, in growing windows. Anybody who shares one
//! item may have a weight of 1, and ties go to the lower id, so the first window often fills the
//! best `k`. After that, only candidates who share several items can matter, and counting hits
//! finds them cheaply.

use raisweep_common::{Rank, Weight};

use super::{Sparse, Wanted, pairs};
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;

/// The first window holds about this many hits for each neighbour wanted.
const FIRST_HITS: usize = 6;
/// Each window ends this many times further on than the previous window.
const GROWTH: u32 = 4;

impl Sparse {
    /// Offers the target's shortlist the non-raters who could push a rater out of the best `k`.
    pub fn others(&mut self, shard: &Shard, target: &mut Neighbourhood) {
        self.counts.resize(self.counts.len().max(shard.users.len()), 0);
        self.list_columns(shard, target);
        let entries: usize = self.columns.iter().map(|column| column.window.len()).sum();
        self.columns.iter_mut().for_each(|column| column.window.end = column.window.start);
        let count = shard.candidates.count();
        let wanted = FIRST_HITS * shard.search.plan.ranking_length().unwrap_or(1) as usize;
        let mut window = 0..(count as usize).div_ceil((entries / wanted).max(1)) as u32;

        while let Some(shortlist) = &target.shortlist
            && let Some(open) = shortlist.open_span()
            && !window.is_empty()
        {
            self.columns.truncate(self.columns.partition_point(|column| column.depth > open.start));
            self.count_below(shard, window.end);
            // A hit is dropped if its candidate shares too few items to pass the floor wherever the
            // hit survives. The candidate's weight is then wrong only where it can't pass either.
            let least_at =
                shortlist.by_depth(move |floor| least_overlap(floor, shard, window.start));
            self.find_hits(shard, Wanted::Counted(&least_at));
            let Self { hits, counts, columns, .. } = self;
            hits.retain(|hit| counts[hit.candidate() as usize] >= least_at(hit.depth()));
            for column in columns {
                let candidates = shard.raters.candidates(column.window.clone());
                candidates.iter().for_each(|&candidate| counts[candidate as usize] = 0);
            }
            pairs::weigh(shard, target, &mut self.hits, Pass::Others, open.start);
            target.shortlist.iter_mut().for_each(|shortlist| shortlist.trim());
            window = window.end..window.end.saturating_mul(GROWTH).min(count);
        }
    }

    /// Advances each column's window to end before the candidate `end`, and counts each candidate's
    /// hits in the new windows.
    fn count_below(&mut self, shard: &Shard, end: u32) {
        let (columns, counts) = (&mut self.columns, &mut self.counts[..]);
        for column in columns {
            let start = column.window.end;
            let rest = shard.raters.candidates(start..column.end).iter();
            let count = |&c: &u32| counts[c as usize] = counts[c as usize].saturating_add(1);
            column.window = start..start + rest.take_while(|&&c| c < end).map(count).count();
        }
    }
}

/// The fewest shared items with which a candidate from `first` on can outrank the floor.
fn least_overlap(floor: Rank, shard: &Shard, first: u32) -> u8 {
    let to_outrank = match floor.weight() {
        Weight::ONE => floor.overlap() + u32::from(floor.user() < shard.user(first)),
        _ => 1,
    };
    to_outrank.max(shard.search.plan.min_overlap.get()).try_into().unwrap_or(u8::MAX)
}
