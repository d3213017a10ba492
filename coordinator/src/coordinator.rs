//! The state of a running command: the queue that hands out its tasks, and the merge that collects
//! their results.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use raisweep_common::{Error, FinishedBlock, Monitor, Progress, Result, Scores, Task, TaskResult};
use raisweep_proto::Invalid;
use raisweep_proto::wire::delivery;
use raisweep_worker::TrainingSets;
use rayon::prelude::*;

use crate::checkpoint::Unusable;
use crate::merge::{BlockId, Merge};
use crate::task_queue::{TaskPlace, TaskQueue, WorkerRecord};
use crate::{Outcomes, Part, Work};

/// Hands out and merges the tasks of all trials of one sweep, or of one request for lists.
pub struct Coordinator {
    merge: Merge,
    /// The block and part of each task that is left to do.
    tasks: Vec<(BlockId, usize)>,
    queue: Mutex<TaskQueue>,
    unmerged: AtomicUsize,
    failure: Mutex<Option<Error>>,
    /// A monitor that is stopped when the work ends, for any reason.
    pub(crate) monitor: Monitor,
}

impl Coordinator {
    /// Loads the blocks of `part` that the checkpoint has, and queues the tasks of the other
    /// blocks.
    pub(crate) fn new(work: Work, part: Part, monitor: &Monitor) -> Result<Self> {
        let merge = Merge::new(work)?;
        let blocks: Vec<_> = part.of(merge.blocks()).collect();
        let (missing, reasons): (Vec<_>, Vec<_>) = blocks
            .par_iter()
            .filter_map(|&block| Some((block, merge.resume(block).err()?)))
            .unzip();
        if let stale @ 1.. = reasons.iter().filter(|&&why| why == Unusable::OtherMethod).count() {
            monitor.note(format!(
                "Computing {stale} of the checkpoint's blocks again: they are from another version \
                 of the method, which may give other numbers for this data"
            ));
        }
        if missing.len() < blocks.len() {
            let (found, all) = (blocks.len() - missing.len(), blocks.len());
            monitor.note(format!("Resuming: the checkpoint has {found} of {all} blocks"));
        }
        let (mut tasks, mut places) = (Vec::new(), Vec::new());
        let mut order = 0;
        for blocks in missing.chunk_by(|a, b| a.trial == b.trial) {
            // A band's neighbours take long to find, so all blocks use them before the next band's.
            let parts = merge.parts(blocks[0]);
            let together = if merge.task(blocks[0], 0).band.is_some() { 1 } else { parts };
            for first in (0..parts).step_by(together) {
                for &block in blocks {
                    for part in first..first + together {
                        tasks.push((block, part));
                        places.push(TaskPlace { block: order, shard: (block.trial, part) });
                    }
                    order += 1;
                }
            }
        }
        Ok(Self {
            merge,
            queue: TaskQueue::new(places).into(),
            unmerged: tasks.len().into(),
            tasks,
            failure: Mutex::default(),
            monitor: monitor.child(),
        })
    }

    /// The trials that are being computed, and their checkpoint.
    pub fn work(&self) -> &Work {
        &self.merge.work
    }

    /// Each trial's scores, over the blocks that are finished.
    pub fn scores(&self) -> impl Iterator<Item = Scores> {
        self.merge.scores()
    }

    /// A finished block, from the checkpoint.
    pub fn finished(&self, trial: usize, block: usize) -> Result<FinishedBlock> {
        self.merge.finished(BlockId { trial, number: block })
    }

    /// The outcomes of a finished test. [`Scheduled::keep_outcomes`](crate::Scheduled) must be set.
    pub fn outcomes(&self, trial: usize) -> Outcomes<'_> {
        Outcomes { merge: &self.merge, trial }
    }

    /// What each worker did.
    pub fn records(&self) -> Vec<WorkerRecord> {
        self.queue().members.iter().map(|member| member.record.clone()).collect()
    }

    /// The number of tasks that the checkpoint left to do.
    pub fn task_count(&self) -> usize {
        self.tasks.len()
    }

    /// Clears the checkpoint of other sweeps' blocks.
    pub fn tidy(&self) {
        self.merge.tidy();
    }

    pub(crate) fn training_sets(&self) -> &TrainingSets {
        &self.merge.training_sets
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, TaskQueue> {
        self.queue.lock().expect("the queue doesn't panic")
    }

    pub(crate) fn failure(&self) -> MutexGuard<'_, Option<Error>> {
        self.failure.lock().expect("nothing panics under this lock")
    }

    pub(crate) fn is_done(&self) -> bool {
        self.unmerged.load(Ordering::Acquire) == 0
    }

    pub(crate) fn task(&self, id: usize) -> Task {
        let (block, part) = self.tasks[id];
        self.merge.task(block, part)
    }

    /// Decodes a remote worker's result, and refuses one that task `id` can't have given.
    pub(crate) fn checked(
        &self,
        id: usize,
        result: delivery::Result,
    ) -> Result<TaskResult, Invalid> {
        self.merge.expected(self.tasks[id].0, &self.task(id)).result(result)
    }

    /// Merges a task's result, unless another result of the task came first.
    pub(crate) fn accept(&self, worker: usize, id: usize, result: TaskResult) {
        if !self.queue().complete(worker, id, Instant::now()) {
            return;
        }
        if let Err(error) = self.merge.accept(self.tasks[id].0, result) {
            return self.abort(error);
        }
        self.monitor.tell(Progress::Advance(1));
        if self.unmerged.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.monitor.stop();
        }
    }

    /// Stops all tasks. The first error, other than an interruption, becomes the run's result.
    pub(crate) fn abort(&self, error: Error) {
        if !matches!(error, Error::Interrupted) {
            self.failure().get_or_insert(error);
        }
        self.monitor.stop();
    }
}
