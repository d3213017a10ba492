//! How long a trial would take, from running a few of its tasks.

use std::f64::consts::GOLDEN_RATIO;
use std::sync::Mutex;
use std::time::Duration;

use raisweep_common::{Monitor, Result, Task, TaskResult};
use raisweep_worker::{TaskSource, TrainingSets, WorkerPool, WorkerResources, cpu_seconds};

use crate::Scheduled;

/// The CPU seconds after which sampling stops.
const BUDGET: f64 = 3.0;

impl Scheduled {
    /// Estimates the CPU time of all the trial's tasks, by timing a sample on the local machine.
    pub fn estimate(&self, resources: WorkerResources, monitor: &Monitor) -> Result<Duration> {
        if self.schedule.blocks() == 0 {
            return Ok(Duration::ZERO);
        }
        let (sampler, start) = (Sampler { of: self, ends: Mutex::default() }, cpu_seconds());
        WorkerPool::new(
            vec![(&self.trial, &self.models)],
            &TrainingSets::new(resources.pool.current_num_threads()),
            WorkerResources { threads: 1, ..resources },
        )
        .run(&sampler, monitor)?;
        let ends = sampler.ends.into_inner().expect("no sampler panics");
        let (sampled, blocks) = (ends.len() - 1, self.schedule.blocks() as f64);
        let per_shard = ends[0] - start + (ends[sampled] - ends[0]) / sampled as f64 * blocks;
        Ok(Duration::from_secs_f64(per_shard * self.schedule.parts().len() as f64))
    }
}

/// Hands out a sample of the first shard's tasks. The first task has no targets, and so measures
/// only the shard's preparation.
struct Sampler<'a> {
    of: &'a Scheduled,
    /// The process's CPU time at the end of each task.
    ends: Mutex<Vec<f64>>,
}

impl TaskSource for Sampler<'_> {
    fn next(&self, _thread: u32) -> Result<Option<(usize, Task)>> {
        let (ends, schedule) = (self.ends.lock().expect("no sampler panics"), &self.of.schedule);
        // Multiples of the golden ratio spread evenly over the blocks, however many are taken.
        let block = (ends.len() as f64 * GOLDEN_RATIO).fract() * schedule.blocks() as f64;
        let targets = match ends[..] {
            [] => Vec::new(),
            [first, .., last] if last - first > BUDGET || ends.len() > schedule.blocks() / 8 => {
                return Ok(None);
            }
            _ => schedule.targets(block as usize).into(),
        };
        let (candidates, band) = schedule.parts()[0].clone();
        Ok(Some((0, Task { trial: 0, targets, candidates, band, keep_outcomes: false })))
    }

    fn deliver(&self, _id: usize, result: Result<TaskResult>) -> Result<()> {
        result.map(|_| self.ends.lock().expect("no sampler panics").push(cpu_seconds()))
    }
}
