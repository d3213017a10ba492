//! Splits a trial into blocks and shards. The split depends only on the data, the plan and the
//! number of shards.
//!
//! Checkpoints hold whole blocks, so the split into blocks is part of their format.

use std::num::NonZeroU32;
use std::ops::Range;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Band, Listing, Ranker, Result, Split, Trial};
use rayon::prelude::*;

/// The number of blocks to aim for, which is enough to keep many cores busy to the end.
const BLOCKS: usize = 128;
/// The smallest block size, in cases, unless memory forces a smaller one. With fewer cases, filling
/// a block's shared panels costs more than it saves.
const USUAL_FEWEST: usize = 384;
const MOST_CASES: usize = 4096;
/// Roughly the most tallies and neighbours that a block holds, unless [`FEWEST_CASES`] need more.
const BLOCK_ENTRIES: usize = 1 << 20;
const FEWEST_CASES: usize = 16;
/// The most users in a block of lists. Long lists make the block smaller, to fit [`BLOCK_ENTRIES`].
const LIST_USERS: usize = 256;

/// The most users in a block of a ranked model's lists, which take far less time each.
const RANKED_LIST_USERS: usize = 2048;
/// The number of lists that a user is assumed to have, when a block of lists is sized.
const CATEGORIES: usize = 16;

/// A trial's tasks: every block of targets against every shard of candidates, or in every band.
pub struct Schedule {
    /// The users, in the order of the blocks. The rating test orders them by newest hidden item and
    /// then by id, so that cases that need the same raters are together.
    targets: Vec<UserId>,
    /// Each block's targets, and its number of cases.
    blocks: Vec<(Range<usize>, usize)>,
    /// The parts of each block's work: a shard of the users, or all users in a band of settings.
    parts: Vec<(Range<u32>, Option<Band>)>,
    has_users: bool,
    has_one_case_per_user: bool,
}

impl Schedule {
    /// The most shards. Each has an index with an entry for every item.
    pub const MOST_SHARDS: u32 = 256;

    /// Splits the trial's work. Data with very few users may get fewer shards than asked for.
    pub fn new(trial: &Trial, shards: NonZeroU32) -> Result<Self> {
        let ranker = trial.plan.ranker();
        let mut targets = trial.each(|user, split @ Split { training, hidden, .. }| {
            let (hidden, cases) = match ranker {
                None => (hidden.items.first().copied(), hidden.items.len() as u32),
                Some(_) => (None, u32::from(!trial.relevant(user, split)?.is_empty())),
            };
            Ok(UserCounts { hidden, user, cases, training: training.items.len() as u32 })
        })?;
        let (cases, users) = (count_cases(&targets), trial.store.summary().users as u32);
        let parts = match ranker {
            None | Some(Ranker::UserKnn(_) | Ranker::TrendKnn(_)) => {
                let shards = split_users(&targets, users, shards.get().into());
                shards.into_iter().map(|shard| (shard, None)).collect()
            }
            Some(Ranker::ItemKnn(_)) => {
                trial.bands().into_iter().map(|band| (0..users, Some(band))).collect()
            }
            Some(Ranker::Popular | Ranker::External) => vec![(0..users, None)],
        };
        let has_users = targets.iter().any(|target| ranker.is_none() || target.training > 0);
        let blocks = match ranker {
            None => {
                targets.par_sort_unstable();
                split_cases(&targets, block_size(trial, cases))
            }
            Some(ranker) => {
                targets.retain(|target| target.cases > 0);
                let size = ranking_block_size(trial, ranker, cases);
                let block =
                    |start: usize| (start..cases.min(start + size), size.min(cases - start));
                (0..cases).step_by(size).map(block).collect()
            }
        };
        Ok(Self {
            has_users,
            has_one_case_per_user: targets.iter().all(|target| target.cases <= 1),
            targets: targets.into_iter().map(|target| target.user).collect(),
            blocks,
            parts,
        })
    }

    /// Splits the making of lists for `targets` into blocks, in the given order. The blocks have no
    /// cases, and there is one shard.
    pub fn of_lists(trial: &Trial, listing: Listing, targets: Vec<UserId>) -> Self {
        let most = match trial.plan.ranker() {
            Some(_) => (targets.len() / BLOCKS).clamp(LIST_USERS, RANKED_LIST_USERS),
            None => LIST_USERS,
        };
        let size = match listing.is_for_many {
            true => (BLOCK_ENTRIES / CATEGORIES / listing.top.get() as usize).clamp(1, most),
            false => 1,
        };
        let block = |start: usize| (start..targets.len().min(start + size), 0);
        let everybody = 0..trial.store.summary().users as u32;
        Self {
            blocks: (0..targets.len()).step_by(size).map(block).collect(),
            has_users: !targets.is_empty(),
            targets,
            parts: vec![(everybody, None)],
            has_one_case_per_user: false,
        }
    }

