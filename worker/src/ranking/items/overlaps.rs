//! Finds one item's best neighbours, in each stage of a band.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::cast;
use raisweep_common::store::UserId;
use raisweep_common::{Band, Rank, Span, Weight};
use rayon::prelude::*;
use wide::{f32x8, i32x8};

use super::giants::Giant;
use crate::ranking::cosine::{Margin, closeness_factor, weight};
use crate::ranking::training::{Label, TrainingSet};
use crate::simd::{Backend, bits, prefetch};

/// The items' sets of users in the stages of one band.
pub struct ItemSets {
    pub band: Band,
    /// The band's spans in which no cut of the training rows changes, from the mildest.
    pub stages: Vec<Span>,
    /// The number of neighbours.
    pub k: usize,
    /// For each stage and label, the number of the item's users.
    pub sizes: Vec<Vec<u32>>,
    /// The [`closeness_factor`] of each of the `sizes`.
    factors: Vec<Vec<f32>>,
    /// For each of the band's settings, its stage.
    stage_of: Vec<usize>,
    giants: Vec<Giant>,
}

impl ItemSets {
    pub fn new(set: &TrainingSet, band: Band, k: usize) -> Self {
        let (histories, grid) = (&set.histories, &set.grids[band.series]);
        let stages = Vec::from_iter(grid.stages(histories, band.span).map(|stage| stage.0));
        let of_stage = |stage: &Span| {
            let size = |label| grid.holders.count(label, stage.start);
            let sizes = Vec::from_iter((0..histories.items() as Label).map(size));
            let factors = sizes.iter().copied().map(closeness_factor).collect();
            (sizes, factors)
        };
        let (sizes, factors): (Vec<_>, _) = stages.par_iter().map(of_stage).unzip();
        let stage_of = (0..).zip(&stages).flat_map(|(at, stage)| stage.range().map(move |_| at));
        let giants = Giant::all(histories, &grid.cuts, &stages, &sizes);
        Self { band, stage_of: stage_of.collect(), stages, k, sizes, factors, giants }
    }
}

/// An item's neighbours in some consecutive stages.
#[derive(Default, Clone)]
pub struct NeighbourLists {
    /// The first of the stages.
    first: usize,
    /// Where each stage's neighbours start, if they are counted from the harshest stage. Each stage
    /// ends where the one before it starts.
    starts: [u32; Band::WIDEST as usize],
    labels: Vec<Label>,
    weights: Vec<Weight>,
    /// A bit for each of the `labels`, by its remainder.
    summary: [u64; 32],
}

impl NeighbourLists {
    /// `false` if an item is surely no neighbour in any stage.
    #[inline(always)]
    pub fn may_have(&self, label: Label) -> bool {
        self.summary[label as usize / 64 % self.summary.len()] >> (label % 64) & 1 == 1
    }

    /// The neighbours in a stage, and their weights.
    #[inline(always)]
    pub fn at(&self, stage: usize) -> (&[Label], &[Weight]) {
        let end =
            if stage == self.first { self.labels.len() } else { self.starts[stage - 1] as usize };
        let places = self.starts[stage] as usize..end;
        (&self.labels[places.clone()], &self.weights[places])
    }
}

/// One thread's buffers. Between two items, every count is 0.
#[derive(Default)]
pub struct Overlaps {
    /// For each label, the number of users that the item shares with it.
    counts: Vec<u32>,
    /// The first `met_count` entries are the labels with a count, unless all are gone through.
    met: Vec<Label>,
    met_count: usize,
    /// For each stage, the parts of histories that it has and the next harsher stage lacks.
    additions: [Vec<(UserId, Range<u32>)>; Band::WIDEST as usize],
    /// The bits of each candidate's closeness, its label, and its overlap.
    candidates: Vec<(u32, Label, u32)>,
    keys: Vec<u32>,
    ranked: Vec<(Reverse<Rank>, Label)>,
}

