//! From a panel's sums to a target's neighbours. The loops here are plain Rust, which the compiler
//! vectorises for each back end.

use raisweep_common::{Cut, Neighbour, Rank, Span, Tally, Weight};

use super::LANES;
use super::cell::Cells;
use super::panel::Panel;
use crate::neighbourhood::{Neighbourhood, Pass, Totals};
use crate::shortlist::Shortlist;
use crate::similarity::{Sums, terms_fit, weight};

/// Lanes are worked on, or skipped, this many at a time.
const BATCH: usize = 16;
/// Deviations are split here, so that 64 products with a weight fit 64 bits.
const LIMB_BITS: u32 = 26;

/// The lanes of a panel that a pass is about, for one hidden item.
pub struct Voters {
    pass: Pass,
    mask: u64,
    /// From the first to the last setting of any of them.
    span: Option<Span>,
    /// All ones in the lanes that rated the item.
    rated: [i32; LANES],
    /// Their deviations, in two limbs.
    low: [i32; LANES],
    high: [i32; LANES],
}

impl Voters {
    #[inline(always)]
    pub fn new<C: Cells>(panel: &Panel<C>, hidden_row: u32, pass: Pass) -> Self {
        let zeros = [0; LANES];
        let mut voters = Self { pass, mask: 0, span: None, rated: zeros, low: zeros, high: zeros };
        let row = &panel.rows()[hidden_row as usize];
        for lane in 0..LANES {
            let level: u32 = row[C::column(lane)].into();
            let deviation = panel.origins[lane] + (i64::from(level) << Cut::DEVIATION_BITS);
            voters.mask |= u64::from(level != 0) << lane;
            voters.rated[lane] = -i32::from(level != 0);
            voters.low[lane] = (deviation & ((1 << LIMB_BITS) - 1)) as i32;
            voters.high[lane] = (deviation >> LIMB_BITS) as i32;
        }
        if pass == Pass::Others {
            voters.mask = !voters.mask;
        }
        let spans = panel.stretches.iter().filter(|s| s.mask & voters.mask != 0).map(|s| s.span);
        voters.span =
            spans.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) });
        voters
    }

    /// The settings in which these lanes could matter to a target.
    #[inline(always)]
    pub fn settings_for(&self, target: &Neighbourhood) -> Option<Span> {
        match self.pass {
            Pass::Raters => self.span,
            Pass::Others => self.span?.overlap(target.shortlist.as_ref()?.open_span()?),
        }
    }

    #[inline(always)]
    fn deviation(&self, lane: usize) -> i64 {
        (i64::from(self.high[lane]) << LIMB_BITS) + i64::from(self.low[lane])
    }
}

/// Each lane's similarity to one cut of a target. Lanes that aren't wanted hold stale values.
pub struct Finish {
    wanted: u64,
    /// Eq. 3's `top`, or 0 where the overlap is too small.
    top: [f64; LANES],
    bottom_squared: [f64; LANES],
    weights: [i32; LANES],
}

impl Finish {
    #[inline(always)]
    pub fn new() -> Self {
        Self { wanted: 0, top: [0.0; LANES], bottom_squared: [0.0; LANES], weights: [0; LANES] }
    }

    /// Adds the voters to the target's neighbours, over the settings of one of its cuts.
    #[inline(always)]
    pub fn weigh<C: Cells>(
        &mut self,
        panel: &Panel<C>,
        voters: &Voters,
        sums: &Sums<[C::Sum; LANES]>,
        cut: &Cut,
        target: &mut Neighbourhood,
    ) {
        let stretches = panel.stretches.iter().filter(|s| s.span.overlap(cut.span).is_some());
        self.wanted = voters.mask & stretches.fold(0, |mask, stretch| mask | stretch.mask);
        self.find_fractions(panel, sums, cut);
        if let Some(totals) = &mut target.totals {
            self.add_all(panel, voters, cut, totals);
        }
        if let Some(shortlist) = &mut target.shortlist {
            for lane in bits(self.contenders::<C>(voters, sums, cut, shortlist)) {
                let (user, theirs) =
                    (panel.lanes[lane].candidate(), panel.lanes[lane].cut(panel.shard));
                let (user, rated) = (panel.shard.user(user), voters.pass == Pass::Raters);
                let weight = weight(self.top[lane], self.bottom_squared[lane]);
                if let Some(span) = cut.span.overlap(theirs.span)
                    && weight.0 > 0
                    && user != target.case.user
                {
                    let rank = Rank::new(weight, sums.n[lane].into() as u32, user);
                    let deviation = if rated { voters.deviation(lane) } else { 0 };
                    shortlist.offer(Neighbour { rank, span, rated, deviation });
                }
            }
        }
    }