    /// The number of cases.
    pub fn tests(&self) -> usize {
        self.blocks.iter().map(|(_, cases)| cases).sum()
    }

    /// Whether any user takes part, with or without a case.
    pub fn has_users(&self) -> bool {
        self.has_users
    }

    /// The number of tasks.
    pub fn tasks(&self) -> usize {
        self.blocks.len() * self.parts.len()
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// Whether no user has a second case, so that the cases are ordered by item and then by user.
    pub(crate) fn has_one_case_per_user(&self) -> bool {
        self.has_one_case_per_user
    }

    /// The candidates and the band of each of a block's tasks.
    pub(crate) fn parts(&self) -> &[(Range<u32>, Option<Band>)] {
        &self.parts
    }

    pub(crate) fn targets(&self, block: usize) -> &[UserId] {
        &self.targets[self.blocks[block].0.clone()]
    }

    pub(crate) fn cases(&self, block: usize) -> usize {
        self.blocks[block].1
    }
}

/// What the schedule needs to know of a user. The order of the fields is the order of the blocks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UserCounts {
    hidden: Option<ItemId>,
    user: UserId,
    cases: u32,
    training: u32,
}

fn count_cases(targets: &[UserCounts]) -> usize {
    targets.iter().map(|target| target.cases as usize).sum()
}

fn block_size(trial: &Trial, cases: usize) -> usize {
    let entries = |settings: usize| {
        // Settings share most of their best neighbours.
        let ranked =
            trial.plan.ranking_length().map_or(0, |k| cases.min(k as usize) * settings.min(4));
        settings * trial.plan.ks.len() + ranked
    };
    let affordable = BLOCK_ENTRIES
        / trial.series.iter().map(|series| entries(series.size().into())).sum::<usize>();
    (cases / BLOCKS).clamp(USUAL_FEWEST, MOST_CASES).min(affordable.max(FEWEST_CASES))
}

/// The number of cases in a block of the ranking test. A case holds a run for each setting at
/// most, and in `user-knn` a few times `k` voters for each grid.
fn ranking_block_size(trial: &Trial, ranker: Ranker, cases: usize) -> usize {
    let k = ranker.user_neighbours().map_or(0, |k| k.get() as usize);
    let entries = |settings: usize| settings + k * settings.min(4);
    let entries: usize = trial.series.iter().map(|series| entries(series.size().into())).sum();
    let affordable = (2 * BLOCK_ENTRIES / entries).max(FEWEST_CASES);
    (cases / BLOCKS).clamp(USUAL_FEWEST, MOST_CASES).min(affordable)
}

/// Splits targets into blocks of at most `size` cases, unless one user has more. The users with the
/// same newest hidden item are split only if they don't fit one block, and then evenly.
fn split_cases(targets: &[UserCounts], size: usize) -> Vec<(Range<usize>, usize)> {
    let mut blocks = vec![(0..0, 0)];
    for group in targets.chunk_by(|a, b| a.hidden == b.hidden) {
        let all = count_cases(group);
        let room = if all > size { all.div_ceil(all.div_ceil(size)) } else { size };
        for (at, target) in group.iter().enumerate() {
            let (Range { end, .. }, cases) = blocks[blocks.len() - 1];
            if cases > 0 && cases + if at == 0 { all } else { target.cases as usize } > room {
                blocks.push((end..end, 0));
            }
            let (block, cases) = blocks.last_mut().expect("there is a block");
            block.end += 1;
            *cases += target.cases as usize;
        }
    }
    blocks
}

/// Splits all users into shards, with about as many training ratings in each.
fn split_users(targets_by_id: &[UserCounts], users: u32, shards: u64) -> Vec<Range<u32>> {
    let size = |target: &UserCounts| u64::from(target.training) + 1;
    let total: u64 = targets_by_id.iter().map(size).sum();
    let (mut starts, mut before) = (vec![0], 0);
    for target in targets_by_id {
        if before * shards >= total * starts.len() as u64 {
            starts.push(target.user.0);
        }
        before += size(target);
    }
    starts.push(users);
    starts.windows(2).map(|ends| ends[0]..ends[1]).collect()
}