impl Overlaps {
    /// Replaces `lists` by an item's best neighbours in each of `stages`.
    pub fn find(
        &mut self,
        (set, sets): (&TrainingSet, &ItemSets),
        item: Label,
        stages: Range<usize>,
        backend: Backend,
        lists: &mut NeighbourLists,
    ) {
        let items = set.histories.items();
        if self.counts.len() != items {
            (self.counts, self.met) = (vec![0; items], vec![0; items + 1]);
        }
        let (pairs, giant) = self.gather(set, sets, item, &stages);
        let is_dense = pairs > items && giant.is_none();
        (lists.first, lists.starts) = (stages.start, [0; _]);
        lists.labels.clear();
        lists.weights.clear();
        let mut previous = 0..0;
        for stage in stages.rev() {
            lists.starts[stage] = lists.labels.len() as u32;
            self.count(set, stage, is_dense);
            let size = sets.sizes[stage][item as usize];
            if size == 0 {
                continue;
            }
            backend.enable(
                #[inline(always)]
                || {
                    let previous = &lists.labels[previous.clone()];
                    self.collect(sets, (item, stage), previous, is_dense, giant);
                },
            );
            self.choose(set, sets, stage, size, lists);
            previous = lists.starts[stage] as usize..lists.labels.len();
        }
        lists.summary.fill(0);
        for &label in &lists.labels {
            lists.summary[label as usize / 64 % lists.summary.len()] |= 1 << (label % 64);
        }
        let met = &self.met[..std::mem::take(&mut self.met_count)];
        match is_dense {
            true => self.counts.fill(0),
            false => met.iter().for_each(|&label| self.counts[label as usize] = 0),
        }
    }

