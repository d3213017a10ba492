//! Who runs which task: leases, retries, and second runs for stragglers.
//!
//! The queue is a state machine without threads, sockets or a clock: callers pass in the time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// A worker keeps getting tasks of its current shard while they are within this many blocks of the
/// oldest waiting task. A larger window would hold more unmerged evidence, and a smaller one would
/// prepare shards more often.
const WINDOW: usize = 32;
/// The sweep fails once one task has failed this many times.
const MOST_FAILURES: usize = 3;
/// The sweep fails once this many workers were lost while running the same task.
const MOST_LOSSES: u32 = 10;
/// A task that has run for this many times the mean task's time may be given to a second worker.
const STRAGGLING: u32 = 3;
/// No task is given to a second worker before it has run this long.
const SOONEST_SECOND_RUN: Duration = Duration::from_secs(1);

/// What the queue needs to know of a task.
#[derive(Debug, Clone, Copy)]
pub struct TaskPlace {
    /// The position of the task's block. It never decreases from one task to the next.
    pub block: usize,
    /// Identifies the prepared shard that the task needs.
    pub shard: (usize, usize),
}

/// What one worker did.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WorkerRecord {
    /// The worker's name, as `HOST:PID`.
    pub name: String,
    /// The name of the worker's SIMD back end.
    pub backend: String,
    /// The number of tasks that the worker can run at once.
    pub threads: u32,
    /// The number of tasks whose result the worker was the first to deliver.
    pub tasks: u64,
    /// The worker's CPU time, as of its last message.
    pub cpu_seconds: f64,
    /// The bytes of data and tasks sent to the worker.
    pub bytes_in: u64,
    /// The bytes of results that the worker sent.
    pub bytes_out: u64,
}

/// A worker that has joined the sweep, even if it has since left.
pub struct Member {
    pub record: WorkerRecord,
    /// When the worker was last heard from. `None` for the coordinator's own threads, which can't
    /// be lost.
    heard: Option<Instant>,
    is_present: bool,
    /// The shard of the worker's latest task.
    shard: Option<(usize, usize)>,
    /// Each busy thread's task, and when the thread got the task.
    leases: BTreeMap<u32, (usize, Instant)>,
}

#[derive(Default, Clone)]
struct TaskState {
    is_done: bool,
    /// The number of threads that are running the task now.
    runs: u32,
    failed_on: Vec<usize>,
    losses: u32,
}

/// Hands out tasks, which are numbered by their position in `places`.
pub struct TaskQueue {
    places: Vec<TaskPlace>,
    states: Vec<TaskState>,
    /// The tasks that are neither done nor running.
    waiting: BTreeSet<usize>,
    pub members: Vec<Member>,
    /// The total time and the number of the tasks timed so far.
    timed: (Duration, u32),
}

impl TaskQueue {
    pub fn new(places: Vec<TaskPlace>) -> Self {
        let (states, waiting) =
            (vec![TaskState::default(); places.len()], (0..places.len()).collect());
        Self { places, states, waiting, members: Vec::new(), timed: Default::default() }
    }

    /// Adds a worker, and returns its number. A worker without a `heard` time is never lost.
    pub fn join(&mut self, record: WorkerRecord, heard: Option<Instant>) -> usize {
        self.members.push(Member {
            record,
            heard,
            is_present: true,
            shard: None,
            leases: BTreeMap::new(),
        });
        self.members.len() - 1
    }

    /// Returns the number of workers that have neither left nor been lost.
    pub fn present(&self) -> usize {
        self.members.iter().filter(|member| member.is_present).count()
    }

    /// Renews a worker's lease. Returns `true` if the worker had left or been lost.
    pub fn renew_lease(&mut self, worker: usize, now: Instant) -> bool {
        let member = &mut self.members[worker];
        member.heard = member.heard.and(Some(now));
        !std::mem::replace(&mut member.is_present, true)
    }

    /// Releases any task that the thread still holds, and gives the thread a task if there is one.
    pub fn next(&mut self, worker: usize, thread: u32, now: Instant) -> Option<usize> {
        if let Some((task, _)) = self.members[worker].leases.remove(&thread) {
            self.release(task);
        }
        // A worker that has left may still have a call open. It must get no task, since its lease
        // would never run out.
        if !self.members[worker].is_present {
            return None;
        }
        let task = self.choose_waiting(worker).or_else(|| self.choose_straggler(worker, now))?;
        self.waiting.remove(&task);
        self.states[task].runs += 1;
        self.members[worker].shard = Some(self.places[task].shard);
        self.members[worker].leases.insert(thread, (task, now));
        Some(task)
    }

