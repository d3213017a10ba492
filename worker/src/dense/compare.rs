//! Turns a panel's sums into similarities. The loops here are plain Rust, which the compiler
//! vectorises for each back end.

use std::ops::Range;

use raisweep_common::{Cut, Measure, Similarity};

use super::cell::Cells;
use super::panel::Panel;
use crate::panel_limits::LANES;
use crate::similarity::{Sums, shrunk, weight};

/// Unwanted lanes at a panel's ends are skipped this many at a time.
const BATCH: usize = 16;

/// The sums between one cut of a target and each lane of a panel.
pub struct Pairs<'a, C: Cells> {
    pub panel: &'a Panel<'a, C>,
    pub sums: &'a Sums<[C::Sum; LANES]>,
    pub cut: &'a Cut,
}

/// Each lane's similarity. Lanes that aren't wanted hold stale values.
#[repr(align(64))]
pub struct Similarities {
    /// Eq. 3's `top`, or 0 for a lane that can't be a neighbour.
    pub top: [f64; LANES],
    pub bottom_squared: [f64; LANES],
    /// Each lane's weight. At 64 bits it is as wide as the floats, which spares the vector code a
    /// shuffle.
    pub weights: [u64; LANES],
}

impl Similarities {
    pub const ZERO: Self =
        Self { top: [0.0; LANES], bottom_squared: [0.0; LANES], weights: [0; LANES] };

    /// Records a lane's `top` and `left * right`, and with `WEIGH` its weight.
    #[inline(always)]
    fn set<const WEIGH: bool>(
        &mut self,
        lane: usize,
        (top, bottom_squared): (f64, f64),
        shares_enough: bool,
    ) {
        let top = if shares_enough { top } else { 0.0 };
        (self.top[lane], self.bottom_squared[lane]) = (top, bottom_squared);
        if WEIGH {
            self.weights[lane] = u64::from(weight(top, bottom_squared).0 as u32);
        }
    }
}

impl<C: Cells> Pairs<'_, C> {
    /// Fills in `found` for the lanes in the mask `wanted`, with their weights only if `WEIGH` is
    /// set. It is a single loop, so that the multiplications overlap the slow square roots and
    /// divisions.
    #[inline(always)]
    pub fn compare<const WEIGH: bool>(&self, wanted: u64, found: &mut Similarities) {
        let Self { panel, sums, cut } = *self;
        let (plan, scale) = (panel.shard.search.plan, &*panel.shard.panel_scale);
        let min_overlap = f64::from(plan.min_overlap.get());
        if cut.length > panel.longest_exact_target {
            for (lane, theirs) in panel.lanes.iter().enumerate().take(LANES) {
                let exact = scale.widen_sums(sums.map(|sums| sums[lane].into() as i64 as u64));
                let theirs = theirs.cut(&panel.shard.candidates);
                let fraction = exact.fraction(cut, theirs, panel.shard.levels(), plan.measure());
                found.set::<WEIGH>(lane, fraction, exact.n as f64 >= min_overlap);
            }
            return;
        }
        let Measure { similarity, shrink } = plan.measure();
        let ours = (f64::from(cut.length), scale.sum(cut));
        // Both factors are exact, so a term times this is the data's term, rounded once.
        let widening = f64::from(scale.step) * f64::from(scale.step);
        // A loop for each measure, so that each is vectorised.
        macro_rules! each {
            ($lane:ident, $sums:ident => $terms:expr, $norm_widening:expr) => {
                if shrink == 0 && scale.step == 1 {
                    for $lane in batches(wanted) {
                        let $sums = self.sums_of($lane);
                        let [top, left, right] = $terms;
                        found.set::<WEIGH>($lane, (top, left * right), $sums.n >= min_overlap);
                    }
                } else {
                    for $lane in batches(wanted) {
                        let $sums = self.sums_of($lane);
                        let [top, left, right] = $terms;
                        let bottom_squared = (left * $norm_widening) * (right * $norm_widening);
                        let fraction = shrunk((top * widening, bottom_squared), $sums.n, shrink);
                        found.set::<WEIGH>($lane, fraction, $sums.n >= min_overlap);
                    }
                }
            };
        }
        match similarity {
            Similarity::Paper => each!(at, sums => sums.terms(ours, panel.size(at)), widening),
            Similarity::Corated => each!(at, sums => sums.corated_terms(), widening),
            // The norms are those of the data's levels already.
            Similarity::CentredCosine => each!(at, sums => {
                [sums.terms(ours, panel.size(at))[0], cut.norm, panel.norms[at]]
            }, 1.0),
        }
    }

    #[inline(always)]
    fn sums_of(&self, lane: usize) -> Sums<f64> {
        self.sums.map(
            #[inline(always)]
            |sums| sums[lane].into(),
        )
    }
}

/// Returns a range of whole batches of lanes that covers every set bit of `mask`.
#[inline(always)]
pub fn batches(mask: u64) -> Range<usize> {
    let whole = |lanes: u32| lanes as usize / BATCH * BATCH;
    whole(mask.trailing_zeros())..LANES - whole(mask.leading_zeros())
}