    /// Lists what each stage adds to the item's overlaps, and returns the number of those pairs. A
    /// giant whose history is most of them is left out, and returned.
    fn gather<'a>(
        &mut self,
        set: &TrainingSet,
        sets: &'a ItemSets,
        item: Label,
        stages: &Range<usize>,
    ) -> (usize, Option<&'a Giant>) {
        let (grid, first) = (&set.grids[sets.band.series], sets.band.span.start);
        let (start, end) = (sets.stages[stages.start].start, sets.stages[stages.end - 1].end);
        let (users, depths) = grid.holders.of(item, start);
        let giant =
            sets.giants.iter().find(|giant| giant.depths[item as usize] > start).filter(|giant| {
                let all: usize = users.iter().map(|&user| set.histories.of(user).len()).sum();
                let own = set.histories.of(giant.user).len();
                own > (all - own) * stages.len() + sets.k
            });
        let mut pairs = 0;
        for (&user, &depth) in users.iter().zip(depths) {
            if giant.is_some_and(|giant| giant.user == user) {
                continue;
            }
            let (end, mut added) = (end.min(depth), 0);
            for cut in
                grid.cuts.of(user).iter().filter(|cut| cut.span.start < end && start < cut.span.end)
            {
                let stage = sets.stage_of[usize::from(cut.span.end.min(end) - 1 - first)];
                self.additions[stage]
                    .push((user, std::mem::replace(&mut added, cut.length)..cut.length));
            }
            pairs += added as usize;
        }
        (pairs, giant)
    }

    fn count(&mut self, set: &TrainingSet, stage: usize, is_dense: bool) {
        let part = |(user, places): &(UserId, Range<u32>)| {
            &set.histories.of(*user)[places.start as usize..places.end as usize]
        };
        let parts = Vec::from_iter(self.additions[stage].iter().map(part));
        let (counts, met, mut met_count) =
            (&mut self.counts[..], &mut self.met[..], self.met_count);
        for (at, labels) in parts.iter().enumerate() {
            parts.get(at + 2).into_iter().for_each(|next| prefetch(next));
            if is_dense {
                let (eights, rest) = labels.as_chunks::<8>();
                eights
                    .iter()
                    .for_each(|&eight| eight.into_iter().for_each(|at| counts[at as usize] += 1));
                rest.iter().for_each(|&label| counts[label as usize] += 1);
                continue;
            }
            for &label in *labels {
                met[met_count] = label;
                met_count += usize::from(counts[label as usize] == 0);
                counts[label as usize] += 1;
            }
        }
        self.met_count = met_count;
        self.additions[stage].clear();
    }

    /// Collects candidates that include the item's best in a stage. `previous` are its neighbours
    /// in the next harsher stage, which tell how close a candidate must be.
    #[inline(always)]
    fn collect(
        &mut self,
        sets: &ItemSets,
        (item, stage): (Label, usize),
        previous: &[Label],
        is_dense: bool,
        giant: Option<&Giant>,
    ) {
        let Self { counts, met, candidates, keys, .. } = self;
        let (factors, setting) = (&sets.factors[stage][..], sets.stages[stage].start);
        let margin = Margin::for_size(sets.sizes[stage][item as usize]);
        let giant = giant.filter(|giant| giant.depths[item as usize] > setting);
        let candidate = |label: Label| {
            let in_giant = giant.is_some_and(|giant| giant.depths[label as usize] > setting);
            let overlap = counts[label as usize] + u32::from(in_giant);
            ((overlap as f32 * factors[label as usize]).to_bits(), label, overlap)
        };
        // Positive floats are ordered as their bits are.
        let lower = |key: u32| margin.below(f32::from_bits(key)).to_bits().max(1);
        let weakest = previous.iter().map(|&label| candidate(label).0).min();
        let mut floor = weakest.filter(|_| previous.len() == sets.k).map_or(1, lower);
        let mut thin = |candidates: &mut Vec<(u32, Label, u32)>| {
            keys.clear();
            keys.extend(candidates.iter().map(|candidate| candidate.0));
            // The item itself is among the candidates.
            let place = keys.len().checked_sub(sets.k + 1)?;
            let floor = lower(*keys.select_nth_unstable(place).1);
            let mut kept = 0;
            for at in 0..candidates.len() {
                candidates[kept] = candidates[at];
                kept += usize::from(candidates[kept].0 >= floor);
            }
            candidates.truncate(kept);
            Some(floor)
        };
        candidates.clear();
        if is_dense {
            let mut limit = 4 * sets.k;
            let (chunks, rest) = counts.as_chunks::<32>();
            for label in counts.len() - rest.len()..counts.len() {
                candidates.extend(Some(candidate(label as Label)).filter(|one| one.0 >= floor));
            }
            for ((&counts, &factors), first) in
                chunks.iter().zip(factors.as_chunks::<32>().0).zip((0..).step_by(32))
            {
                let (counts, factors): ([i32x8; 4], [f32x8; 4]) = (cast(counts), cast(factors));
                let (least, mut found) = (f32x8::splat(f32::from_bits(floor)), 0);
                for at in 0..counts.len() {
                    found |= (counts[at].round_float() * factors[at]).simd_ge(least).to_bitmask()
                        << (8 * at);
                }
                for at in bits(found.into()) {
                    candidates.push(candidate(first + at as Label));
                }
                if candidates.len() >= limit {
                    floor = floor.max(thin(candidates).unwrap_or(0));
                    limit = 4 * candidates.len().max(sets.k);
                }
            }
        } else {
            let met = &met[..self.met_count];
            candidates.resize(met.len(), (0, 0, 0));
            let mut kept = 0;
            for &label in met {
                candidates[kept] = candidate(label);
                kept += usize::from(candidates[kept].0 >= floor);
            }
            candidates.truncate(kept);
        }
        if let Some(giant) = giant {
            // The items that share only the giant are best if they have the fewest users.
            let size = |label: Label| sets.sizes[stage][label as usize];
            let weight_at = |users| weight(1, size(item), users);
            let mut others =
                giant.by_size[stage].iter().copied().filter(|&at| counts[at as usize] == 0);
            candidates.extend(others.by_ref().take(sets.k + 1).map(candidate));
            // Among huge sets, rounding can give the next size the same weight.
            if let Some(last) = candidates.last().map(|last| size(last.1))
                && (weight_at(last + 1) == weight_at(last)
                    || weight_at(last.max(2) - 1) == weight_at(last.max(2)))
            {
                candidates.extend(
                    others.take_while(|&at| weight_at(size(at)) >= weight_at(last)).map(candidate),
                );
            }
        }
        if candidates.len() > sets.k + sets.k / 2 {
            thin(candidates);
        }
        candidates.retain(|candidate| candidate.1 != item);
    }

    /// Appends the best of the candidates to `lists`. The item has `size` users.
    fn choose(
        &mut self,
        set: &TrainingSet,
        sets: &ItemSets,
        stage: usize,
        size: u32,
        lists: &mut NeighbourLists,
    ) {
        self.ranked.clear();
        self.ranked.extend(self.candidates.iter().map(|&(_, label, overlap)| {
            let weight = weight(overlap, size, sets.sizes[stage][label as usize]);
            // Items rank as users do: by weight, overlap and id.
            (
                Reverse(Rank::new(weight, overlap, UserId(set.histories.ids[label as usize].0))),
                label,
            )
        }));
        if self.ranked.len() > sets.k {
            self.ranked.select_nth_unstable_by_key(sets.k, |entry| entry.0);
            self.ranked.truncate(sets.k);
        }
        lists.labels.extend(self.ranked.iter().map(|entry| entry.1));
        lists.weights.extend(self.ranked.iter().map(|entry| entry.0.0.weight()));
    }
}
