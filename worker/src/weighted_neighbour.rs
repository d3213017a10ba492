//! A neighbour of a user for whom lists are made.

use std::cmp::Reverse;

use raisweep_common::store::UserId;
use raisweep_common::{Rank, Weight};

/// A neighbour or an influencer, with their similarity to the target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WeightedNeighbour {
    /// The neighbour's id.
    pub user: UserId,
    /// The similarity of Eq. 3, which can be negative or zero only for an influencer.
    pub similarity: Weight,
    /// The number of co-rated items.
    pub overlap: u32,
    /// The count of an influencer's tie. It is 1 for an ordinary neighbour.
    pub count: u32,
}

impl WeightedNeighbour {
    #[inline]
    pub(crate) fn new(user: UserId, similarity: Weight, overlap: u32) -> Self {
        Self { user, similarity, overlap, count: 1 }
    }

    /// Returns the factor by which the neighbour's deviations are multiplied.
    #[inline]
    pub fn weight(&self) -> i64 {
        i64::from(self.similarity.0) * i64::from(self.count)
    }

    /// Returns a key that sorts by falling absolute weight, then falling overlap, then id.
    pub fn sort_key(&self) -> impl Ord + use<> {
        (Reverse((self.weight().abs(), self.overlap)), self.user)
    }

    /// Sorts ordinary neighbours as [`Self::sort_key`] would, but faster.
    pub(crate) fn sort_neighbours(neighbours: &mut [Self]) {
        radsort::sort_by_key(neighbours, |neighbour| !neighbour.similarity.0);
        let ties = neighbours
            .chunk_by_mut(|a, b| a.similarity == b.similarity)
            .filter(|tied| tied.len() > 1);
        ties.for_each(|tied| tied.sort_unstable_by_key(Self::rank_key));
    }

    /// Returns a cheaper [`Self::sort_key`], which is not valid for influencers.
    #[inline]
    pub(crate) fn rank_key(&self) -> Reverse<Rank> {
        Reverse(Rank::new(self.similarity, self.overlap, self.user))
    }
}
