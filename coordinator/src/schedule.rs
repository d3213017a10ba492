//! Splits a trial's blocks into tasks of even cost, and its candidates into shards. The tasks depend
//! only on the data and the plan.

use std::ops::Range;

use raisweep_common::store::UserId;
use raisweep_common::{Goal, Listing, Ranker, Result, Scope, Split, Trial};
use raisweep_worker::{Footprint, can_be_sharded};
use rayon::prelude::*;

use crate::blocks::{self, UserCounts, count_cases};

/// The number of tasks to aim for, which gives each of a thousand cores several.
const TASKS: u64 = 8192;
/// A task compares at least so many pairs of a target and a candidate, unless its block has fewer.
/// That takes a few milliseconds on dense data, which repays handing the task out.
const FEWEST_PAIRS: u64 = 1 << 22;
/// What a target costs whatever its history, as a number of its items.
const TARGET_COST: u64 = 120;
/// What filling the panels with an item's raters costs, in the same unit.
const FILL_COST: u64 = 12_000;
/// Beyond so many cases, a user costs little more, since all their cases share the similarities.
const MOST_COSTLY_CASES: u32 = 8;

/// A trial's blocks, tasks and shards.
pub struct Schedule {
    /// The users, in the order of the blocks. The rating test orders them by newest hidden item and
    /// then by id, so that cases that need the same raters are together.
    targets: Vec<UserCounts>,
    /// Task `t` has the targets `task_starts[t]..task_starts[t + 1]`.
    task_starts: Vec<usize>,
    /// Block `b` has the tasks `block_starts[b]..block_starts[b + 1]`.
    block_starts: Vec<usize>,
    bands: usize,
    tests: usize,
    /// For each of [`Self::MOST_SHARDS`] shards with about as many training items, the first user.
    /// Fewer shards join consecutive ones.
    finest_shards: Vec<u32>,
    shards: Vec<Range<u32>>,
    footprint: Footprint,
    has_users: bool,
    has_one_case_per_user: bool,
}

impl Schedule {
    /// The most shards. Each has an index with an entry for every item.
    pub const MOST_SHARDS: u32 = 256;

    /// Splits a test or a validation, with one shard.
    pub fn new(trial: &Trial) -> Result<Self> {
        let ranker = trial.plan.ranker();
        let users = trial.each(|user, split @ Split { training, hidden, .. }| {
            let (hidden, cases) = match ranker {
                None => (hidden.items.first().copied(), hidden.items.len() as u32),
                Some(_) => (None, u32::from(!trial.relevant(user, split)?.is_empty())),
            };
            Ok(UserCounts { hidden, user, cases, training: training.items.len() as u32 })
        })?;
        let mut targets: Vec<_> =
            users.par_iter().filter(|user| ranker.is_none() || user.cases > 0).copied().collect();
        let blocks = match ranker {
            None => {
                targets.par_sort_unstable_by_key(|target| (target.hidden, target.user));
                blocks::of_rating_test(trial, &targets)
            }
            Some(ranker) => blocks::of_ranking_test(trial, ranker, targets.len()),
        };
        Ok(Self::of_blocks(trial, &users, targets, &blocks))
    }

    /// Splits the making of lists for `targets`, in the given order and with one shard.
    pub fn of_lists(trial: &Trial, listing: Listing, targets: &[UserId]) -> Result<Self> {
        let counts = |user, training: usize| UserCounts {
            user,
            hidden: None,
            cases: 0,
            training: training as u32,
        };
        // A few users' lists have no shards, and so needn't know of the other users.
        let users = match listing.is_for_many {
            true => trial.each(|user, split| Ok(counts(user, split.training.items.len())))?,
            false => Vec::new(),
        };
        let target =
            |&user: &UserId| users.get(user.0 as usize).copied().unwrap_or(counts(user, 0));
        let blocks = blocks::of_lists(trial, listing, targets.len());
        Ok(Self::of_blocks(trial, &users, targets.iter().map(target).collect(), &blocks))
    }

    /// `users` are all who take part, in id order.
    fn of_blocks(
        trial: &Trial,
        users: &[UserCounts],
        targets: Vec<UserCounts>,
        blocks: &[Range<usize>],
    ) -> Self {
        let (tests, everybody) = (count_cases(&targets), 0..trial.store.summary().users as u32);
        let costs = costs(trial, &targets);
        let pairs = tests.max(targets.len()) as u64 * users.len() as u64;
        // The coordinator joins the bands of whole blocks, and `popular` has little work to share.
        let is_divided = !trial.has_several_bands()
            && !matches!(trial.plan.ranker(), Some(Ranker::Popular | Ranker::External));
        let wanted = if is_divided { (pairs / FEWEST_PAIRS).clamp(1, TASKS) } else { 1 };
        let task_cost = costs.iter().sum::<u64>() / wanted + 1;
        let (mut task_starts, mut block_starts) = (Vec::new(), vec![0]);
        for block in blocks {
            let costs = &costs[block.clone()];
            let starts = even_starts(costs, costs.iter().sum::<u64>().div_ceil(task_cost));
            task_starts.extend(starts.into_iter().map(|start| block.start + start));
            block_starts.push(task_starts.len());
        }
        task_starts.push(targets.len());

        let sizes = Vec::from_iter(users.iter().map(|user| u64::from(user.training) + 1));
        let finest = even_starts(&sizes, Self::MOST_SHARDS.into()).into_iter().skip(1);
        let items = users.iter().map(|user| u64::from(user.training)).sum();
        Self {
            has_users: users.iter().any(|user| trial.plan.ranker().is_none() || user.training > 0),
            has_one_case_per_user: targets.iter().all(|target| target.cases <= 1),
            finest_shards: [0].into_iter().chain(finest.map(|at| users[at].user.0)).collect(),
            shards: Vec::from_iter([everybody]),
            footprint: Footprint::new(trial, users.len() as u64, items),
            bands: trial.bands().len().max(1),
            targets,
            task_starts,
            block_starts,
            tests,
        }
    }

