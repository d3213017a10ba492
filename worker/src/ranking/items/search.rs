//! Finds one item's best neighbours, in some stages of a band.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::cast;
use raisweep_common::store::UserId;
use raisweep_common::{Rank, Weight};
use wide::{f32x8, i32x8, u8x32};

use super::giants::Giant;
use super::lists::NeighbourLists;
use super::overlaps::Overlaps;
use super::sets::{ItemSets, Stage};
use super::shortlist::{Candidate, Shortlist};
use crate::ranking::cosine::{Margin, closeness_factor, weight};
use crate::ranking::training::{Label, TrainingSet};
use crate::simd::{Backend, bits};

/// The number of labels that are compared at once.
const AT_ONCE: usize = 32;

/// One thread's buffers.
#[derive(Default)]
pub struct Search {
    overlaps: Overlaps,
    shortlist: Shortlist,
    /// The small size of each of the item's pairs.
    sizes: Vec<u8>,
    ranked: Vec<(Reverse<Rank>, Label)>,
}

/// What the search knows of one item in one stage.
struct Subject<'a> {
    overlaps: &'a Overlaps,
    stage: &'a Stage,
    /// The item's number of users.
    size: u32,
    /// One more than the number of neighbours, since the item is among its own candidates.
    wanted: usize,
    /// The item's user whom `overlaps` leaves out.
    giant: Option<&'a Giant>,
}

impl Search {
    /// Replaces `lists` by an item's best neighbours in each of `stages`.
    pub fn find(
        &mut self,
        (set, sets): (&TrainingSet, &ItemSets),
        item: Label,
        stages: Range<usize>,
        backend: Backend,
        lists: &mut NeighbourLists,
    ) {
        let Self { overlaps, shortlist, sizes, ranked } = self;
        let giant = overlaps.start((set, sets), item, &stages);
        lists.clear();
        ranked.clear();
        for (at, stage) in stages.map(|at| (at, &sets.stages[at])).rev() {
            let size = stage.size(item);
            if size == 0 {
                continue;
            }
            overlaps.count(set, at);
            let giant = giant.filter(|giant| giant.has(item, stage.span.start));
            let subject = Subject { overlaps, stage, size, wanted: sets.k + 1, giant };
            backend.enable(
                #[inline(always)]
                || subject.shortlist(at, ranked, sizes, shortlist),
            );
            // Items rank as users do: by weight, overlap and id.
            let rank = |&Candidate { label, overlap, size: other, .. }| {
                let id = UserId(set.histories.ids[label as usize].0);
                (Reverse(Rank::new(weight(overlap, size, other), overlap, id)), label)
            };
            ranked.clear();
            ranked.extend(shortlist.candidates.iter().map(rank));
            if let Some(own) = ranked.iter().position(|entry| entry.1 == item) {
                ranked.swap_remove(own);
            }
            if ranked.len() > sets.k {
                ranked.select_nth_unstable_by_key(sets.k, |entry| entry.0);
                ranked.truncate(sets.k);
            }
            lists.set(at, ranked.iter().map(|(rank, label)| (*label, rank.0.weight())));
        }
        overlaps.clear();
    }
}

