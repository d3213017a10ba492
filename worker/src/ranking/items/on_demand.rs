//! The items' neighbours in a training set with one setting, each found when it is first needed.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::sync::OnceLock;

use raisweep_common::{Band, Span};

use super::sets::ItemSets;
use super::table::MOST_KEPT;
use super::voting::ItemBuffers;
use crate::ranking::training::{Label, TrainingSet};
use crate::simd::Backend;

/// Another item, and its weight.
type Neighbour = (Label, u32);

/// The model `item-knn` for lists.
pub struct NeighboursOnDemand {
    sets: ItemSets,
    /// The neighbours of the most popular items, as far as memory allows.
    kept: Vec<OnceLock<Box<[Neighbour]>>>,
}

impl NeighboursOnDemand {
    pub fn new(set: &TrainingSet, k: NonZeroU32) -> Self {
        let sets = ItemSets::new(set, Band { series: 0, span: Span::only(0) }, k.get() as usize);
        let shared = set.histories.popularity.partition_point(|&users| users > 1);
        let kept = (0..shared.min(MOST_KEPT / sets.k)).map(|_| OnceLock::new()).collect();
        Self { sets, kept }
    }

    /// An item's best neighbours, in any order.
    pub fn of(
        &self,
        set: &TrainingSet,
        item: Label,
        ItemBuffers { search, lists, .. }: &mut ItemBuffers,
        backend: Backend,
    ) -> Cow<'_, [Neighbour]> {
        let mut find = || {
            search.find((set, &self.sets), item, 0..1, backend, lists);
            let (labels, weights) = lists.at(0);
            Vec::from_iter(labels.iter().copied().zip(weights.iter().map(|weight| weight.0 as u32)))
        };
        match self.kept.get(item as usize) {
            Some(kept) => Cow::Borrowed(kept.get_or_init(|| find().into())),
            None => Cow::Owned(find()),
        }
    }
}
