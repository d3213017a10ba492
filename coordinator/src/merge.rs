//! Collects task results, in any order and from any thread, into the scores of the whole sweep.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use raisweep_common::store::Store;
use raisweep_common::{
    Case, CaseOutcomes, Error, Evidence, FinishedBlock, Plan, Result, Scores, Task, TaskResult,
};
use raisweep_proto::Expected;

use crate::checkpoint::BlockKey;
use crate::{Checkpoint, Schedule};

/// One dataset of a sweep.
pub struct Dataset {
    /// Its ratings.
    pub store: Store,
    /// The store's file, if it has one. Workers that can see it need no copy.
    pub file: Option<PathBuf>,
    /// Its tasks.
    pub schedule: Schedule,
}

/// What a sweep has to compute.
pub struct Work {
    /// The plan.
    pub plan: Plan,
    /// The data.
    pub datasets: Vec<Dataset>,
    /// Where finished blocks are kept, and looked for.
    pub checkpoint: Option<Checkpoint>,
    /// Whether the checkpoint also gets each case's outcomes.
    pub keep_outcomes: bool,
}

/// A block of one dataset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Block {
    pub dataset: usize,
    pub number: usize,
}

/// The evidence of the shards that have reported on a block, and how many they are.
type Open = (Vec<Evidence>, usize);

pub(crate) struct Merge {
    pub work: Work,
    /// By dataset and block. Empty without a checkpoint, which spares hashing the data.
    keys: Vec<Vec<BlockKey>>,
    open: Mutex<HashMap<Block, Open>>,
    scores: Vec<Mutex<Scores>>,
}

impl Merge {
    pub fn new(work: Work) -> Result<Self> {
        let keys = |Dataset { store, schedule, .. }: &Dataset| {
            let key = BlockKey::maker(store.content_hash()?, &work.plan);
            Ok((0..schedule.blocks()).map(|block| key(schedule.targets(block))).collect())
        };
        Ok(Self {
            keys: work
                .checkpoint
                .iter()
                .flat_map(|_| &work.datasets)
                .map(keys)
                .collect::<Result<_>>()?,
            open: Mutex::default(),
            scores: work.datasets.iter().map(|_| Scores::empty(&work.plan).into()).collect(),
            work,
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let of_one = |(dataset, of): (usize, &Dataset)| {
            (0..of.schedule.blocks()).map(move |number| Block { dataset, number })
        };
        self.work.datasets.iter().enumerate().flat_map(of_one)
    }

    pub fn shards(&self, block: Block) -> usize {
        self.work.datasets[block.dataset].schedule.shards().len()
    }

    pub fn task(&self, block: Block, shard: usize) -> Task {
        let schedule = &self.work.datasets[block.dataset].schedule;
        Task {
            dataset: block.dataset,
            targets: schedule.targets(block.number).to_vec(),
            candidates: schedule.shards()[shard].clone(),
            keep_outcomes: self.work.keep_outcomes,
        }
    }

    pub fn expected<'a>(&'a self, task: &'a Task) -> Expected<'a> {
        Expected {
            plan: &self.work.plan,
            summary: self.work.datasets[task.dataset].store.summary(),
            task,
        }
    }

    /// Takes a block from the checkpoint, if it is there.
    pub fn resume(&self, block: Block) -> bool {
        self.load(block).inspect(|finished| self.add_scores(block, finished)).is_some()
    }

    fn load(&self, block: Block) -> Option<FinishedBlock> {
        let checkpoint = self.work.checkpoint.as_ref()?;
        checkpoint.load(self.keys[block.dataset][block.number], self.expected(&self.task(block, 0)))
    }

    /// Takes a task's result. Each task's comes once.
    pub fn accept(&self, block: Block, result: TaskResult) -> Result<()> {
        let finished = match result {
            TaskResult::Finished(finished) => finished,
            TaskResult::Partial(part) => match self.add_part(block, part) {
                Some(evidence) => self.finish(block, evidence)?,
                None => return Ok(()),
            },
        };
        self.add_scores(block, &finished);
        let save = |checkpoint: &Checkpoint| {
            checkpoint.save(self.keys[block.dataset][block.number], &finished)
        };
        self.work.checkpoint.as_ref().map_or(Ok(()), save)
    }

    fn add_scores(&self, block: Block, finished: &FinishedBlock) {
        self.scores[block.dataset].lock().expect("no merge panics").merge(&finished.scores);
    }

    /// Returns the block's merged evidence if this was its last part.
    fn add_part(&self, block: Block, part: Vec<Evidence>) -> Option<Vec<Evidence>> {
        let (mut merged, mut shards) = (part, 1);
        // Merging happens outside the lock, and another part may arrive meanwhile.
        while shards < self.shards(block) {
            let mut open = self.open.lock().expect("no merge panics");
            let Some((other, others)) = open.remove(&block) else {
                open.insert(block, (merged, shards));
                return None;
            };
            drop(open);
            merged.iter_mut().zip(other).for_each(|(merged, other)| merged.merge(other));
            shards += others;
        }
        Some(merged)
    }

    fn finish(&self, block: Block, evidence: Vec<Evidence>) -> Result<FinishedBlock> {
        let Work { plan, datasets, keep_outcomes, .. } = &self.work;
        let Dataset { store, schedule, .. } = &datasets[block.dataset];
        let cases = Case::of_users(store, plan, schedule.targets(block.number))?;
        Ok(FinishedBlock::new(&cases, evidence, plan, &store.summary().scale, *keep_outcomes))
    }

    pub fn scores(&self, dataset: usize) -> Scores {
        self.scores[dataset].lock().expect("no merge panics").clone()
    }

    pub fn outcomes(&self, block: Block) -> Result<Vec<CaseOutcomes>> {
        let lost = || {
            Error::Cluster(
                "the checkpoint changed during the sweep; run the same command again".into(),
            )
        };
        self.load(block).map(|finished| finished.outcomes).ok_or_else(lost)
    }

    pub fn tidy(&self) {
        self.work
            .checkpoint
            .iter()
            .for_each(|checkpoint| checkpoint.keep_only(self.keys.iter().flatten().copied()));
    }
}