impl Subject<'_> {
    #[inline(always)]
    fn candidate(&self, label: Label) -> Candidate {
        Candidate::new(
            label,
            self.overlaps.with(label) + self.in_giant(label),
            self.stage.size(label),
        )
    }

    /// 1 if the giant who is left out of the overlaps has an item, and otherwise 0.
    #[inline(always)]
    fn in_giant(&self, label: Label) -> u32 {
        self.giant.is_some_and(|giant| giant.has(label, self.stage.span.start)).into()
    }

    /// Lists candidates that include the best. The stage has the place `at` in its band. `previous`
    /// are the neighbours in the next harsher stage, which tell how close a candidate must be.
    #[inline(always)]
    fn shortlist(
        &self,
        at: usize,
        previous: &[(Reverse<Rank>, Label)],
        sizes: &mut Vec<u8>,
        list: &mut Shortlist,
    ) {
        let margin = Margin::for_size(self.size);
        list.candidates.clear();
        list.floor = f32::MIN_POSITIVE;
        // With few pairs, a floor would save less than finding it costs.
        let has_many_pairs =
            self.overlaps.is_dense || self.overlaps.several.len() > 2 * self.wanted;
        if has_many_pairs && previous.len() + 1 == self.wanted {
            let mut weakest = f32::INFINITY;
            for &(_, label) in previous {
                weakest = weakest.min(self.candidate(label).closeness);
            }
            list.floor = list.floor.max(margin.below(weakest));
        }
        if self.overlaps.is_dense {
            self.offer_all(margin, list);
        } else {
            self.offer_met_once(margin, sizes, list);
            self.offer_met_again(list);
        }
        if let Some(giant) = self.giant {
            self.offer_of_giant(&giant.by_size[at], list);
        }
        if list.candidates.len() > self.wanted * 3 / 2 {
            list.thin(self.wanted, margin);
        }
    }

    #[inline(always)]
    fn offer_all(&self, margin: Margin, list: &mut Shortlist) {
        let (chunks, rest) = self.overlaps.counts.as_chunks::<AT_ONCE>();
        let (factors, mut limit) = (self.stage.factors().as_chunks::<AT_ONCE>().0, 4 * self.wanted);
        for (at, (&counts, &factors)) in chunks.iter().zip(factors).enumerate() {
            let (counts, factors): ([i32x8; 4], [f32x8; 4]) = (cast(counts), cast(factors));
            let (floor, mut found) = (f32x8::splat(list.floor), 0);
            for (eighth, (counts, factors)) in counts.into_iter().zip(factors).enumerate() {
                found |=
                    (counts.round_float() * factors).simd_ge(floor).to_bitmask() << (8 * eighth);
            }
            for bit in bits(found.into()) {
                list.offer(self.candidate((at * AT_ONCE + bit) as Label));
            }
            if list.candidates.len() >= limit {
                list.thin(self.wanted, margin);
                limit = 4 * list.candidates.len();
            }
        }
        for label in (chunks.len() * AT_ONCE..).take(rest.len()) {
            list.offer(self.candidate(label as Label));
        }
    }

    /// Most items that were met share one user, so only those with the fewest users matter.
    #[inline(always)]
    fn offer_met_once(&self, margin: Margin, sizes: &mut Vec<u8>, list: &mut Shortlist) {
        let Overlaps { pairs, counts, .. } = self.overlaps;
        // The giant may add to the overlap.
        let overlap = 1.0 + f32::from(self.giant.is_some());
        if overlap < list.floor {
            return;
        }
        sizes.resize(pairs.len().next_multiple_of(AT_ONCE), 0);
        sizes[pairs.len()..].fill(u8::MAX);
        look_up(&self.stage.small_sizes, pairs, sizes);
        let chunks = sizes.as_chunks::<AT_ONCE>().0;
        let up_to = |most: u8, sizes: [u8; AT_ONCE]| {
            let sizes = u8x32::from(sizes);
            sizes.min(u8x32::splat(most)).simd_eq(sizes).to_bitmask()
        };
        // Each round offers the items with a few more users, until enough of them are known. An item
        // with one user was met only once.
        let (mut offered, mut most) = (0, 1u8);
        loop {
            for (at, &sizes) in chunks.iter().enumerate() {
                for bit in bits((up_to(most, sizes) & !up_to(offered, sizes)).into()) {
                    if let Some(&label) = pairs.get(at * AT_ONCE + bit)
                        && (most == 1 || counts[label as usize] == 0)
                    {
                        let (overlap, size) = (1 + self.in_giant(label), self.stage.size(label));
                        list.offer(Candidate::new(label, overlap, size));
                    }
                }
            }
            if most == u8::MAX {
                break;
            }
            let best_left = overlap * closeness_factor(u32::from(most) + 1);
            let beats_rest = |one: &&Candidate| best_left < margin.below(one.closeness);
            if best_left < list.floor
                || list.candidates.iter().filter(beats_rest).count() >= self.wanted
            {
                list.floor = list.floor.max(best_left);
                break;
            }
            (offered, most) = (most, most.saturating_add(most.div_ceil(2)));
        }
    }

    /// Most items that share several users are far too popular, which shows without a square root.
    #[inline(always)]
    fn offer_met_again(&self, list: &mut Shortlist) {
        let Overlaps { several, counts, .. } = self.overlaps;
        let least = list.floor * list.floor * (1.0 - 1e-5);
        for &label in several {
            let (overlap, size) =
                (1 + counts[label as usize] + self.in_giant(label), self.stage.size(label));
            if (overlap as f32).powi(2) >= least * size as f32 {
                list.offer(Candidate::new(label, overlap, size));
            }
        }
    }

    /// The items that share only the giant are best if they have the fewest users.
    fn offer_of_giant(&self, by_size: &[Label], list: &mut Shortlist) {
        let mut others = by_size.iter().copied().filter(|&label| self.overlaps.with(label) == 0);
        let mut last = 0;
        for candidate in others.by_ref().take(self.wanted).map(|label| self.candidate(label)) {
            list.offer(candidate);
            last = candidate.size;
        }
        // Among huge sets, rounding can give neighbouring sizes one weight, and then ids decide.
        let weight_at = |size: u32| -> Weight { weight(1, self.size, size) };
        if last > 1
            && [last - 1, last + 1].into_iter().any(|size| weight_at(size) == weight_at(last))
        {
            let tied =
                others.take_while(|&label| weight_at(self.stage.size(label)) == weight_at(last));
            tied.for_each(|label| list.offer(self.candidate(label)));
        }
    }
}

/// Writes each label's entry of `table` to the same place in `found`. As a function of its own, the
/// compiler knows that the slices don't overlap.
#[inline(never)]
fn look_up(table: &[u8], labels: &[Label], found: &mut [u8]) {
    found.iter_mut().zip(labels).for_each(|(found, &label)| *found = table[label as usize]);
}
