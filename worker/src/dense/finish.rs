//! From a panel's sums to a target's neighbours. The loops here are plain Rust, which the compiler
//! vectorises for each back end.

use std::ops::Range;

use raisweep_common::{Cut, Measure, Neighbour, Rank, Similarity, Span, Tally, Weight};

use super::LANES;
use super::cell::Cells;
use super::panel::Panel;
use crate::lists::Voice;
use crate::neighbourhood::{Neighbourhood, Pass, Totals};
use crate::shortlist::Shortlist;
use crate::simd::bits;
use crate::similarity::{Sums, shrunk, weight};

/// Unwanted lanes at a panel's ends are skipped this many at a time.
const BATCH: usize = 16;
/// Deviations are made positive and split in two, so that 64 products with a weight fit 64 bits.
const BIAS: i64 = 1 << 48;
const LIMB_BITS: u32 = 26;

/// The lanes of a panel that a pass is about, for one hidden item.
#[repr(align(64))]
pub struct Voters {
    /// `--min-overlap` for each of them, and infinity for the other lanes.
    least_overlap: [f64; LANES],
    /// The two limbs of each deviation.
    low: [u64; LANES],
    high: [u64; LANES],
    mask: u64,
    /// From the first to the last setting of any of them.
    span: Option<Span>,
    pass: Pass,
}

impl Voters {
    #[inline(always)]
    pub fn new<C: Cells>(panel: &Panel<C>, hidden_row: u32, pass: Pass) -> Self {
        let (least_overlap, low, high) = ([0.0; LANES], [0; LANES], [0; LANES]);
        let mut voters = Self { least_overlap, low, high, mask: 0, span: None, pass };
        let row = &panel.rows()[hidden_row as usize];
        let levels: [u32; LANES] = std::array::from_fn(|lane| row[C::column(lane)].into());
        let min_overlap = f64::from(panel.shard.plan.min_overlap.get());
        for (lane, level) in levels.into_iter().enumerate() {
            let votes = pass == Pass::Everybody || (level != 0) == (pass == Pass::Raters);
            let deviation = panel.origins[lane] + (i64::from(level) << Cut::DEVIATION_BITS);
            voters.mask |= u64::from(votes) << lane;
            voters.least_overlap[lane] = if votes { min_overlap } else { f64::INFINITY };
            voters.low[lane] = (deviation + BIAS) as u64 % (1 << LIMB_BITS);
            voters.high[lane] = (deviation + BIAS) as u64 >> LIMB_BITS;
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
            Pass::Raters | Pass::Everybody => self.span,
            Pass::Others => self.span?.overlap(target.shortlist.as_ref()?.open_span()?),
        }
    }

    /// The deviation of a lane's rating of the hidden item.
    #[inline(always)]
    fn deviation(&self, lane: usize) -> Option<i64> {
        let biased = self.high[lane] << LIMB_BITS | self.low[lane];
        (self.pass == Pass::Raters).then_some(biased as i64 - BIAS)
    }
}

/// One cut of a target against a panel.
pub struct Pairs<'a, C: Cells> {
    pub panel: &'a Panel<'a, C>,
    pub voters: &'a Voters,
    pub sums: &'a Sums<[C::Sum; LANES]>,
    pub cut: &'a Cut,
}

/// Each lane's similarity. Lanes that aren't wanted hold stale values.
#[repr(align(64))]
pub struct Similarities {
    /// Eq. 3's `top`, or 0 for a lane that can't be a neighbour.
    top: [f64; LANES],
    bottom_squared: [f64; LANES],
    /// As wide as the floats that they come from, which spares the vectors a shuffle.
    weights: [u64; LANES],
}

impl Similarities {
    pub const ZERO: Self =
        Self { top: [0.0; LANES], bottom_squared: [0.0; LANES], weights: [0; LANES] };
}