    #[inline(always)]
    fn is_wanted(&self, batch: usize) -> bool {
        (self.wanted >> (batch * BATCH)) & ((1 << BATCH) - 1) != 0
    }

    #[inline(always)]
    fn find_fractions<C: Cells>(
        &mut self,
        panel: &Panel<C>,
        sums: &Sums<[C::Sum; LANES]>,
        cut: &Cut,
    ) {
        let (levels, min_overlap) =
            (panel.shard.levels(), f64::from(panel.shard.plan.min_overlap.get()));
        if !terms_fit(f64::MANTISSA_DIGITS, [cut.length, panel.longest], levels) {
            for lane in bits(self.wanted) {
                let sums = sums.map(|sums| sums[lane].into() as u64);
                let (top, bottom_squared) =
                    sums.fraction(cut, panel.lanes[lane].cut(panel.shard), levels);
                self.top[lane] = if sums.n as f64 >= min_overlap { top } else { 0.0 };
                self.bottom_squared[lane] = bottom_squared;
            }
            return;
        }
        let ours = (f64::from(cut.length), cut.sum as f64);
        for batch in 0..LANES / BATCH {
            if self.is_wanted(batch) {
                for lane in batch * BATCH..(batch + 1) * BATCH {
                    let sums = sums.map(|sums| sums[lane].into());
                    let [top, left, right] =
                        sums.terms(ours, (panel.lengths[lane], panel.sums[lane]));
                    self.top[lane] = if sums.n >= min_overlap { top } else { 0.0 };
                    self.bottom_squared[lane] = left * right;
                }
            }
        }
    }

    #[inline(always)]
    fn add_all<C: Cells>(
        &mut self,
        panel: &Panel<C>,
        voters: &Voters,
        cut: &Cut,
        totals: &mut Totals,
    ) {
        for batch in 0..LANES / BATCH {
            if self.is_wanted(batch) {
                for lane in batch * BATCH..(batch + 1) * BATCH {
                    self.weights[lane] = weight(self.top[lane], self.bottom_squared[lane]).0;
                }
            }
        }
        for stretch in panel.stretches.iter().filter(|stretch| stretch.mask & self.wanted != 0) {
            let (mut neighbours, mut sum, mut low, mut high) = (0i32, 0, 0, 0);
            for lane in stretch.lanes.start..stretch.lanes.end.min(LANES) {
                let weight = self.weights[lane] & voters.rated[lane];
                neighbours += i32::from(weight != 0);
                sum += i64::from(weight);
                low += i64::from(weight) * i64::from(voters.low[lane]);
                high += i64::from(weight) * i64::from(voters.high[lane]);
            }
            let weighted = (i128::from(high) << LIMB_BITS) + i128::from(low);
            if let Some(span) = stretch.span.overlap(cut.span) {
                totals.add(span, Tally { weighted, weight: sum, neighbours: neighbours.into() });
            }
        }
    }

    /// The wanted lanes that may outrank the floor. This needs no square root, and errs only on the
    /// side of letting a lane through.
    #[inline(always)]
    fn contenders<C: Cells>(
        &self,
        voters: &Voters,
        sums: &Sums<[C::Sum; LANES]>,
        cut: &Cut,
        shortlist: &Shortlist,
    ) -> u64 {
        let Some(span) = voters.span.and_then(|span| span.overlap(cut.span)) else { return 0 };
        let floor = shortlist.floor(span);
        let least = f64::from((floor.weight().0 - 1).max(0)) / f64::from(Weight::ONE.0);
        let least_overlap =
            f64::from(if floor.weight() == Weight::ONE { floor.overlap() } else { 0 });
        let mut mask = 0;
        for lane in 0..LANES {
            let top = self.top[lane];
            let passes = (top * top.abs() > least * least * self.bottom_squared[lane])
                & (sums.n[lane].into() >= least_overlap);
            mask |= u64::from(passes) << lane;
        }
        mask & self.wanted
    }
}

/// The places of the set bits.
#[inline(always)]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
