//! The few users with enormous histories, such as bots. Going through such a history for each of
//! its items would cost its length squared.

use raisweep_common::Span;
use raisweep_common::store::UserId;
use rayon::prelude::*;

use crate::ranking::training::{Cuts, Histories, Label};

/// The most users that are treated as giants. Each has a depth for every item.
const MOST_GIANTS: usize = 8;

/// A giant's length squared is at least so many times the number of all pairs.
const LEAST_SQUARE: usize = 8;

/// A giant's items, arranged so that an item's best neighbours among them are found without going
/// through them all.
pub struct Giant {
    pub user: UserId,
    /// For each label, the depth of the giant's pair, or 0 if the giant lacks the item.
    depths: Vec<u16>,
    /// For each stage, the giant's items there, from the one with the fewest users, ties by id.
    pub by_size: Vec<Vec<Label>>,
}

impl Giant {
    /// Whether the giant has an item in a setting.
    #[inline(always)]
    pub fn has(&self, label: Label, setting: u16) -> bool {
        self.depths[label as usize] > setting
    }

    /// The giants, from the longest. `size` gives an item's number of users in the stage at a place.
    pub fn all(
        histories: &Histories,
        cuts: &Cuts,
        stages: &[Span],
        size: impl Fn(usize, Label) -> u32 + Sync,
    ) -> Vec<Self> {
        let least = (LEAST_SQUARE * histories.pairs()).isqrt();
        let users = (0..histories.users()).map(UserId);
        let mut users = Vec::from_iter(users.filter(|&user| histories.of(user).len() >= least));
        users.sort_by_key(|&user| std::cmp::Reverse(histories.of(user).len()));
        let giant = |user| {
            let (labels, mut depths) = (histories.of(user).to_slice(), vec![0; histories.items()]);
            for (places, depth) in cuts.layers(user) {
                labels[places].iter().for_each(|&label| depths[label as usize] = depth);
            }
            let of_stage = |(at, stage): (usize, &Span)| {
                let mut labels = labels.to_vec();
                labels.retain(|&label| depths[label as usize] > stage.start);
                let key = |&label: &Label| (size(at, label), histories.ids[label as usize].0);
                radsort::sort_by_cached_key(&mut labels, key);
                labels
            };
            let by_size = stages.par_iter().enumerate().map(of_stage).collect();
            Self { user, depths, by_size }
        };
        users.into_iter().take(MOST_GIANTS).map(giant).collect()
    }
}
