//! Counts one target's votes, and finds the items with the highest scores.

use foldhash::{HashMap, HashMapExt};

use super::ballots::Ballot;
use crate::ranking::sieve::Sieve;
use crate::ranking::training::Label;
use crate::ranking::votes::{Leader, SEEN, Votes, highest_of};
use crate::simd::{Backend, loading_ahead, prefetch};

/// The most ballots for which an item's score and its number of votes fit one sum.
const MOST_PACKED_BALLOTS: usize = (1 << 15) - 1;

/// Room for this many leaders spares most lists any growth of their vector.
const USUAL_LEADERS: usize = 256;

/// One thread's buffers for counting votes.
pub struct Counter<'a> {
    pub votes: &'a mut Votes,
    pub sieve: &'a mut Sieve,
    pub backend: Backend,
    /// The number of items that somebody has.
    pub items: usize,
}

/// An item with a score above 0.
#[derive(Debug, Clone, Copy)]
pub struct Scored {
    pub label: Label,
    pub score: i64,
    /// The number of votes above 0.
    pub votes: u32,
}

impl Counter<'_> {
    /// The `top` items with the highest scores, and any that tie with the lowest of them, in any
    /// order.
    pub fn best(&mut self, ballots: &[Ballot], left_out: &[Label], top: usize) -> Vec<Scored> {
        if ballots.is_empty() {
            return Vec::new();
        }
        // The lowest bits of an item's sum count its votes, if there is room.
        let is_packed = ballots.len() <= MOST_PACKED_BALLOTS;
        let bits = if is_packed { usize::BITS - ballots.len().leading_zeros() } else { 0 };
        let packed = move |vote: i64| (vote << bits) + i64::from(vote > 0 && is_packed);
        let mut leaders = Vec::with_capacity((2 * top).min(USUAL_LEADERS));
        self.backend.enable(
            #[inline(always)]
            || self.lead(ballots, left_out, (top, bits), packed, &mut leaders),
        );

        let unpacked = |(sum, label): Leader| Scored {
            label,
            score: sum >> bits,
            votes: (sum & ((1 << bits) - 1)) as u32,
        };
        let mut best = Vec::from_iter(leaders.into_iter().map(unpacked));
        if !is_packed {
            self.votes.start_for_many_votes(&[], self.items);
            cast(ballots, self.votes, |vote| (vote > 0).into());
            best.iter_mut().for_each(|one| one.votes = self.votes.score(one.label) as u32);
            self.votes.finish(&[]);
        }
        best
    }

    /// Finds the leaders, whose sums have a score above their lowest `bits`.
    #[inline(always)]
    fn lead(
        &mut self,
        ballots: &[Ballot],
        left_out: &[Label],
        (top, bits): (usize, u32),
        packed: impl Fn(i64) -> i64 + Copy,
        leaders: &mut Vec<Leader>,
    ) {
        let Self { votes, sieve, items, .. } = self;
        if !Sieve::pays(ballots.iter().map(|ballot| ballot.entries.len()).sum(), top, *items) {
            votes.start_for_many_votes(left_out, *items);
            cast(ballots, votes, packed);
            votes.highest(top, bits, leaders);
            return votes.finish(left_out);
        }
        sieve.votes.clear();
        for ballot in in_turn(ballots) {
            sieve.votes.extend(ballot.votes().map(|(label, vote)| (label, vote as u32)));
        }
        let mut levels = sieve.fill(top, left_out);
        let mut sums = HashMap::with_capacity(2 * left_out.len() + 8 * top);
        sums.extend(left_out.iter().map(|&label| (label, SEEN)));
        while !levels.is_empty() {
            let add = |(label, vote): (Label, u32)| {
                *sums.entry(label).or_insert(0) += packed(vote.into())
            };
            sieve.pass(levels.clone(), add);
            highest_of(sums.iter().map(|(&label, &sum)| (sum, label)), top, bits, leaders);
            let least = leaders.iter().map(|leader| leader.0 >> bits).min();
            levels =
                sieve.level_of(least.filter(|_| leaders.len() >= top).unwrap_or(0))..levels.start;
        }
    }
}

/// The ballots, each loaded into the cache before its turn.
#[inline(always)]
fn in_turn<'a, 'b>(ballots: &'a [Ballot<'b>]) -> impl Iterator<Item = &'a Ballot<'b>> {
    ballots.iter().take(8).for_each(|ballot| prefetch(&ballot.entries));
    loading_ahead(ballots, 8, |ballot| prefetch(&ballot.entries))
}

/// Adds the `value` of each of the ballots' votes.
#[inline(always)]
fn cast(ballots: &[Ballot], votes: &mut Votes, value: impl Fn(i64) -> i64) {
    for ballot in in_turn(ballots) {
        votes.add(ballot.votes().map(|(label, vote)| (label, value(vote))));
    }
}
