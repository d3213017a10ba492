//! Collects task results, in any order and from any thread, into the scores of the whole sweep.

use std::collections::HashMap;
use std::sync::Mutex;

use raisweep_common::{Error, Evidence, FinishedBlock, Result, Scores, Target, Task, TaskResult};
use raisweep_proto::Expected;

use crate::checkpoint::{BlockKey, Unusable};
use crate::{Scheduled, Work};

/// Identifies a block by its trial's place and its number within the trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockId {
    pub trial: usize,
    pub number: usize,
}

/// A block's merged evidence so far, and the number of shards that have reported on the block.
type Open = (Vec<Evidence>, usize);

/// Each trial's scores so far, and the evidence on the blocks that still lack some shards.
pub(crate) struct Merge {
    pub work: Work,
    /// The checkpoint's keys, by trial and block. Empty without a checkpoint, which spares hashing
    /// the data.
    keys: Vec<Vec<BlockKey>>,
    open: Mutex<HashMap<BlockId, Open>>,
    scores: Vec<Mutex<Scores>>,
}

impl Merge {
    pub fn new(work: Work) -> Result<Self> {
        let keys = |Scheduled { trial, schedule, .. }: &Scheduled| {
            let key = BlockKey::maker(trial)?;
            Ok((0..schedule.blocks()).map(|block| key(schedule.targets(block))).collect())
        };
        let keys = match work.checkpoint {
            Some(_) => work.trials.iter().map(keys).collect::<Result<_>>()?,
            None => Vec::new(),
        };
        let scores = work.trials.iter().map(|of| Scores::empty(&of.trial).into()).collect();
        Ok(Self { work, keys, open: Mutex::default(), scores })
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        let of_one = |(trial, of): (usize, &Scheduled)| {
            (0..of.schedule.blocks()).map(move |number| BlockId { trial, number })
        };
        self.work.trials.iter().enumerate().flat_map(of_one)
    }

    pub fn shards(&self, block: BlockId) -> usize {
        self.work.trials[block.trial].schedule.shards().len()
    }

    pub fn task(&self, block: BlockId, shard: usize) -> Task {
        let Scheduled { schedule, keep_outcomes, .. } = &self.work.trials[block.trial];
        Task {
            trial: block.trial,
            targets: schedule.targets(block.number).to_vec(),
            candidates: schedule.shards()[shard].clone(),
            keep_outcomes: *keep_outcomes,
        }
    }

    pub fn expected<'a>(&'a self, block: BlockId, task: &'a Task) -> Expected<'a> {
        let Scheduled { trial, schedule, .. } = &self.work.trials[block.trial];
        Expected { trial, task, cases: schedule.cases(block.number) }
    }

    /// Adds a block's scores from the checkpoint, or says why the block must be computed.
    pub fn resume(&self, block: BlockId) -> Result<(), Unusable> {
        self.load(block).map(|finished| self.add_scores(block, &finished))
    }

    fn load(&self, block: BlockId) -> Result<FinishedBlock, Unusable> {
        let checkpoint = self.work.checkpoint.as_ref().ok_or(Unusable::Missing)?;
        checkpoint.load(self.key(block), self.expected(block, &self.task(block, 0)))
    }

    fn key(&self, block: BlockId) -> BlockKey {
        self.keys[block.trial][block.number]
    }

    /// Merges a task's result, and saves the block once it is finished. The caller must pass only
    /// one result for each task.
    pub fn accept(&self, block: BlockId, result: TaskResult) -> Result<()> {
        let finished = match result {
            TaskResult::Finished(finished) => finished,
            TaskResult::Partial(part) => match self.add_part(block, part) {
                Some(evidence) => self.finish(block, evidence)?,
                None => return Ok(()),
            },
        };
        self.add_scores(block, &finished);
        match &self.work.checkpoint {
            Some(checkpoint) => checkpoint.save(self.key(block), &finished),
            None => Ok(()),
        }
    }

    fn add_scores(&self, block: BlockId, finished: &FinishedBlock) {
        self.scores[block.trial].lock().expect("no merge panics").merge(&finished.scores);
    }

    /// Adds one shard's evidence on a block. Returns the merged evidence once all shards have
    /// reported.
    fn add_part(&self, block: BlockId, part: Vec<Evidence>) -> Option<Vec<Evidence>> {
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

    fn finish(&self, block: BlockId, evidence: Vec<Evidence>) -> Result<FinishedBlock> {
        let (Scheduled { trial, models, .. }, task) =
            (&self.work.trials[block.trial], self.task(block, 0));
        let targets = Target::all(trial, &task.targets)?;
        Ok(models.finish(trial, &targets, evidence, task.keep_outcomes))
    }

    pub fn scores(&self) -> impl Iterator<Item = Scores> {
        self.scores.iter().map(|scores| scores.lock().expect("no merge panics").clone())
    }

    pub fn finished(&self, block: BlockId) -> Result<FinishedBlock> {
        self.load(block).map_err(|_| checkpoint_changed())
    }

    pub fn tidy(&self) {
        if let Some(checkpoint) = &self.work.checkpoint {
            checkpoint.keep_only(self.keys.iter().flatten().copied());
        }
    }
}

pub(crate) fn checkpoint_changed() -> Error {
    Error::Cluster("the checkpoint changed during the sweep; run the same command again".into())
}