impl<C: Cells> Pairs<'_, C> {
    /// Adds the voters to the target's neighbours, over the settings of the cut.
    #[inline(always)]
    pub fn finish(&self, found: &mut Similarities, target: &mut Neighbourhood) {
        let stretches =
            self.panel.stretches.iter().filter(|s| s.span.overlap(self.cut.span).is_some());
        let wanted = self.voters.mask & stretches.fold(0, |mask, stretch| mask | stretch.mask);
        if target.totals.is_some() || self.voters.pass == Pass::Everybody {
            self.compare::<true>(wanted, found);
            match &mut target.totals {
                Some(totals) => self.add_all(wanted, found, totals),
                None => self.list_all(wanted, found, &mut target.voices),
            }
        } else {
            self.compare::<false>(wanted, found);
        }
        if let Some(shortlist) = &mut target.shortlist {
            for lane in bits(wanted & self.contenders(wanted, found, shortlist)) {
                let theirs = self.panel.lanes[lane];
                let user = self.panel.shard.user(theirs.candidate);
                let weight = weight(found.top[lane], found.bottom_squared[lane]);
                if let Some(span) = self.cut.span.overlap(theirs.span)
                    && weight.0 > 0
                    && user != target.case.user
                {
                    let rank = Rank::new(weight, self.sums.n[lane].into() as u32, user);
                    let deviation = self.voters.deviation(lane);
                    let (rated, deviation) = (deviation.is_some(), deviation.unwrap_or(0));
                    shortlist.offer(Neighbour { rank, span, rated, deviation });
                }
            }
        }
    }

    /// Fills in the wanted lanes. One loop does it all, so that the multiplications run while the
    /// slow square roots and divisions do.
    #[inline(always)]
    fn compare<const WEIGH: bool>(&self, wanted: u64, found: &mut Similarities) {
        let Self { panel, voters, sums, cut } = *self;
        let mut record = |lane: usize, top: f64, bottom_squared: f64| {
            let top = if sums.n[lane].into() >= voters.least_overlap[lane] { top } else { 0.0 };
            (found.top[lane], found.bottom_squared[lane]) = (top, bottom_squared);
            if WEIGH {
                found.weights[lane] = u64::from(weight(top, bottom_squared).0 as u32);
            }
        };
        let Measure { similarity, shrink } = panel.shard.plan.measure;
        if cut.length <= panel.longest_exact_target {
            let ours = (f64::from(cut.length), cut.sum as i64 as f64);
            let sums = |lane: usize| sums.map(|sums| sums[lane].into());
            let terms =
                |lane: usize| sums(lane).terms(ours, (panel.lengths[lane], panel.sums[lane]));
            // A loop for each measure, so that each is vectorised.
            macro_rules! each {
                ($lane:ident => $terms:expr) => {
                    if shrink == 0 {
                        for $lane in batches(wanted) {
                            let [top, left, right] = $terms;
                            record($lane, top, left * right);
                        }
                    } else {
                        for $lane in batches(wanted) {
                            let [top, left, right] = $terms;
                            let (top, bottom_squared) =
                                shrunk((top, left * right), sums($lane).n, shrink);
                            record($lane, top, bottom_squared);
                        }
                    }
                };
            }
            match similarity {
                Similarity::Paper => each!(lane => terms(lane)),
                Similarity::Corated => each!(lane => sums(lane).corated_terms()),
                Similarity::CentredCosine => {
                    each!(lane => [terms(lane)[0], cut.norm, panel.norms[lane]])
                }
            }
        } else {
            for (lane, theirs) in panel.lanes.iter().enumerate().take(LANES) {
                let (sums, theirs) =
                    (sums.map(|sums| sums[lane].into() as i64 as u64), theirs.cut(panel.shard));
                let (top, bottom_squared) =
                    sums.fraction(cut, theirs, panel.shard.levels(), panel.shard.plan.measure);
                record(lane, top, bottom_squared);
            }
        }
    }

    #[inline(always)]
    fn add_all(&self, wanted: u64, found: &Similarities, totals: &mut Totals) {
        let times = |a: u64, b: u64| u64::from(a as u32) * u64::from(b as u32);
        let computed = batches(wanted);
        for stretch in self.panel.stretches.iter().filter(|stretch| stretch.mask & wanted != 0) {
            let (mut neighbours, mut sum, mut low, mut high) = (0, 0, 0, 0);
            for lane in stretch.lanes.start.max(computed.start)..stretch.lanes.end.min(computed.end)
            {
                let weight = found.weights[lane];
                neighbours += i64::from(weight as i64 > 0);
                sum += weight as i64;
                low += times(weight, self.voters.low[lane]);
                high += times(weight, self.voters.high[lane]);
            }
            let biased = (i128::from(high) << LIMB_BITS) + i128::from(low);
            let weighted = biased - i128::from(sum) * i128::from(BIAS);
            if let Some(span) = stretch.span.overlap(self.cut.span) {
                totals.add(span, Tally { weighted, weight: sum, neighbours });
            }
        }
    }

    #[inline(always)]
    fn list_all(&self, wanted: u64, found: &Similarities, voices: &mut Vec<Voice>) {
        let weights = found.weights.iter().enumerate();
        let positive =
            wanted & weights.fold(0, |mask, (lane, &weight)| mask | u64::from(weight > 0) << lane);
        voices.reserve(LANES);
        for lane in bits(positive) {
            let user = self.panel.shard.user(self.panel.lanes[lane].candidate);
            voices.push(Voice::neighbour(
                user,
                Weight(found.weights[lane] as i32),
                self.sums.n[lane].into() as u32,
            ));
        }
    }

    /// The lanes that may outrank the floor. This needs no square root, and errs only on the side
    /// of letting a lane through.
    #[inline(always)]
    fn contenders(&self, wanted: u64, found: &Similarities, shortlist: &Shortlist) -> u64 {
        let Some(span) = self.voters.span.and_then(|span| span.overlap(self.cut.span)) else {
            return 0;
        };
        let floor = shortlist.floor(span);
        let least = f64::from((floor.weight().0 - 1).max(0)) / f64::from(Weight::ONE.0);
        let least_overlap =
            f64::from(if floor.weight() == Weight::ONE { floor.overlap() } else { 0 });
        let mut mask = 0;
        for lane in batches(wanted) {
            let top = found.top[lane];
            let passes = (top * top.abs() > least * least * found.bottom_squared[lane])
                & (self.sums.n[lane].into() >= least_overlap);
            mask |= u64::from(passes) << lane;
        }
        mask
    }
}

/// The lanes from the first to the last batch with a set bit.
#[inline(always)]
fn batches(mask: u64) -> Range<usize> {
    let whole = |lanes: u32| lanes as usize / BATCH * BATCH;
    whole(mask.trailing_zeros())..LANES - whole(mask.leading_zeros())
}
