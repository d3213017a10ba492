//! Turns a panel's similarities into neighbours, for each of a user's cases.

use raisweep_common::{Cut, Neighbour, Rank, Span, Tally, Weight};

use super::cell::Cells;
use super::compare::{Pairs, Similarities, batches};
use super::panel::Panel;
use crate::neighbourhood::{Neighbourhood, Pass, Totals};
use crate::panel_limits::LANES;
use crate::shortlist::Shortlist;
use crate::simd::{Simd, bits};
use crate::similarity::weight;
use crate::split_tallies::SplitTallies;
use crate::weighted_neighbour::WeightedNeighbour;

/// The lanes of a panel that a pass covers for one case, such as the raters of its hidden item.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct EligibleLanes {
    /// Each lane's rating of the hidden item on the panel's scale, or 0.
    levels: [u16; LANES],
    pub mask: u64,
}

impl EligibleLanes {
    #[inline(always)]
    pub fn new<C: Cells>(simd: impl Simd, panel: &Panel<C>, hidden_row: u32, pass: Pass) -> Self {
        let levels = C::in_lane_order(simd, &panel.rows()[hidden_row as usize]);
        let mask = match pass {
            Pass::Raters => simd.nonzero_words(levels),
            Pass::Others => !simd.nonzero_words(levels),
            Pass::Everybody => u64::MAX,
        };
        Self { levels: bytemuck::cast(levels), mask }
    }
}

/// The similarities of one cut of a user to a panel's lanes, ready to be added to one case.
pub struct PanelNeighbours<'a, C: Cells> {
    pub pairs: &'a Pairs<'a, C>,
    pub found: &'a Similarities,
    pub eligible: &'a EligibleLanes,
    /// A mask of the eligible lanes that apply in some setting of `span`.
    pub wanted: u64,
    /// The cut's settings in which a new neighbour could still matter.
    pub span: Span,
}

impl<C: Cells> PanelNeighbours<'_, C> {
    /// Adds the wanted lanes that have a positive weight to the case's neighbours.
    #[inline(always)]
    pub fn add_to(&self, target: &mut Neighbourhood) {
        if let Some(totals) = &mut target.totals {
            self.add_all(totals);
        }
        if let Some(all_neighbours) = &mut target.all_neighbours {
            self.list_all(all_neighbours);
        }
        let Some(shortlist) = &mut target.shortlist else { return };
        let Pairs { panel, cut, .. } = self.pairs;
        for lane in bits(self.wanted & self.contenders(shortlist)) {
            let theirs = panel.lanes[lane];
            let user = panel.shard.user(theirs.candidate);
            let weight = weight(self.found.top[lane], self.found.bottom_squared[lane]);
            if let Some(span) = cut.span.overlap(theirs.span)
                && weight.0 > 0
                && user != target.case.user
            {
                let (rank, level) = (Rank::new(weight, self.overlap(lane), user), self.level(lane));
                let deviation = if level > 0 { self.deviation(lane) } else { 0 };
                shortlist.offer(Neighbour { rank, span, rated: level > 0, deviation });
            }
        }
    }

    #[inline(always)]
    fn level(&self, lane: usize) -> u32 {
        self.eligible.levels[lane].into()
    }

    /// The deviation of a lane's rating of the hidden item, which it must have.
    #[inline(always)]
    fn deviation(&self, lane: usize) -> i64 {
        let panel = self.pairs.panel;
        Cut::raise(panel.origins[lane], panel.shard.panel_scale.widen(self.level(lane)))
    }

    #[inline(always)]
    fn overlap(&self, lane: usize) -> u32 {
        self.pairs.sums.n[lane].into() as u32
    }

    #[inline(always)]
    fn add_all(&self, totals: &mut Totals) {
        let Pairs { panel, cut, .. } = self.pairs;
        for stretch in panel.stretches.iter().filter(|stretch| stretch.mask & self.wanted != 0) {
            if let Some(span) = stretch.span.overlap(cut.span) {
                totals.add(span, self.tally(stretch.mask & self.wanted));
            }
        }
    }

    /// The tally of the lanes in a mask, which all have a rating of the hidden item.
    #[inline(always)]
    fn tally(&self, mask: u64) -> Tally {
        let (panel, weights) = (self.pairs.panel, &self.found.weights);
        if !panel.shard.panel_scale.is_of_data {
            // The deviations may be too large to be split.
            let mut tally = Tally::default();
            for lane in bits(mask & self.positive()) {
                tally += Tally::of(weights[lane] as i64, self.deviation(lane));
            }
            return tally;
        }
        let mut sums = SplitTallies::<1>::ZERO;
        for lane in batches(mask) {
            let weight = weights[lane] & (mask >> lane & 1).wrapping_neg();
            sums.add(0, weight, Cut::raise(panel.origins[lane], self.level(lane)));
        }
        sums.tally(0)
    }

    /// A mask of the lanes whose weight is positive. Only the bits of wanted lanes are meaningful.
    #[inline(always)]
    fn positive(&self) -> u64 {
        (0..LANES).fold(0, |mask, lane| mask | u64::from(self.found.weights[lane] > 0) << lane)
    }

    #[inline(always)]
    fn list_all(&self, all_neighbours: &mut Vec<WeightedNeighbour>) {
        let (panel, weights) = (self.pairs.panel, &self.found.weights);
        all_neighbours.reserve(LANES);
        for lane in bits(self.wanted & self.positive()) {
            let user = panel.shard.user(panel.lanes[lane].candidate);
            all_neighbours.push(WeightedNeighbour::new(
                user,
                Weight(weights[lane] as i32),
                self.overlap(lane),
            ));
        }
    }

    /// Returns a mask of the lanes that may outrank the shortlist's floor. The test needs no square
    /// root, and may let a lane through needlessly but never wrongly drops one.
    #[inline(always)]
    fn contenders(&self, shortlist: &Shortlist) -> u64 {
        let floor = shortlist.floor(self.span);
        let least = f64::from((floor.weight().0 - 1).max(0)) / f64::from(Weight::ONE.0);
        let least_overlap =
            f64::from(if floor.weight() == Weight::ONE { floor.overlap() } else { 0 });
        let mut mask = 0;
        for lane in batches(self.wanted) {
            let top = self.found.top[lane];
            let passes = (top * top.abs() > least * least * self.found.bottom_squared[lane])
                & (self.pairs.sums.n[lane].into() >= least_overlap);
            mask |= u64::from(passes) << lane;
        }
        mask
    }
}
