//! Collects task results, in any order and from any thread, into the scores of the whole sweep.

use std::collections::HashMap;
use std::sync::Mutex;

use raisweep_common::{Error, FinishedBlock, PartialBlock, Result, Scores, Task, TaskResult};
use raisweep_proto::Expected;
use raisweep_worker::{TrainingSets, finish_parts, merge_parts};

use crate::checkpoint::{BlockKey, Unusable};
use crate::{Scheduled, Work};

/// Identifies a block by its trial's place and its number within the trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockId {
    pub trial: usize,
    pub number: usize,
}

/// A block's parts so far, merged, and their number.
type Open = (PartialBlock, usize);

/// Each trial's scores so far, and the blocks that still lack some parts.
pub(crate) struct Merge {
    pub work: Work,
    /// The training set that finishing a ranked block needs, shared with the local threads.
    pub training_sets: TrainingSets,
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
        let scores = work.trials.iter().map(|of| Scores::before_blocks(&of.trial).map(Mutex::new));
        let scores = scores.collect::<Result<_>>()?;
        Ok(Self {
            work,
            training_sets: TrainingSets::new(rayon::current_num_threads()),
            keys,
            open: Mutex::default(),
            scores,
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        let of_one = |(trial, of): (usize, &Scheduled)| {
            (0..of.schedule.blocks()).map(move |number| BlockId { trial, number })
        };
        self.work.trials.iter().enumerate().flat_map(of_one)
    }

    pub fn parts(&self, block: BlockId) -> usize {
        self.work.trials[block.trial].schedule.parts().len()
    }

    pub fn task(&self, block: BlockId, part: usize) -> Task {
        let Scheduled { schedule, keep_outcomes, .. } = &self.work.trials[block.trial];
        let (candidates, band) = schedule.parts()[part].clone();
        Task {
            trial: block.trial,
            targets: schedule.targets(block.number).to_vec(),
            candidates,
            band,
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
                Some(parts) => self.finish(block, parts)?,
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

    /// Adds one part of a block. Returns the merged parts once all have come.
    fn add_part(&self, block: BlockId, part: PartialBlock) -> Option<PartialBlock> {
        let (mut merged, mut count) = (part, 1);
        // Merging happens outside the lock, and another part may arrive meanwhile.
        while count < self.parts(block) {
            let mut open = self.open.lock().expect("no merge panics");
            let Some((other, others)) = open.remove(&block) else {
                open.insert(block, (merged, count));
                return None;
            };
            drop(open);
            merge_parts(&self.work.trials[block.trial].trial, &mut merged, other);
            count += others;
        }
        Some(merged)
    }

    fn finish(&self, block: BlockId, parts: PartialBlock) -> Result<FinishedBlock> {
        let Scheduled { trial, models, .. } = &self.work.trials[block.trial];
        finish_parts(trial, models, &self.training_sets, &self.task(block, 0), parts)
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
