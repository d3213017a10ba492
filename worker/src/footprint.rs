//! Estimates of a worker's memory for one trial.

use raisweep_common::{Goal, ModelKind, Ranker, Trial};

const MB: u64 = 1_000_000;

/// Whether the trial's model indexes its candidates, and so can do that a shard at a time.
pub fn can_be_sharded(trial: &Trial) -> bool {
    let has_index = match trial.goal {
        _ if trial.is_for_fit() => true,
        // Finding a few users' neighbours, or anybody's influencers, is faster without an index.
        Goal::Recommend(listing) => listing.is_for_many && trial.side_data.network.is_none(),
        _ => true,
    };
    match trial.plan.ranker() {
        Some(ranker) => has_index && ranker.user_neighbours().is_some(),
        None => has_index && trial.model != ModelKind::External,
    }
}

/// The sizes, in bytes, that a worker's memory depends on.
#[derive(Debug, Clone)]
pub struct Footprint {
    /// The indexes of all candidates.
    index: u64,
    /// What a target takes, and each of its cases.
    target: u64,
    case: u64,
}

impl Footprint {
    /// Estimates the sizes for a trial in which so many `users` have so many training `pairs`.
    pub fn new(trial: &Trial, users: u64, pairs: u64) -> Self {
        let series = trial.series.len() as u64;
        let settings = trial.series.iter().map(|series| u64::from(series.size()));
        let index = (4 + 8 * series) * pairs + 150 * series * users;
        let (target, case) = match (trial.plan.ranker(), trial.goal) {
            (None, Goal::Recommend(_)) => (8 * users, 0),
            (Some(ranker), Goal::Recommend(_)) => (1000 + 30 * neighbours(ranker), 0),
            (None, _) => {
                let k = trial.plan.ranking_length().map_or(0, |k| users.min(k.into()));
                let of_series = |size: u64| 550 + 30 * size.min(100) + 40 * k * size.min(4);
                (200 + 150 * series, settings.map(of_series).sum())
            }
            (Some(ranker), _) => {
                let of_grid = |size: u64| 500 + 20 * neighbours(ranker).min(users) * size.min(4);
                (300, trial.grids().map(|grid| of_grid(grid.size().into())).sum())
            }
        };
        Self { index, target, case }
    }

    /// What so many targets with so many cases in all take while they are computed.
    pub fn of_targets(&self, targets: usize, cases: usize) -> u64 {
        targets as u64 * self.target + cases as u64 * self.case
    }

    /// What a worker takes beside the store, if it could hold `targets` bytes of targets at once.
    pub fn of_worker(&self, shards: u32, _threads: u32, targets: u64) -> u64 {
        self.index / u64::from(shards) + targets.min(self.room_for_targets(shards))
    }

    /// The memory for the targets that a worker computes at once.
    ///
    /// Each round prepares all shards, so less room means more time. The room shrinks with the
    /// shards, but not to where the saving would be too small to matter.
    pub fn room_for_targets(&self, shards: u32) -> u64 {
        let in_proportion = (2 * self.index / u64::from(shards)).min(self.index / 4);
        in_proportion.max((self.index / 2).clamp(24 * MB, 128 * MB))
    }
}

fn neighbours(ranker: Ranker) -> u64 {
    ranker.user_neighbours().map_or(0, |k| k.get().into())
}
