//! The tasks that nobody has been given yet, and how many of them to hand out at once.
//!
//! Tasks are small, so that a thousand cores can finish together. But targets that are computed
//! together share much of their work. So a thread gets a *batch* of a block's consecutive tasks, and
//! the batches shrink toward the end of a trial.

use std::ops::Range;

/// The most tasks for each thread in a worker's first round, if more workers may join.
const FIRST_ROUND: usize = 2;

/// What the queue needs to know of a task.
#[derive(Debug, Clone, Copy)]
pub struct TaskSize {
    /// Tells the task's block from those before and after it.
    pub block: usize,
    /// The memory that a worker needs for the task's targets.
    pub bytes: u64,
}

/// The tasks of one trial and band, for which a worker prepares the same data.
#[derive(Debug, Clone)]
pub struct Phase {
    pub tasks: Vec<TaskSize>,
    /// Whether all of a worker's threads compute their batches together, as a *round*.
    pub runs_in_rounds: bool,
    /// The memory that one worker has for the targets of its tasks.
    pub room: u64,
}

/// Who asks for tasks.
#[derive(Debug, Clone, Copy)]
pub struct Demand {
    /// The number of the worker's threads, and of all workers' threads.
    pub threads: usize,
    pub all_threads: usize,
    /// If more workers may join, the number of tasks that this worker has finished. It starts with
    /// few, so that the first to join leaves work for the others.
    pub finished: Option<usize>,
    /// The number of tasks that workers hold.
    pub running: usize,
}

/// Hands out the tasks in order. They are numbered through all phases.
pub struct Backlog {
    /// Each phase, with the number of its first task.
    phases: Vec<(usize, Phase)>,
    next: usize,
    count: usize,
    /// The first task of a phase that must wait, as must all later ones.
    pub held_back_from: Option<usize>,
}

impl Backlog {
    pub fn new(phases: Vec<Phase>, held_back_from: Option<usize>) -> Self {
        let mut count = 0;
        let numbered = |phase: Phase| {
            count += phase.tasks.len();
            (count - phase.tasks.len(), phase)
        };
        let phases = phases.into_iter().map(numbered).collect();
        Self { phases, next: 0, count, held_back_from }
    }

    pub fn is_empty(&self) -> bool {
        self.next == self.count
    }

    /// The numbers of all tasks in the phase of `task`, and that phase.
    pub fn phase_of(&self, task: usize) -> (Range<usize>, &Phase) {
        let (first, phase) = &self.phases[self.phases.partition_point(|of| of.0 <= task) - 1];
        (*first..first + phase.tasks.len(), phase)
    }

    /// The memory for the targets of some tasks of one phase.
    pub fn bytes(&self, tasks: Range<usize>) -> u64 {
        let (all, phase) = self.phase_of(tasks.start);
        tasks.map(|task| phase.tasks[task - all.start].bytes).sum()
    }

    /// Removes the next batch for one thread, or the batches of a worker's next round.
    pub fn take(&mut self, demand: Demand) -> Vec<Range<usize>> {
        if self.is_empty() || self.held_back_from == Some(self.next) {
            return Vec::new();
        }
        let (all, phase) = self.phase_of(self.next);
        let left = &phase.tasks[self.next - all.start..];
        let Demand { threads, all_threads, finished, running } = demand;
        let count = if phase.runs_in_rounds {
            // Each round prepares every shard, so the last tasks are not split into ever smaller ones.
            let share = ((left.len() + running) * threads).div_ceil(all_threads);
            let most = if finished == Some(0) { FIRST_ROUND * threads } else { usize::MAX };
            fitting(left, phase.room).min(share).min(most)
        } else {
            // Half of a fair share leaves enough to make up for a batch that takes longer.
            let share = left.len().div_ceil(2 * all_threads - 1);
            let in_block = left.iter().take_while(|task| task.block == left[0].block).count();
            let most = finished.map_or(usize::MAX, |finished| 1 + finished / threads);
            fitting(&left[..in_block], phase.room / threads as u64).min(share).min(most)
        };
        let mut next = self.next;
        let batch = |tasks: &[TaskSize]| {
            next += tasks.len();
            next - tasks.len()..next
        };
        let batches = left[..count.max(1)].chunk_by(|a, b| a.block == b.block).map(batch).collect();
        self.next = next;
        batches
    }
}

/// The number of the first `tasks` whose targets fit into `room`.
fn fitting(tasks: &[TaskSize], mut room: u64) -> usize {
    let fits = |task: &&TaskSize| room.checked_sub(task.bytes).map(|left| room = left).is_some();
    tasks.iter().take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes of the batches in each answer to `demand`, for 4 blocks of 10 tasks of one byte.
    fn sizes(runs_in_rounds: bool, room: u64, demand: Demand) -> Vec<Vec<usize>> {
        let tasks = (0..40).map(|task| TaskSize { block: task / 10, bytes: 1 }).collect();
        let mut backlog = Backlog::new(vec![Phase { tasks, runs_in_rounds, room }], None);
        let answers = std::iter::from_fn(|| Some(backlog.take(demand)).filter(|of| !of.is_empty()));
        let answers = Vec::from_iter(answers);
        assert!(answers.concat().into_iter().flatten().eq(0..40));
        answers.iter().map(|batches| batches.iter().map(Range::len).collect()).collect()
    }

    const ALONE: Demand = Demand { threads: 2, all_threads: 2, finished: None, running: 0 };

    #[test]
    fn batches_stay_within_a_block_and_the_room_and_shrink_at_the_end() {
        assert_eq!(sizes(false, 99, ALONE).concat(), [10, 10, 7, 3, 4, 2, 2, 1, 1]);
        assert_eq!(sizes(false, 12, ALONE).concat()[..4], [6, 4, 6, 4]);
        assert_eq!(sizes(false, 0, ALONE).concat(), [1; 40]);
    }

    #[test]
    fn a_round_fills_the_room_but_leaves_other_workers_their_share() {
        assert_eq!(sizes(true, 25, ALONE), [vec![10, 10, 5], vec![5, 10]]);
        assert_eq!(sizes(true, 25, Demand { all_threads: 8, ..ALONE })[0], [10]);
        assert_eq!(sizes(true, 25, Demand { finished: Some(0), ..ALONE })[0], [4]);
    }
}
