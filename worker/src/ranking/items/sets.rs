//! The sizes of the items' sets of users, in the stages of one band.

use std::sync::OnceLock;

use raisweep_common::{Band, Span};
use rayon::prelude::*;

use super::giants::Giant;
use crate::ranking::cosine::closeness_factor;
use crate::ranking::training::{Label, TrainingSet};

/// What the search for every item's neighbours shares.
pub struct ItemSets {
    pub band: Band,
    /// The band's stages, from the mildest.
    pub stages: Vec<Stage>,
    /// The number of neighbours.
    pub k: usize,
    pub giants: Vec<Giant>,
    /// For each of the band's settings, the place of its stage.
    stage_of: Vec<usize>,
}

/// Some settings of a band in which no cut of the training rows changes.
pub struct Stage {
    pub span: Span,
    /// For each label, the number of the item's users, up to 255. Bytes keep more in the cache.
    pub small_sizes: Vec<u8>,
    /// The whole number, for the first labels, which include all with more users.
    large_sizes: Vec<u32>,
    factors: OnceLock<Vec<f32>>,
}

impl Stage {
    /// The number of an item's users.
    #[inline(always)]
    pub fn size(&self, label: Label) -> u32 {
        match self.small_sizes[label as usize] {
            u8::MAX => self.large_sizes[label as usize],
            size => size.into(),
        }
    }

    /// For each label, the [`closeness_factor`] of its size.
    pub fn factors(&self) -> &[f32] {
        let factor = |label| closeness_factor(self.size(label));
        self.factors.get_or_init(|| (0..self.small_sizes.len() as Label).map(factor).collect())
    }
}

impl ItemSets {
    pub fn new(set: &TrainingSet, band: Band, k: usize) -> Self {
        let (histories, grid) = (&set.histories, &set.grids[band.series]);
        let large = histories.popularity.partition_point(|&users| users >= u8::MAX.into());
        let stage = |span: Span| {
            let size = |label: usize| grid.holders.count(label as Label, span.start);
            let small = |label| size(label).min(u8::MAX.into()) as u8;
            let small_sizes = (0..histories.items()).map(small).collect();
            let large_sizes = (0..large).map(size).collect();
            Stage { span, small_sizes, large_sizes, factors: OnceLock::new() }
        };
        let spans = Vec::from_iter(grid.stages(histories, band.span).map(|stage| stage.0));
        let stages: Vec<_> = spans.par_iter().copied().map(stage).collect();
        let stage_of = (0..).zip(&spans).flat_map(|(at, span)| span.range().map(move |_| at));
        let giants = Giant::all(histories, &grid.cuts, &spans, |at, label| stages[at].size(label));
        Self { band, stage_of: stage_of.collect(), stages, k, giants }
    }

    /// The place of the stage that has one of the band's settings.
    #[inline(always)]
    pub fn stage_of(&self, setting: u16) -> usize {
        self.stage_of[usize::from(setting - self.band.span.start)]
    }
}
