//! Turns a target's hits (its co-rated items) into neighbours, one pair of cuts at a time.

use raisweep_common::{Cut, Level, Neighbour, Rank, Span, Weight};

use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::prefetch;
use crate::similarity::Sums;
use crate::weighted_neighbour::WeightedNeighbour;

/// How many hits ahead their candidates' cuts are prefetched.
const AHEAD: usize = 16;

/// A shared item whose ratings are still to be looked up: its place in the target's history, and in
/// a candidate's.
pub struct Match {
    pub candidate: u32,
    pub ours: u32,
    pub theirs: u32,
}

/// An item that both the target and a candidate rated.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    /// The candidate in the high half and the inverted depth in the low half, so that hits sort by
    /// candidate, then deepest first.
    key: u64,
    /// The target's rating.
    x: Level,
    /// The candidate's rating.
    y: Level,
}

impl Hit {
    /// Makes a hit from the level and depth of the target's rating, and those of the candidate's.
    #[inline]
    pub fn new(candidate: u32, (x, x_depth): (Level, u16), (y, y_depth): (Level, u16)) -> Self {
        Self { key: u64::from(candidate) << 32 | u64::from(!x_depth.min(y_depth)), x, y }
    }

    /// Sorts hits by candidate, then deepest first.
    #[inline]
    pub fn sort(hits: &mut [Self]) {
        hits.sort_unstable_by_key(|hit| hit.key);
    }

    pub fn candidate(&self) -> u32 {
        (self.key >> 32) as u32
    }

    /// Returns the number of settings in which both ratings survive.
    pub fn depth(&self) -> u16 {
        !(self.key as u16)
    }
}

/// Weighs the candidates who have hits, in the settings from `start` on, and empties the list.
pub fn weigh(
    shard: &Shard,
    target: &mut Neighbourhood,
    hits: &mut Vec<Hit>,
    pass: Pass,
    start: u16,
) {
    hits.retain(|hit| hit.depth() > start);
    if hits.is_empty() {
        return;
    }
    let fetch_start = |hit: &Hit| shard.candidates.prefetch_start(hit.candidate());
    let fetch = |hit: &Hit| prefetch(shard.candidates.cuts_of(hit.candidate()));
    hits.iter().for_each(fetch_start);
    Hit::sort(hits);
    let mut ahead = hits.iter();
    ahead.by_ref().take(AHEAD).for_each(fetch);
    let mut column = shard.raters.column(target.case.item);
    for hits in hits.chunk_by(|a, b| a.candidate() == b.candidate()) {
        ahead.nth(hits.len() - 1).into_iter().for_each(fetch);
        let candidate = hits[0].candidate();
        let rater = shard.raters.seek(&mut column, candidate);
        let (level, depth) = rater.map_or((0, 0), |rater| (rater.level, rater.depth));
        let (settings, level) = match pass {
            Pass::Raters => (Span { start, end: depth }, Some(level)),
            _ if shard.user(candidate) == target.case.user => continue,
            Pass::Others => (Span { start: start.max(depth), end: u16::MAX }, None),
            Pass::Everybody => (Span { start, end: u16::MAX }, None),
        };
        each(shard, target.case.cuts, hits, settings, |Pair { span, weight, overlap, theirs }| {
            if weight.0 <= 0 || overlap < shard.search.plan.min_overlap.get() {
                return;
            }
            if let Some(all_neighbours) = &mut target.all_neighbours {
                all_neighbours.push(WeightedNeighbour::new(shard.user(candidate), weight, overlap));
            } else {
                target.add(Neighbour {
                    rank: Rank::new(weight, overlap, shard.user(candidate)),
                    span,
                    rated: level.is_some(),
                    deviation: level.map_or(0, |level| shard.deviation(candidate, theirs, level)),
                });
            }
        });
    }
    hits.clear();
}

/// The similarity between one of the target's cuts and one of a candidate's.
pub struct Pair<'a> {
    /// The settings in which both cuts apply.
    pub span: Span,
    pub weight: Weight,
    pub overlap: u32,
    pub theirs: &'a Cut,
}

/// Visits each pair of cuts that shares an item, from the harshest of `settings` to the mildest.
/// `ours` are the target's cuts. `hits` must be one candidate's, deepest first, and not empty.
#[inline]
pub fn each<'a>(
    shard: &'a Shard,
    mut ours: &'a [Cut],
    mut hits: &[Hit],
    settings: Span,
    mut visit: impl FnMut(Pair),
) {
    let mut theirs = shard.candidates.cuts_of(hits[0].candidate());
    let mut sums = Sums::default();
    let mut end = settings.end.min(hits[0].depth());
    while end > settings.start {
        while let [hit, rest @ ..] = hits
            && hit.depth() >= end
        {
            sums.add(hit.x, hit.y);
            hits = rest;
        }
        for cuts in [&mut ours, &mut theirs] {
            while cuts[0].span.start >= end {
                *cuts = &cuts[1..];
            }
        }
        let (u, v) = (&ours[0], &theirs[0]);
        let span = Span { start: u.span.start.max(v.span.start).max(settings.start), end };
        end = span.start;

        visit(Pair {
            span,
            weight: sums.weight(u, v, shard.levels(), shard.search.plan.measure()),
            overlap: sums.n as u32,
            theirs: v,
        });
    }
}
