//! The state of a running command: the queue that hands out its tasks, and the merge that collects
//! their results.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use raisweep_common::{
    Assignment, Error, FinishedBlock, Monitor, Progress, Result, Scores, TaskResult,
};
use raisweep_proto::Invalid;
use raisweep_proto::wire::delivery;
use rayon::prelude::*;

use crate::backlog::{Backlog, Phase, TaskSize};
use crate::checkpoint::Unusable;
use crate::merge::{BlockId, Merge, Portion};
use crate::task_queue::{Grant, TaskQueue, WorkerRecord};
use crate::{Outcomes, Part, Scheduled, Work};

/// Hands out and merges the tasks of all trials of one sweep, or of one request for lists.
pub struct Coordinator {
    merge: Merge,
    /// What each task covers, for the tasks that are left to do.
    tasks: Vec<Portion>,
    /// The number of the first tasks, which are for fits. The others wait until those are merged.
    fit_tasks: usize,
    queue: Mutex<TaskQueue>,
    unmerged: AtomicUsize,
    failure: Mutex<Option<Error>>,
    /// A monitor that is stopped when the work ends, for any reason.
    pub(crate) monitor: Monitor,
}

impl Coordinator {
    /// Loads the blocks of `part` that the checkpoint has, and queues the tasks of the other
    /// blocks. `is_open` says whether workers may join later.
    pub(crate) fn new(work: Work, part: Part, is_open: bool, monitor: &Monitor) -> Result<Self> {
        let mut merge = Merge::new(work)?;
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
        for blocks in missing.chunk_by(|a, b| a.trial == b.trial) {
            merge.start_fit(blocks[0].trial)?;
        }
        let (tasks, backlog) = list_tasks(&merge, &missing);
        let fit_tasks = tasks.partition_point(|task| task.block.is_none());
        Ok(Self {
            merge,
            queue: TaskQueue::new(backlog, is_open).into(),
            fit_tasks,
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

    pub(crate) fn queue(&self) -> MutexGuard<'_, TaskQueue> {
        self.queue.lock().expect("the queue doesn't panic")
    }

    pub(crate) fn failure(&self) -> MutexGuard<'_, Option<Error>> {
        self.failure.lock().expect("nothing panics under this lock")
    }

    pub(crate) fn is_done(&self) -> bool {
        self.unmerged.load(Ordering::Acquire) == 0
    }

    /// Joins the tasks of each granted batch into one, for a worker.
    pub(crate) fn assignment(&self, Grant { batches, is_round }: Grant) -> Assignment {
        let task = |tasks: Range<usize>| (tasks.start, self.merge.task(&self.portion(tasks)));
        Assignment { tasks: batches.into_iter().map(task).collect(), is_round }
    }

    fn portion(&self, tasks: Range<usize>) -> Portion {
        let (first, last) = (&self.tasks[tasks.start], &self.tasks[tasks.end - 1]);
        Portion { places: first.places.start..last.places.end, ..first.clone() }
    }

    fn tasks_of(&self, batch: usize) -> Range<usize> {
        self.queue().tasks_of(batch).expect("the batch was handed out")
    }

    /// Decodes a remote worker's result, and refuses one that the batch can't have given.
    pub(crate) fn checked(
        &self,
        batch: usize,
        result: delivery::Result,
    ) -> Result<TaskResult, Invalid> {
        let portion = self.portion(self.tasks_of(batch));
        self.merge.expected(&portion, &self.merge.task(&portion)).result(result)
    }

    /// Merges a batch's result, unless another result of the batch came first.
    pub(crate) fn accept(&self, worker: usize, batch: usize, result: TaskResult) {
        if !self.queue().complete(worker, batch, Instant::now()) {
            return;
        }
        let tasks = self.tasks_of(batch);
        if let Err(error) = self.merge.accept(self.portion(tasks.clone()), result) {
            return self.abort(error);
        }
        self.monitor.tell(Progress::Advance(tasks.len() as u64));
        let unmerged = self.unmerged.fetch_sub(tasks.len(), Ordering::AcqRel) - tasks.len();
        if unmerged == 0 {
            self.monitor.stop();
        } else if unmerged + self.fit_tasks == self.tasks.len() {
            self.queue().release_held_back();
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

/// The tasks of the fits and of some blocks, in the order in which they are handed out.
fn list_tasks(merge: &Merge, blocks: &[BlockId]) -> (Vec<Portion>, Backlog) {
    let (mut portions, mut phases) = (Vec::new(), Vec::new());
    for (&trial, fit) in merge.fits.iter().filter(|(_, fit)| !fit.sample.is_empty()) {
        portions.extend(fit.tasks().map(|places| Portion {
            trial,
            block: None,
            places,
            band: None,
        }));
        let tasks = fit.tasks().map(|_| TaskSize { block: 0, bytes: 0 }).collect();
        phases.push(Phase { tasks, runs_in_rounds: true, room: 0 });
    }
    let held_back_from = (!portions.is_empty()).then_some(portions.len());
    for blocks in blocks.chunk_by(|a, b| a.trial == b.trial) {
        let Scheduled { trial, schedule, .. } = &merge.work.trials[blocks[0].trial];
        let bands = trial.bands();
        // A band's neighbours take long to find, so all blocks use them before the next band's.
        for band in (0..bands.len().max(1)).map(|at| bands.get(at).copied()) {
            let mut tasks = Vec::new();
            for &block in blocks {
                for places in schedule.tasks_of(block.number) {
                    let bytes = schedule.bytes(places.clone());
                    tasks.push(TaskSize { block: block.number, bytes });
                    portions.push(Portion {
                        trial: block.trial,
                        block: Some(block.number),
                        places,
                        band,
                    });
                }
            }
            let room = schedule.room_for_targets();
            phases.push(Phase { tasks, runs_in_rounds: schedule.runs_in_rounds(), room });
        }
    }
    (portions, Backlog::new(phases, held_back_from))
}
