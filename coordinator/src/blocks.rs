//! Splits a trial's targets into blocks. Checkpoints hold whole blocks, so this split is part of
//! their format, and depends only on the data and the plan.

use std::ops::Range;

use raisweep_common::store::{ItemId, UserId};
use raisweep_common::{Listing, Ranker, Trial};

/// The number of blocks to aim for.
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

/// What the schedule needs to know of a user.
#[derive(Clone, Copy)]
pub struct UserCounts {
    pub user: UserId,
    /// In the rating test, the newest hidden item.
    pub hidden: Option<ItemId>,
    pub cases: u32,
    /// The number of the user's training items.
    pub training: u32,
}

pub fn count_cases(targets: &[UserCounts]) -> usize {
    targets.iter().map(|target| target.cases as usize).sum()
}

/// The rating test's blocks, for `targets` that are ordered by their newest hidden item. The users
/// with the same item are split only if they don't fit one block, and then evenly.
pub fn of_rating_test(trial: &Trial, targets: &[UserCounts]) -> Vec<Range<usize>> {
    let size = rating_block_size(trial, count_cases(targets));
    let (mut blocks, mut block, mut cases) = (Vec::new(), 0..0, 0);
    for group in targets.chunk_by(|a, b| a.hidden == b.hidden) {
        let all = count_cases(group);
        let room = if all > size { all.div_ceil(all.div_ceil(size)) } else { size };
        for (at, target) in group.iter().enumerate() {
            if cases > 0 && cases + if at == 0 { all } else { target.cases as usize } > room {
                blocks.push(block.clone());
                (block.start, cases) = (block.end, 0);
            }
            block.end += 1;
            cases += target.cases as usize;
        }
    }
    blocks.push(block);
    blocks
}

fn rating_block_size(trial: &Trial, cases: usize) -> usize {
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

/// The ranking test's blocks for so many `cases`. A case holds a run for each setting at most, and
/// in `user-knn` a few times `k` voters for each grid.
pub fn of_ranking_test(trial: &Trial, ranker: Ranker, cases: usize) -> Vec<Range<usize>> {
    let k = ranker.user_neighbours().map_or(0, |k| k.get() as usize);
    let entries = |settings: usize| settings + k * settings.min(4);
    let entries: usize = trial.series.iter().map(|series| entries(series.size().into())).sum();
    let affordable = (2 * BLOCK_ENTRIES / entries).max(FEWEST_CASES);
    of_one_size(cases, (cases / BLOCKS).clamp(USUAL_FEWEST, MOST_CASES).min(affordable))
}

/// The blocks for the lists of so many `users`.
pub fn of_lists(trial: &Trial, listing: Listing, users: usize) -> Vec<Range<usize>> {
    let most = match trial.plan.ranker() {
        Some(_) => (users / BLOCKS).clamp(LIST_USERS, RANKED_LIST_USERS),
        None => LIST_USERS,
    };
    let size = match listing.is_for_many {
        true => (BLOCK_ENTRIES / CATEGORIES / listing.top.get() as usize).clamp(1, most),
        false => 1,
    };
    of_one_size(users, size)
}

fn of_one_size(targets: usize, size: usize) -> Vec<Range<usize>> {
    (0..targets).step_by(size).map(|start| start..targets.min(start + size)).collect()
}
