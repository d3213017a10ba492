//! Who runs which batch of tasks: leases, retries, and second runs for stragglers.
//!
//! The queue is a state machine without threads, sockets or a clock: callers pass in the time. A
//! batch goes by the number of its first task, and keeps its tasks when it is handed out again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::backlog::{Backlog, Demand};

/// The sweep fails once one task has failed this many times.
const MOST_FAILURES: usize = 3;
/// The sweep fails once this many workers were lost while running the same task.
const MOST_LOSSES: u32 = 10;
/// Tasks that have run for this many times the mean may be given to a second worker.
const STRAGGLING: u32 = 3;
/// No task is given to a second worker before it has run this long.
const SOONEST_SECOND_RUN: Duration = Duration::from_secs(1);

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
    /// What each busy thread holds.
    leases: BTreeMap<u32, Lease>,
}

/// One batch, or the batches of a round.
struct Lease {
    /// The batches for which the worker has sent nothing yet.
    batches: Vec<usize>,
    /// The number of tasks that the lease began with.
    tasks: u32,
    is_round: bool,
    since: Instant,
}

#[derive(Default)]
struct Batch {
    tasks: Range<usize>,
    is_done: bool,
    /// The number of workers that hold the batch now.
    runs: u32,
    failed_on: Vec<usize>,
    losses: u32,
}

/// What a thread is to compute.
#[derive(Debug, PartialEq)]
pub struct Grant {
    pub batches: Vec<Range<usize>>,
    pub is_round: bool,
}

/// Hands out the tasks of a backlog.
pub struct TaskQueue {
    backlog: Backlog,
    /// Every batch that has been handed out.
    batches: BTreeMap<usize, Batch>,
    /// The batches that came back, and are neither done nor running.
    waiting: BTreeSet<usize>,
    /// The number of tasks that were handed out and aren't done.
    unfinished: usize,
    pub members: Vec<Member>,
    /// Whether more workers may join.
    is_open: bool,
    /// The total time and the number of the tasks timed so far.
    timed: (Duration, u32),
}

impl TaskQueue {
    pub fn new(backlog: Backlog, is_open: bool) -> Self {
        let (batches, waiting, members, timed) = Default::default();
        Self { backlog, batches, waiting, unfinished: 0, members, is_open, timed }
    }

    /// Whether some task is neither done nor held by a worker.
    pub fn has_free_tasks(&self) -> bool {
        !self.backlog.is_empty() || !self.waiting.is_empty()
    }

    /// Lets the tasks go that the backlog has held back.
    pub fn release_held_back(&mut self) {
        self.backlog.held_back_from = None;
    }

    /// The tasks of a batch, if it has been handed out.
    pub fn tasks_of(&self, batch: usize) -> Option<Range<usize>> {
        self.batches.get(&batch).map(|batch| batch.tasks.clone())
    }

