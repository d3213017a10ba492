//! From a target's hits to its neighbours, one pair of cuts at a time.

use raisweep_common::{Cut, Level, Neighbour, Rank, Span, Weight};

use crate::lists::Voice;
use crate::neighbourhood::{Neighbourhood, Pass};
use crate::shard::Shard;
use crate::simd::prefetch_one;
use crate::similarity::Sums;

/// An item that both the target and a candidate rated.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    /// Orders hits by candidate, then deepest first.
    key: u64,
    x: Level,
    y: Level,
}

impl Hit {
    /// Takes the target's and the candidate's level and depth.
    #[inline]
    pub fn new(candidate: u32, (x, x_depth): (Level, u16), (y, y_depth): (Level, u16)) -> Self {
        Self { key: u64::from(candidate) << 32 | u64::from(!x_depth.min(y_depth)), x, y }
    }

    /// By candidate, then deepest first.
    #[inline]
    pub fn sort(hits: &mut [Self]) {
        hits.sort_unstable_by_key(|hit| hit.key);
    }

    fn candidate(&self) -> u32 {
        (self.key >> 32) as u32
    }

    /// Both ratings survive in the settings below this.
    fn depth(&self) -> u16 {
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
    hits.iter().for_each(|hit| prefetch_one(&shard.candidates.cuts_of(hit.candidate())[0]));
    Hit::sort(hits);
    let mut column = shard.raters.column(target.case.item);
    for hits in hits.chunk_by(|a, b| a.candidate() == b.candidate()) {
        let candidate = hits[0].candidate();
        let rest = shard.raters.candidates(column.clone());
        let (level, depth) = match rest.binary_search(&candidate) {
            Ok(at) => {
                column.start += at;
                let rater = shard.raters.get(column.start);
                (rater.level, rater.depth)
            }
            Err(_) => (0, 0),
        };
        let (settings, level) = match pass {
            Pass::Raters => (Span { start, end: depth }, Some(level)),
            _ if shard.user(candidate) == target.case.user => continue,
            Pass::Others => (Span { start: start.max(depth), end: u16::MAX }, None),
            Pass::Everybody => (Span { start, end: u16::MAX }, None),
        };
        each(shard, target.case.cuts, hits, settings, |Pair { span, weight, overlap, theirs }| {
            if weight.0 <= 0 || overlap < shard.plan.min_overlap.get() {
                return;
            }
            if pass == Pass::Everybody {
                target.voices.push(Voice::neighbour(shard.user(candidate), weight, overlap));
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

/// A cut of the target against one of a candidate.
pub struct Pair<'a> {
    /// The settings in which both hold.
    pub span: Span,
    pub weight: Weight,
    pub overlap: u32,
    pub theirs: &'a Cut,
}

/// Goes from the harshest setting of `settings` that has a hit to the mildest, adding one
/// candidate's hits as they come in.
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
            weight: sums.weight(u, v, shard.levels(), shard.plan.measure),
            overlap: sums.n as u32,
            theirs: v,
        });
    }
}
