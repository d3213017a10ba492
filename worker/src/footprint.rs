//! Estimates of a worker's memory for one trial. They size its rounds, and choose its shards. The
//! constants are the sizes of the structures that they name, rounded up.

use raisweep_common::store::UserId;
use raisweep_common::{Goal, Grid, ModelKind, Ranker, Result, Trial};

use crate::ranking::{COMMON, Histories};
use crate::shard::Packed;

const MB: u64 = 1_000_000;
/// What a process takes whatever its data, and each of its threads.
const PROCESS: u64 = 25 * MB;
const THREAD: u64 = 4 * MB;
/// The most users from whom the cuts and the popular items are estimated.
const SAMPLE: u64 = 2048;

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

/// The sizes that a worker's memory depends on.
#[derive(Debug, Clone)]
pub struct Footprint {
    /// The number of users who take part, and of their training pairs.
    users: u64,
    pairs: u64,
    /// Roughly the bytes of the index of all candidates.
    index: u64,
    /// The bytes of a target, and of each of its cases, while they are computed.
    target: u64,
    case: u64,
}

/// The bytes that a worker prepares for a trial.
#[derive(Default)]
struct Prepared {
    /// What shards don't change.
    fixed: u64,
    /// What shards divide.
    index: u64,
    per_thread: u64,
}

impl Footprint {
    /// Estimates the sizes for a trial in which so many `users` have so many training `pairs`.
    pub fn new(trial: &Trial, users: u64, pairs: u64) -> Self {
        let series = trial.series.len() as u64;
        let k = match trial.plan.ranker() {
            Some(ranker) => ranker.user_neighbours().map(|k| k.get()),
            None => trial.plan.ranking_length(),
        };
        let k = k.map_or(0, |k| users.min(k.into()));
        // Settings share most of their best neighbours.
        let best = |settings: u16| k * u64::from(settings.min(4));
        let (target, case) = match (trial.plan.ranker(), trial.goal) {
            // About half of all users may be a target's neighbours.
            (None, Goal::Recommend(_)) => (8 * users, 0),
            (Some(_), Goal::Recommend(_)) => (1000 + 12 * pairs / users.max(1) + 30 * k, 0),
            (None, _) => {
                let of_series = |size: u16| 600 + 32 * u64::from(size.min(100)) + 48 * best(size);
                (200 + 150 * series, trial.series.iter().map(|of| of_series(of.size())).sum())
            }
            // Each cut of a target keeps its own best voters from shard to shard.
            (Some(_), _) => (
                300 + 4 * pairs / users.max(1),
                trial.grids().map(|grid| 500 + 38 * best(grid.size())).sum(),
            ),
        };
        Self { users, pairs, index: (4 + 8 * series) * pairs + 150 * series * users, target, case }
    }

    /// What so many targets with so many cases in all take while they are computed.
    pub fn of_targets(&self, targets: usize, cases: usize) -> u64 {
        targets as u64 * self.target + cases as u64 * self.case
    }

    /// The memory for the targets that a worker computes at once.
    ///
    /// Each round prepares all shards, so less room means more time. The room shrinks with the
    /// shards, but not to where the saving would be too small to matter.
    pub fn room_for_targets(&self, shards: u32) -> u64 {
        let in_proportion = (2 * self.index / u64::from(shards)).min(self.index / 4);
        in_proportion.max((self.index / 2).clamp(24 * MB, 128 * MB))
    }

    /// What a worker takes beside the store. It holds `targets` bytes of targets at once, or as many as
    /// it has [room](Self::room_for_targets) for.
    pub fn of_worker(&self, trial: &Trial, shards: u32, threads: u32, targets: u64) -> Result<u64> {
        let Prepared { fixed, index, per_thread } = match trial.plan.ranker() {
            None => self.for_ratings(trial, shards)?,
            Some(ranker) => self.for_ranker(trial, ranker, shards)?,
        };
        let (targets, threads) = (targets.min(self.room_for_targets(shards)), u64::from(threads));
        Ok(PROCESS + fixed + index / u64::from(shards) + targets + threads * (THREAD + per_thread))
    }

