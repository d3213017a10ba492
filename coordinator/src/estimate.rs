//! How long a trial would take, from running a few of its blocks.

use std::f64::consts::GOLDEN_RATIO;
use std::sync::Mutex;
use std::time::Duration;

use raisweep_common::{Assignment, Monitor, Result, Task, TaskResult};
use raisweep_worker::{TaskSource, WorkerPool, WorkerResources, cpu_seconds};

use crate::Scheduled;

/// The CPU seconds after which sampling stops.
const BUDGET: f64 = 3.0;

impl Scheduled {
    /// Estimates the CPU time of all the trial's tasks, by timing a sample on the local machine.
    pub fn estimate(&self, resources: WorkerResources, monitor: &Monitor) -> Result<Duration> {
        let Self { trial, schedule, .. } = self;
        if schedule.blocks() == 0 {
            return Ok(Duration::ZERO);
        }
        let (sampler, start) = (Sampler { of: self, ends: Mutex::default() }, cpu_seconds());
        WorkerPool::new(vec![self.job()], resources).run(&sampler, 1, monitor)?;
        let ends = sampler.ends.into_inner().expect("no sampler panics");
        let (preparing, each_round, sampled) = (ends[0] - start, ends[1] - ends[0], &ends[1..]);
        let count = sampled.len() - 1;
        let each_block = ((sampled[count] - sampled[0]) / count as f64 - each_round).max(0.0);
        let seconds = preparing
            + each_round * (schedule.rounds() - 1) as f64
            + each_block * schedule.blocks() as f64;
        Ok(Duration::from_secs_f64(seconds * trial.bands().len().max(1) as f64))
    }
}

/// Hands out a sample of the blocks, in the first band. The first two tasks have no
/// targets, and so measure what is prepared once, and what for each round through the shards.
struct Sampler<'a> {
    of: &'a Scheduled,
    /// The process's CPU time at the end of each task.
    ends: Mutex<Vec<f64>>,
}

impl TaskSource for Sampler<'_> {
    fn next(&self, _thread: u32) -> Result<Option<Assignment>> {
        let (ends, schedule) = (self.ends.lock().expect("no sampler panics"), &self.of.schedule);
        // Multiples of the golden ratio spread evenly over the blocks, however many are taken.
        let block = (ends.len() as f64 * GOLDEN_RATIO).fract() * schedule.blocks() as f64;
        let targets = match ends[..] {
            [] | [_] => Vec::new(),
            [_, first, .., last] if last - first > BUDGET || ends.len() > schedule.blocks() / 8 => {
                return Ok(None);
            }
            _ => schedule.targets(schedule.places(block as usize)),
        };
        let band = self.of.trial.bands().first().copied();
        let task = Task {
            trial: 0,
            targets,
            band,
            keep_outcomes: false,
            is_for_fit: false,
            coefficients: None,
        };
        Ok(Some(Assignment { tasks: vec![(0, task)], is_round: false }))
    }

    fn deliver(&self, _id: usize, result: Result<TaskResult>) -> Result<()> {
        result.map(|_| self.ends.lock().expect("no sampler panics").push(cpu_seconds()))
    }
}
