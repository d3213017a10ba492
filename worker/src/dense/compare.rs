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
}

impl<C: Cells> Pairs<'_, C> {
    /// Fills in `found` for the lanes in the mask `wanted`, with their weights only if `WEIGH` is
    /// set. It is a single loop, so that the multiplications overlap the slow square roots and
    /// divisions.
    #[inline(always)]
    pub fn compare<const WEIGH: bool>(&self, wanted: u64, found: &mut Similarities) {
        let Self { panel, sums, cut } = *self;
        let min_overlap = f64::from(panel.shard.search.plan.min_overlap.get());
        let mut record = |lane: usize, top: f64, bottom_squared: f64| {
            let top = if sums.n[lane].into() >= min_overlap { top } else { 0.0 };
            (found.top[lane], found.bottom_squared[lane]) = (top, bottom_squared);
            if WEIGH {
                found.weights[lane] = u64::from(weight(top, bottom_squared).0 as u32);
            }
        };
        let Measure { similarity, shrink } = panel.shard.search.plan.measure();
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
                let (sums, theirs) = (
                    sums.map(|sums| sums[lane].into() as i64 as u64),
                    theirs.cut(&panel.shard.candidates),
                );
                let (top, bottom_squared) = sums.fraction(
                    cut,
                    theirs,
                    panel.shard.levels(),
                    panel.shard.search.plan.measure(),
                );
                record(lane, top, bottom_squared);
            }
        }
    }
}

/// Returns a range of whole batches of lanes that covers every set bit of `mask`.
#[inline(always)]
pub fn batches(mask: u64) -> Range<usize> {
    let whole = |lanes: u32| lanes as usize / BATCH * BATCH;
    whole(mask.trailing_zeros())..LANES - whole(mask.leading_zeros())
}
