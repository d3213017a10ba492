use super::*;
use crate::backlog::{Phase, TaskSize};

/// A queue with two workers of one thread, 0 and 1, and a clock in seconds. A worker has room for
/// four tasks.
fn queue_of(
    blocks: impl Iterator<Item = usize>,
    runs_in_rounds: bool,
) -> (TaskQueue, impl Fn(u64) -> Instant) {
    let tasks = blocks.map(|block| TaskSize { block, bytes: 1 }).collect();
    let backlog = Backlog::new(vec![Phase { tasks, runs_in_rounds, room: 4 }], None);
    let (mut queue, start) = (TaskQueue::new(backlog, true), Instant::now());
    for _ in 0..2 {
        queue.join(WorkerRecord::default(), Some(start));
    }
    (queue, move |seconds| start + Duration::from_secs(seconds))
}

/// A queue with a task for each block.
fn queue(blocks: usize) -> (TaskQueue, impl Fn(u64) -> Instant) {
    queue_of(0..blocks, false)
}

/// The first task of each batch that a thread gets.
fn next(queue: &mut TaskQueue, worker: usize, thread: u32, now: Instant) -> Vec<usize> {
    let batches = queue.next(worker, thread, now).into_iter().flat_map(|grant| grant.batches);
    batches.map(|tasks| tasks.start).collect()
}

const NOTHING: [usize; 0] = [];

#[test]
fn a_lost_workers_task_goes_to_another_and_counts_once() {
    let (mut queue, at) = queue(1);
    assert_eq!(next(&mut queue, 0, 0, at(0)), [0]);
    assert_eq!(next(&mut queue, 1, 0, at(0)), NOTHING);
    queue.renew_lease(1, at(20));
    assert_eq!(queue.silent(Duration::from_secs(30), at(31)), [0]);
    queue.lose(0).unwrap();
    assert_eq!(next(&mut queue, 1, 0, at(31)), [0]);
    assert!(queue.renew_lease(0, at(32)) && queue.complete(0, 0, at(32)));
    assert!(!queue.complete(1, 0, at(33)) && !queue.complete(0, 0, at(34)));
    assert_eq!(next(&mut queue, 1, 0, at(35)), NOTHING);
}

#[test]
fn a_task_whose_offer_was_lost_is_offered_again() {
    let (mut queue, at) = queue(2);
    assert_eq!([0, 0, 1].map(|thread| next(&mut queue, 0, thread, at(0))), [[0], [0], [1]]);
}

#[test]
fn a_worker_that_has_left_gets_nothing() {
    let (mut queue, at) = queue(1);
    assert_eq!((next(&mut queue, 0, 0, at(0)), queue.leave(0)), (vec![0], vec![0]));
    assert_eq!(next(&mut queue, 0, 1, at(0)), NOTHING);
    assert_eq!(next(&mut queue, 1, 0, at(0)), [0]);
}

#[test]
fn a_straggler_is_run_twice_and_no_more() {
    let (mut queue, at) = queue(2);
    assert_eq!([0, 1].map(|worker| next(&mut queue, worker, 0, at(0))), [[0], [1]]);
    queue.complete(1, 1, at(2));
    assert_eq!(next(&mut queue, 1, 0, at(5)), NOTHING);
    assert_eq!(next(&mut queue, 0, 1, at(7)), NOTHING);
    assert_eq!(next(&mut queue, 1, 0, at(7)), [0]);
    assert_eq!(next(&mut queue, 1, 1, at(99)), NOTHING);
}

#[test]
fn a_failing_task_tries_others_first_and_is_given_up_on() {
    let (mut queue, at) = queue(1);
    queue.next(0, 0, at(0));
    assert_eq!((queue.fail(0, 0, at(0)), queue.fail(0, 0, at(0))), (Ok(()), Ok(())));
    assert_eq!([0, 1].map(|worker| next(&mut queue, worker, 0, at(0))), [vec![], vec![0]]);
    assert_eq!((queue.fail(1, 0, at(0)), next(&mut queue, 0, 0, at(0))), (Ok(()), vec![0]));
    assert_eq!(queue.fail(0, 0, at(0)), Err(3));
}

#[test]
fn a_task_that_keeps_killing_workers_is_given_up_on() {
    let (mut queue, at) = queue(1);
    let mut lose_one = || {
        let worker = queue.join(WorkerRecord::default(), Some(at(0)));
        queue.next(worker, 0, at(0));
        queue.lose(worker).err()
    };
    assert_eq!((0..20).find_map(|_| lose_one()), Some((0, MOST_LOSSES)));
}

#[test]
fn a_workers_batches_grow_and_a_lost_batch_keeps_its_tasks() {
    let (mut queue, at) = queue_of([0; 100].into_iter(), false);
    for tasks in [0..1, 1..3, 3..7] {
        assert_eq!(queue.next(0, 0, at(0)).unwrap().batches, std::slice::from_ref(&tasks));
        queue.complete(0, tasks.start, at(0));
    }
    let lost = queue.next(0, 0, at(0));
    queue.lose(0).unwrap();
    assert_eq!(queue.next(1, 0, at(0)), lost);
}

#[test]
fn a_round_occupies_a_worker_and_its_undelivered_batches_go_to_another_together() {
    let (mut queue, at) = queue_of(0..20, true);
    assert_eq!(next(&mut queue, 0, 0, at(0)), [0, 1]);
    assert!(queue.complete(0, 0, at(0)) && queue.complete(0, 1, at(0)));
    assert_eq!(next(&mut queue, 0, 0, at(0)), [2, 3, 4, 5]);
    assert_eq!(next(&mut queue, 0, 1, at(0)), NOTHING);
    queue.complete(0, 3, at(1));
    queue.lose(0).unwrap();
    assert_eq!(next(&mut queue, 1, 0, at(2)), [2, 4, 5]);
}