    /// Splits the candidates into `count` shards, if the trial's model has any use for them. Data
    /// with very few users may get fewer.
    pub fn set_shards(&mut self, trial: &Trial, count: u32) {
        let (finest, users) = (&self.finest_shards, trial.store.summary().users as u32);
        let count = if can_be_sharded(trial) { finest.len().min(count.max(1) as usize) } else { 1 };
        let start = |shard: usize| finest.get(shard * finest.len() / count).map_or(users, |&at| at);
        self.shards = (0..count).map(|shard| start(shard)..start(shard + 1)).collect();
    }

    /// The candidates of each shard.
    pub fn shards(&self) -> &[Range<u32>] {
        &self.shards
    }

    /// Estimates the memory of a worker with so many `threads`, beside the store.
    pub fn worker_bytes(&self, trial: &Trial, threads: u32) -> Result<u64> {
        let all = self.footprint.of_targets(self.targets.len(), self.tests);
        let at_once = match self.runs_in_rounds() {
            true => all,
            false => all.min(all * u64::from(threads) / self.blocks().max(1) as u64),
        };
        self.footprint.of_worker(trial, self.shards.len() as u32, threads, at_once)
    }

    /// About how many rounds one worker would need for all targets.
    pub(crate) fn rounds(&self) -> u64 {
        self.bytes(0..self.targets.len()).div_ceil(self.room_for_targets()).max(1)
    }

    /// The memory that a worker has for the targets that it computes at once.
    pub(crate) fn room_for_targets(&self) -> u64 {
        self.footprint.room_for_targets(self.shards.len() as u32)
    }

    /// The number of cases.
    pub fn tests(&self) -> usize {
        self.tests
    }

    /// Whether any user takes part, with or without a case.
    pub fn has_users(&self) -> bool {
        self.has_users
    }

    /// The number of tasks, in all bands.
    pub fn tasks(&self) -> usize {
        (self.task_starts.len() - 1) * self.bands
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.block_starts.len() - 1
    }

    /// Whether no user has a second case, so that the cases are ordered by item and then by user.
    pub(crate) fn has_one_case_per_user(&self) -> bool {
        self.has_one_case_per_user
    }

    /// Whether a worker's threads compute many tasks together. They share each shard while it is in
    /// memory, and bring together the cases of one item, which with several to a user lie in all
    /// blocks.
    pub(crate) fn runs_in_rounds(&self) -> bool {
        self.shards.len() > 1 || !self.has_one_case_per_user
    }

    /// The places of each of a block's tasks among the targets.
    pub(crate) fn tasks_of(&self, block: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = &self.task_starts[self.block_starts[block]..=self.block_starts[block + 1]];
        starts.array_windows().map(|&[start, end]| start..end)
    }

    /// The places of a block's targets.
    pub(crate) fn places(&self, block: usize) -> Range<usize> {
        let start = |block: usize| self.task_starts[self.block_starts[block]];
        start(block)..start(block + 1)
    }

    pub(crate) fn targets(&self, places: Range<usize>) -> Vec<UserId> {
        self.targets[places].iter().map(|target| target.user).collect()
    }

    pub(crate) fn cases(&self, places: Range<usize>) -> usize {
        count_cases(&self.targets[places])
    }

    /// The memory that a worker needs for some targets while it computes them.
    pub(crate) fn bytes(&self, places: Range<usize>) -> u64 {
        self.footprint.of_targets(places.len(), self.cases(places))
    }
}

/// Estimates what each target costs, in no particular unit.
fn costs(trial: &Trial, targets: &[UserCounts]) -> Vec<u64> {
    let is_for_lists = matches!(trial.goal, Goal::Recommend(_));
    let weighs_raters_alone =
        trial.plan.scope == Scope::Raters && targets.iter().all(|target| target.cases <= 1);
    let mut costs = Vec::with_capacity(targets.len());
    for group in targets.chunk_by(|a, b| a.hidden == b.hidden) {
        // An item that many users hide has many raters, with whom each of those users is compared.
        let size = group.len() as u64;
        let (raters, fill) =
            if weighs_raters_alone { (size + 1, FILL_COST / size) } else { (1, 0) };
        costs.extend(group.iter().map(|target| {
            let cases = if is_for_lists { 1 } else { target.cases.min(MOST_COSTLY_CASES) };
            1 + (TARGET_COST + u64::from(target.training) + fill) * u64::from(cases) * raters
        }));
    }
    costs
}

/// Splits `sizes` into at most so many `parts` with about equal sums, and returns where each starts.
fn even_starts(sizes: &[u64], parts: u64) -> Vec<usize> {
    let (total, mut starts, mut before) = (sizes.iter().sum::<u64>(), vec![0], 0);
    for (at, &size) in sizes.iter().enumerate() {
        if u128::from(before) * u128::from(parts) >= u128::from(total) * starts.len() as u128 {
            starts.push(at);
        }
        before += size;
    }
    starts
}