    fn for_ratings(&self, trial: &Trial, shards: u32) -> Result<Prepared> {
        let (&Self { users, pairs, .. }, items) = (self, trial.store.summary().items);
        let packed = if Packed::pays(trial.store.summary(), pairs) { 4 * pairs } else { 0 };
        let mut prepared = Prepared { fixed: 8 * items, index: packed, per_thread: users };
        for series in &trial.series {
            prepared.fixed += 8 * items;
            prepared.index +=
                8 * pairs + 36 * users + 52 * GridSizes::new(trial, series.grid())?.cuts;
        }
        if trial.drift_series().is_some() {
            // The biases are estimated from an index of all users, before any shard is built.
            let building = (8 * pairs).saturating_sub(prepared.index / u64::from(shards));
            prepared.fixed += 32 * items + 80 * users + building;
        }
        if let Goal::Recommend(_) = trial.goal {
            prepared.fixed += 80 * users;
            prepared.index += 6 * pairs;
            prepared.per_thread += 32 * items + 64 * users;
        }
        Ok(prepared)
    }

    fn for_ranker(&self, trial: &Trial, ranker: Ranker, shards: u32) -> Result<Prepared> {
        let (&Self { users, pairs, .. }, items) = (self, trial.store.summary().items);
        let half_lives = trial.plan.half_lives.as_ref().map_or(0, |of| of.values().len() as u64);
        let labels = if Histories::reads_store(items, shards as usize) { 0 } else { 4 * pairs };
        let fixed = labels + 40 * users + (24 + 12 * half_lives) * items;
        let mut prepared = Prepared { fixed, ..Prepared::default() };
        for grid in trial.grids() {
            let GridSizes { cuts, common, rare_entries } = GridSizes::new(trial, grid)?;
            prepared.fixed += 44 * cuts + (2 * pairs).min(4 * items * u64::from(grid.size()));
            match ranker {
                Ranker::ItemKnn(k) => {
                    let neighbours = items.min(4 * common) * u64::from(k.get());
                    prepared.fixed += 6 * pairs + 8 * neighbours * u64::from(grid.size().min(16));
                    prepared.per_thread = 16 * items;
                }
                _ if ranker.user_neighbours().is_some() => {
                    prepared.fixed += 4 * items;
                    prepared.index += cuts * (20 + common / 8) + 6 * rare_entries;
                    prepared.per_thread = 4 * cuts / u64::from(shards);
                }
                _ => {}
            }
        }
        if matches!(trial.goal, Goal::Recommend(_))
            && ranker.user_neighbours().is_some()
            && shards == 1
        {
            prepared.fixed += 8 * pairs;
        }
        Ok(prepared)
    }
}

/// What a grid makes of all users' histories, judged by a sample.
struct GridSizes {
    cuts: u64,
    /// The number of items that are [common](COMMON).
    common: u64,
    /// The number of the other items in all cuts.
    rare_entries: u64,
}

impl GridSizes {
    fn new(trial: &Trial, grid: &Grid) -> Result<Self> {
        let users = trial.store.summary().users;
        let step = users.div_ceil(SAMPLE).max(1);
        let (mut sampled, mut cuts, mut entries, mut items) = (0, 0, 0, Vec::new());
        for user in (0..users as u32).step_by(step as usize).map(UserId) {
            let Some(split) = trial.split(user)? else { continue };
            for (_, length) in trial.kept(user, split, grid)?.filter(|kept| kept.1 > 0) {
                (cuts, entries) = (cuts + 1, entries + length as u64);
            }
            items.extend_from_slice(split.training.items);
            sampled += 1;
        }
        items.sort_unstable();
        let counts = items.chunk_by(|a, b| a == b).map(|same| same.len() as u64);
        let (common, rare): (Vec<_>, Vec<_>) =
            counts.partition(|&count| count >= (sampled / u64::from(COMMON)).max(2));
        let rare_entries = entries * rare.iter().sum::<u64>() / items.len().max(1) as u64;
        Ok(Self {
            cuts: cuts * step,
            common: common.len() as u64,
            rare_entries: rare_entries * step,
        })
    }
}