    /// Whether a worker may be given a task. A task that failed on a worker goes back to that
    /// worker only once it has failed on every worker present.
    fn may_run_on(&self, task: usize, worker: usize) -> bool {
        let failed_on = &self.states[task].failed_on;
        let is_ruled_out =
            |(other, member): (usize, &Member)| !member.is_present || failed_on.contains(&other);
        !failed_on.contains(&worker) || self.members.iter().enumerate().all(is_ruled_out)
    }

    fn choose_waiting(&self, worker: usize) -> Option<usize> {
        let suitable = self.waiting.iter().copied().filter(|&task| self.may_run_on(task, worker));
        let oldest = suitable.clone().next()?;
        let mut near = suitable
            .take_while(|&task| self.places[task].block < self.places[oldest].block + WINDOW);
        near.find(|&task| Some(self.places[task].shard) == self.members[worker].shard)
            .or(Some(oldest))
    }

    fn choose_straggler(&self, worker: usize, now: Instant) -> Option<usize> {
        let mean = self.timed.0.checked_div(self.timed.1)?;
        let limit = SOONEST_SECOND_RUN.max(STRAGGLING * mean);
        let others = self.members.iter().enumerate().filter(|&(other, _)| other != worker);
        let leases = others.flat_map(|(_, member)| member.leases.values());
        let straggles = |&&(task, since): &&(usize, Instant)| {
            let TaskState { is_done, runs, .. } = self.states[task];
            !is_done && runs == 1 && now - since > limit && self.may_run_on(task, worker)
        };
        leases.filter(straggles).min_by_key(|(_, since)| since).map(|&(task, _)| task)
    }

    fn release(&mut self, task: usize) {
        let state = &mut self.states[task];
        state.runs -= 1;
        if state.runs == 0 && !state.is_done {
            self.waiting.insert(task);
        }
    }

    /// Ends the worker's lease on a task, if it has one, and returns when the lease began.
    fn take_back(&mut self, worker: usize, task: usize) -> Option<Instant> {
        let leases = &mut self.members[worker].leases;
        let (_, (_, since)) = leases.extract_if(.., |_, lease| lease.0 == task).next()?;
        self.release(task);
        Some(since)
    }

    /// Records a result, even from a worker whose lease ran out. Returns `true` for the task's
    /// first result, which is the one to merge.
    pub fn complete(&mut self, worker: usize, task: usize, now: Instant) -> bool {
        let is_first = !std::mem::replace(&mut self.states[task].is_done, true);
        self.waiting.remove(&task);
        if let Some(since) = self.take_back(worker, task).filter(|_| is_first) {
            self.timed = (self.timed.0 + (now - since), self.timed.1 + 1);
        }
        self.members[worker].record.tasks += u64::from(is_first);
        is_first
    }

    /// Records that a task failed. Once it has failed too often, returns the count as an error.
    pub fn fail(&mut self, worker: usize, task: usize) -> Result<(), usize> {
        if self.take_back(worker, task).is_some() && !self.states[task].is_done {
            self.states[task].failed_on.push(worker);
        }
        match self.states[task].failed_on.len() {
            failures @ MOST_FAILURES.. => Err(failures),
            _ => Ok(()),
        }
    }

    /// Marks a worker as gone, and releases and returns the tasks that it held.
    pub fn leave(&mut self, worker: usize) -> Vec<usize> {
        let member = &mut self.members[worker];
        member.is_present = false;
        let tasks: Vec<_> =
            std::mem::take(&mut member.leases).into_values().map(|(task, _)| task).collect();
        tasks.iter().for_each(|&task| self.release(task));
        tasks
    }

    /// The workers that have been silent for longer than the lease.
    pub fn silent(&self, lease: Duration, now: Instant) -> Vec<usize> {
        let is_silent = |member: &Member| {
            member.is_present && member.heard.is_some_and(|heard| now - heard > lease)
        };
        (0..self.members.len()).filter(|&worker| is_silent(&self.members[worker])).collect()
    }