    /// Adds a worker, and returns its number. A worker without a `heard` time is never lost.
    pub fn join(&mut self, record: WorkerRecord, heard: Option<Instant>) -> usize {
        self.members.push(Member { record, heard, is_present: true, leases: BTreeMap::new() });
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

    /// Releases whatever the thread still holds, and gives the thread tasks if there are any.
    pub fn next(&mut self, worker: usize, thread: u32, now: Instant) -> Option<Grant> {
        if let Some(lease) = self.members[worker].leases.remove(&thread) {
            lease.batches.into_iter().for_each(|batch| self.release(batch));
        }
        // A worker that has left may still have a call open. It must get no task, since its lease
        // would never run out. And a round needs all of a worker's threads and memory.
        let Member { is_present, leases, .. } = &self.members[worker];
        if !is_present || leases.values().any(|lease| lease.is_round) {
            return None;
        }
        let waiting = self.waiting.iter().copied().filter(|&batch| self.may_run_on(batch, worker));
        let batches = self.at_once(waiting).or_else(|| self.take_new(worker));
        let batches = batches.or_else(|| self.choose_stragglers(worker, now))?;
        let is_round = self.backlog.phase_of(batches[0]).1.runs_in_rounds;
        let mut grant = Grant { batches: Vec::new(), is_round };
        for &id in &batches {
            self.waiting.remove(&id);
            let batch = self.batch(id);
            batch.runs += 1;
            grant.batches.push(batch.tasks.clone());
        }
        let tasks = grant.batches.iter().map(|tasks| tasks.len() as u32).sum();
        self.members[worker].leases.insert(thread, Lease { batches, tasks, is_round, since: now });
        Some(grant)
    }

    fn batch(&mut self, id: usize) -> &mut Batch {
        self.batches.get_mut(&id).expect("the batch was handed out")
    }

    /// Whether a worker may be given a batch. A batch that failed on a worker goes back to that
    /// worker only once it has failed on every worker present.
    fn may_run_on(&self, batch: usize, worker: usize) -> bool {
        let failed_on = &self.batches[&batch].failed_on;
        let is_ruled_out =
            |(other, member): (usize, &Member)| !member.is_present || failed_on.contains(&other);
        !failed_on.contains(&worker) || self.members.iter().enumerate().all(is_ruled_out)
    }

    /// The first of `batches`, and as many of the next as fit into one round with it.
    fn at_once(&self, mut batches: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
        let bytes = |batch: usize| self.backlog.bytes(self.batches[&batch].tasks.clone());
        let first = batches.next()?;
        let ((tasks, phase), mut held) = (self.backlog.phase_of(first), bytes(first));
        let fits = |batch: &usize| {
            held += bytes(*batch);
            phase.runs_in_rounds && tasks.contains(batch) && held <= phase.room
        };
        Some([first].into_iter().chain(batches.take_while(fits)).collect())
    }

    fn take_new(&mut self, worker: usize) -> Option<Vec<usize>> {
        let threads_of = |member: &Member| member.record.threads.max(1) as usize;
        let (member, present) =
            (&self.members[worker], self.members.iter().filter(|member| member.is_present));
        let (threads, finished) =
            (threads_of(member), self.is_open.then_some(member.record.tasks as usize));
        let all_threads = present.map(threads_of).sum();
        let mut ids = Vec::new();
        let demand = Demand { threads, all_threads, finished, running: self.unfinished };
        for tasks in self.backlog.take(demand) {
            ids.push(tasks.start);
            self.unfinished += tasks.len();
            self.batches.insert(tasks.start, Batch { tasks, ..Batch::default() });
        }
        (!ids.is_empty()).then_some(ids)
    }

    fn choose_stragglers(&self, worker: usize, now: Instant) -> Option<Vec<usize>> {
        let mean = self.timed.0.checked_div(self.timed.1)?;
        let is_late = |lease: &&Lease| {
            now - lease.since > SOONEST_SECOND_RUN.max(STRAGGLING * lease.tasks * mean)
        };
        let may_run_twice = |id: &usize| {
            let Batch { is_done, runs, .. } = self.batches[id];
            !is_done && runs == 1 && self.may_run_on(*id, worker)
        };
        let others = self.members.iter().enumerate().filter(|&(other, _)| other != worker);
        let late = others.flat_map(|(_, member)| member.leases.values()).filter(is_late);
        let oldest = late
            .filter(|lease| lease.batches.iter().any(may_run_twice))
            .min_by_key(|lease| lease.since)?;
        self.at_once(oldest.batches.iter().copied().filter(may_run_twice))
    }

    fn release(&mut self, id: usize) {
        let batch = self.batch(id);
        batch.runs -= 1;
        if batch.runs == 0 && !batch.is_done {
            self.waiting.insert(id);
        }
    }

    /// Ends the worker's lease on a batch, if it has one, and returns the time for each task.
    fn take_back(&mut self, worker: usize, batch: usize, now: Instant) -> Option<Duration> {
        let leases = &mut self.members[worker].leases;
        let (&thread, lease) = leases.iter_mut().find(|lease| lease.1.batches.contains(&batch))?;
        let time = (now - lease.since) / lease.tasks;
        lease.batches.retain(|&held| held != batch);
        if lease.batches.is_empty() {
            leases.remove(&thread);
        }
        self.release(batch);
        Some(time)
    }

    /// Records a result, even from a worker whose lease ran out. Returns `true` for the batch's
    /// first result, which is the one to merge.
    pub fn complete(&mut self, worker: usize, id: usize, now: Instant) -> bool {
        let batch = self.batch(id);
        let is_first = !std::mem::replace(&mut batch.is_done, true);
        let tasks = if is_first { batch.tasks.len() as u32 } else { 0 };
        self.waiting.remove(&id);
        if let Some(time) = self.take_back(worker, id, now) {
            self.timed = (self.timed.0 + tasks * time, self.timed.1 + tasks);
        }
        self.unfinished -= tasks as usize;
        self.members[worker].record.tasks += u64::from(tasks);
        is_first
    }

    /// Records that a batch failed. Once it has failed too often, returns the count as an error.
    pub fn fail(&mut self, worker: usize, id: usize, now: Instant) -> Result<(), usize> {
        let was_held = self.take_back(worker, id, now).is_some();
        let batch = self.batch(id);
        batch.failed_on.extend((was_held && !batch.is_done).then_some(worker));
        match batch.failed_on.len() {
            failures @ MOST_FAILURES.. => Err(failures),
            _ => Ok(()),
        }
    }

    /// Marks a worker as gone, and releases and returns the batches that it held.
    pub fn leave(&mut self, worker: usize) -> Vec<usize> {
        let member = &mut self.members[worker];
        member.is_present = false;
        let leases = std::mem::take(&mut member.leases).into_values();
        let batches = Vec::from_iter(leases.flat_map(|lease| lease.batches));
        batches.iter().for_each(|&batch| self.release(batch));
        batches
    }

    /// The workers that have been silent for longer than the lease.
    pub fn silent(&self, lease: Duration, now: Instant) -> Vec<usize> {
        let is_silent = |member: &Member| {
            member.is_present && member.heard.is_some_and(|heard| now - heard > lease)
        };
        (0..self.members.len()).filter(|&worker| is_silent(&self.members[worker])).collect()
    }

    /// Marks a silent worker as gone. If one of its batches seems to kill workers, returns that batch
    /// and the number of workers lost on it as an error.
    pub fn lose(&mut self, worker: usize) -> Result<(), (usize, u32)> {
        for id in self.leave(worker) {
            let batch = self.batch(id);
            batch.losses += 1;
            if batch.losses >= MOST_LOSSES && !batch.is_done {
                return Err((id, batch.losses));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
