//! Collects task results, in any order and from any thread, into the scores of the whole sweep.

use std::collections::HashMap;
use std::sync::Mutex;

use raisweep_common::store::Store;
use raisweep_common::{
    Case, CaseOutcomes, Evidence, FinishedBlock, Plan, Result, Scores, Task, TaskResult,
};

use crate::Schedule;

/// Takes a block's number and its cases' outcomes, once for each block, in any order.
pub type OutcomeSink<'a> = &'a (dyn Fn(usize, &[CaseOutcomes]) -> Result<()> + Sync);

/// A sweep of one dataset, under way.
pub struct Merge<'a> {
    pub(crate) store: &'a Store,
    pub(crate) plan: &'a Plan,
    pub(crate) schedule: &'a Schedule,
    sink: Option<OutcomeSink<'a>>,
    /// For the blocks that wait for some shard, the evidence of the others.
    open: Mutex<HashMap<usize, Vec<Vec<Evidence>>>>,
    scores: Mutex<Scores>,
}

impl<'a> Merge<'a> {
    /// Starts with no results.
    pub fn new(
        store: &'a Store,
        plan: &'a Plan,
        schedule: &'a Schedule,
        sink: Option<OutcomeSink<'a>>,
    ) -> Self {
        Self {
            store,
            plan,
            schedule,
            sink,
            open: Mutex::default(),
            scores: Scores::empty(plan).into(),
        }
    }

    pub(crate) fn task(&self, task: usize) -> Task {
        self.schedule.task(task, self.sink.is_some())
    }

    /// Takes a task's result, once.
    pub(crate) fn accept(&self, task: usize, result: TaskResult) -> Result<()> {
        let (block, _) = self.schedule.place(task);
        let finished = match result {
            TaskResult::Finished(finished) => finished,
            TaskResult::Partial(part) => match self.add_part(block, part) {
                Some(evidence) => self.finish(block, evidence)?,
                None => return Ok(()),
            },
        };
        self.scores.lock().expect("no merge panics").merge(&finished.scores);
        self.sink.map_or(Ok(()), |sink| sink(block, &finished.outcomes))
    }

    /// Returns the block's merged evidence if this was its last part.
    fn add_part(&self, block: usize, part: Vec<Evidence>) -> Option<Vec<Evidence>> {
        let mut open = self.open.lock().expect("no merge panics");
        let parts = open.entry(block).or_default();
        parts.push(part);
        if parts.len() < self.schedule.shards().len() {
            return None;
        }
        let parts = open.remove(&block)?;
        drop(open);
        parts.into_iter().reduce(|mut merged, part| {
            merged.iter_mut().zip(part).for_each(|(merged, part)| merged.merge(part));
            merged
        })
    }

    fn finish(&self, block: usize, evidence: Vec<Evidence>) -> Result<FinishedBlock> {
        let cases = Case::of_users(self.store, self.plan, self.schedule.targets(block))?;
        let scale = &self.store.summary().scale;
        Ok(FinishedBlock::new(&cases, evidence, self.plan, scale, self.sink.is_some()))
    }

    /// The scores of the blocks that are finished.
    pub fn into_scores(self) -> Scores {
        self.scores.into_inner().expect("no merge panics")
    }
}