    /// Marks a silent worker as gone. If one of its tasks seems to kill workers, returns that task
    /// and the number of workers lost on it as an error.
    pub fn lose(&mut self, worker: usize) -> Result<(), (usize, u32)> {
        for task in self.leave(worker) {
            let state = &mut self.states[task];
            state.losses += 1;
            if state.losses >= MOST_LOSSES && !state.is_done {
                return Err((task, state.losses));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A queue with two workers, 0 and 1, and a clock in seconds.
    fn queue(blocks: usize, shards: usize) -> (TaskQueue, impl Fn(u64) -> Instant) {
        let place = |task| TaskPlace { block: task / shards, shard: (0, task % shards) };
        let (mut queue, start) =
            (TaskQueue::new((0..blocks * shards).map(place).collect()), Instant::now());
        for _ in 0..2 {
            queue.join(WorkerRecord::default(), Some(start));
        }
        (queue, move |seconds| start + Duration::from_secs(seconds))
    }

    #[test]
    fn a_lost_workers_task_goes_to_another_and_counts_once() {
        let (mut queue, at) = queue(1, 1);
        assert_eq!((queue.next(0, 0, at(0)), queue.next(1, 0, at(0))), (Some(0), None));
        queue.renew_lease(1, at(20));
        assert_eq!(queue.silent(Duration::from_secs(30), at(31)), [0]);
        queue.lose(0).unwrap();
        assert_eq!(queue.next(1, 0, at(31)), Some(0));
        assert!(queue.renew_lease(0, at(32)) && queue.complete(0, 0, at(32)));
        assert!(!queue.complete(1, 0, at(33)) && !queue.complete(0, 0, at(34)));
        assert_eq!(queue.next(1, 0, at(35)), None);
    }

    #[test]
    fn a_task_whose_offer_was_lost_is_offered_again() {
        let (mut queue, at) = queue(2, 1);
        assert_eq!(
            [0, 0, 1].map(|thread| queue.next(0, thread, at(0))),
            [Some(0), Some(0), Some(1)]
        );
    }

    #[test]
    fn a_worker_that_has_left_gets_nothing() {
        let (mut queue, at) = queue(1, 1);
        assert_eq!((queue.next(0, 0, at(0)), queue.leave(0)), (Some(0), vec![0]));
        assert_eq!((queue.next(0, 1, at(0)), queue.next(1, 0, at(0))), (None, Some(0)));
    }

    #[test]
    fn a_straggler_is_run_twice_and_no_more() {
        let (mut queue, at) = queue(2, 1);
        assert_eq!((queue.next(0, 0, at(0)), queue.next(1, 0, at(0))), (Some(0), Some(1)));
        queue.complete(1, 1, at(2));
        assert_eq!((queue.next(1, 0, at(5)), queue.next(0, 1, at(7))), (None, None));
        assert_eq!((queue.next(1, 0, at(7)), queue.next(1, 1, at(99))), (Some(0), None));
    }

    #[test]
    fn a_failing_task_tries_others_first_and_is_given_up_on() {
        let (mut queue, at) = queue(1, 1);
        queue.next(0, 0, at(0));
        assert_eq!((queue.fail(0, 0), queue.fail(0, 0)), (Ok(()), Ok(())));
        assert_eq!((queue.next(0, 0, at(0)), queue.next(1, 0, at(0))), (None, Some(0)));
        assert_eq!((queue.fail(1, 0), queue.next(0, 0, at(0))), (Ok(()), Some(0)));
        assert_eq!(queue.fail(0, 0), Err(3));
    }

    #[test]
    fn a_task_that_keeps_killing_workers_is_given_up_on() {
        let (mut queue, at) = queue(1, 1);
        let mut lose_one = || {
            let worker = queue.join(WorkerRecord::default(), Some(at(0)));
            queue.next(worker, 0, at(0));
            queue.lose(worker).err()
        };
        assert_eq!((0..20).find_map(|_| lose_one()), Some((0, MOST_LOSSES)));
    }

    #[test]
    fn a_worker_stays_on_its_shard_for_a_window_of_blocks() {
        let (mut queue, at) = queue(2 * WINDOW, 3);
        let mut shards = Vec::new();
        while let Some(task) = queue.next(0, 0, at(0)) {
            assert!(queue.complete(0, task, at(0)));
            shards.push(task % 3);
        }
        assert_eq!(shards.len(), 6 * WINDOW);
        assert!(shards.chunk_by(|a, b| a == b).count() <= 7, "{shards:?}");
    }
}
