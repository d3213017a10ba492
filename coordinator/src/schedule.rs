//! A plan as blocks and shards. They depend on the data, the plan and the number of shards alone.
//!
//! Checkpoints hold whole blocks, so the split into blocks is part of their format.

use std::num::NonZeroU32;
use std::ops::Range;

use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{Error, Plan, Result, Training};
use rayon::prelude::*;

/// Enough blocks to keep many cores busy to the end.
const BLOCKS: usize = 128;
/// So many cases repay filling the panels that they share.
const USUAL_FEWEST: usize = 384;
const MOST_CASES: usize = 4096;
/// A block's cases hold about this many tallies and neighbours at most, unless they are very few.
const BLOCK_ENTRIES: usize = 1 << 20;
const FEWEST_CASES: usize = 16;

/// A dataset's tasks: every block of targets against every shard of candidates.
pub struct Schedule {
    /// By hidden item, then by id, so that cases that need the same raters are together.
    targets: Vec<UserId>,
    blocks: Vec<Range<usize>>,
    shards: Vec<Range<u32>>,
}

impl Schedule {
    /// The most shards. Each has an index with an entry for every item.
    pub const MOST_SHARDS: u32 = 256;

    /// Splits the plan's work. Data with very few users may get fewer shards than asked for.
    pub fn new(store: &Store, plan: &Plan, shards: NonZeroU32) -> Result<Self> {
        let users = store.summary().users as u32;
        let case = |user| {
            let training = Training::of(store, plan, UserId(user)).transpose()?;
            let user = UserId(user);
            Some(training.map(|t| Target {
                hidden: t.hidden_item(),
                user,
                training: t.history.items.len() as u32,
            }))
        };
        let mut cases = (0..users).into_par_iter().filter_map(case).collect::<Result<Vec<_>>>()?;
        if cases.is_empty() {
            return Err(Error::Request(format!(
                "no user has {} ratings or more; lower --min-ratings",
                plan.min_ratings
            )));
        }
        let shards = split_users(&cases, users, shards.get().into());
        cases.par_sort_unstable();
        let blocks = split_cases(&cases, block_size(plan, cases.len()));
        Ok(Self { targets: cases.into_iter().map(|case| case.user).collect(), blocks, shards })
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The users of each shard.
    pub(crate) fn shards(&self) -> &[Range<u32>] {
        &self.shards
    }

    pub(crate) fn targets(&self, block: usize) -> &[UserId] {
        &self.targets[self.blocks[block].clone()]
    }
}

/// What the split needs to know of a test case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    hidden: ItemId,
    user: UserId,
    training: u32,
}

fn block_size(plan: &Plan, cases: usize) -> usize {
    let settings = usize::from(plan.grid.size());
    // Settings share most of their best neighbours.
    let ranked = plan.ranking_length().map_or(0, |k| cases.min(k as usize) * settings.min(4));
    let affordable = BLOCK_ENTRIES / (settings * plan.ks.len() + ranked);
    (cases / BLOCKS).clamp(USUAL_FEWEST, MOST_CASES).min(affordable.max(FEWEST_CASES))
}

/// Blocks of at most `size` cases. An item's cases are split only if they don't fit one block.
fn split_cases(cases: &[Target], size: usize) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for group in cases.chunk_by(|a, b| a.hidden == b.hidden) {
        for piece in group.chunks(group.len().div_ceil(group.len().div_ceil(size))) {
            match blocks.last_mut() {
                Some(block) if block.len() + piece.len() <= size => block.end += piece.len(),
                last => {
                    let start = last.map_or(0, |block| block.end);
                    blocks.push(start..start + piece.len());
                }
            }
        }
    }
    blocks
}

/// Ranges that cover all users, with about as many training ratings in each.
fn split_users(cases_by_user: &[Target], users: u32, shards: u64) -> Vec<Range<u32>> {
    let size = |case: &Target| u64::from(case.training) + 1;
    let total: u64 = cases_by_user.iter().map(size).sum();
    let (mut starts, mut before) = (vec![0], 0);
    for case in cases_by_user {
        if before * shards >= total * starts.len() as u64 {
            starts.push(case.user.0);
        }
        before += size(case);
    }
    starts.push(users);
    starts.windows(2).map(|ends| ends[0]..ends[1]).collect()
}
