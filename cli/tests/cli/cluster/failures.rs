//! Real processes are killed, frozen and replaced, and the answer stays the same.

use std::assert_matches;

use crate::process::{LISTEN, Process, SLOW_SWEEP, WORKER};
use crate::sandbox::Sandbox;

/// A coordinator, and a worker that is in the middle of its work.
fn under_way(flags: &str) -> (Sandbox, Process, Process) {
    let sandbox = Sandbox::slow();
    let coordinator = sandbox.start(&format!("{SLOW_SWEEP} {LISTEN} {flags}"));
    let worker = sandbox.start(WORKER);
    sandbox.wait_for_blocks(1);
    (sandbox, coordinator, worker)
}

/// Everybody exits with 0, the answer is right, and each task counted once.
#[track_caller]
fn ends_well(sandbox: &Sandbox, processes: impl IntoIterator<Item = Process>) {
    processes.into_iter().for_each(|process| drop(process.exits_with(0)));
    sandbox.assert_local_answer();
    assert_eq!(
        sandbox.of_workers("tasks").iter().sum::<u64>(),
        sandbox.read_json("out/run.json")["tasks"]
    );
}

#[test]
fn a_killed_workers_task_is_run_again_long_before_its_lease_ends() {
    let (sandbox, coordinator, doomed) = under_way("--lease 1h");
    let other = sandbox.start(WORKER);
    other.wait_to_say("Using");
    drop(doomed);
    ends_well(&sandbox, [coordinator, other]);
}

#[test]
fn a_frozen_worker_wakes_after_its_lease() {
    let (sandbox, coordinator, frozen) = under_way("--lease 2s --shards 3");
    frozen.signal("STOP");
    coordinator.wait_to_say("is lost");
    // The other takes the frozen worker's task, so that the result of the first run comes late.
    let (done, other) = (sandbox.blocks().len(), sandbox.start(WORKER));
    sandbox.wait_for_blocks(done + 1);
    frozen.signal("CONT");
    coordinator.wait_to_say("is back");
    ends_well(&sandbox, [coordinator, frozen, other]);
}

#[test]
fn a_worker_that_sleeps_through_the_end_still_exits_well() {
    let (sandbox, coordinator, frozen) = under_way("");
    frozen.signal("STOP");
    ends_well(&sandbox, [coordinator, sandbox.start(WORKER)]);
    frozen.signal("CONT");
    frozen.exits_with(0);
}

#[test]
fn all_workers_are_killed_and_replaced() {
    let (sandbox, coordinator, first) = under_way("--lease 2s");
    let second = sandbox.start(WORKER);
    second.wait_to_say("Using");
    drop((first, second));
    let has_noticed = || {
        coordinator
            .said()
            .rsplit_once("is lost")
            .is_some_and(|(_, then)| then.contains("no workers; waiting"))
    };
    crate::process::wait_until(|| coordinator.said(), has_noticed);
    ends_well(&sandbox, [coordinator, sandbox.start(WORKER), sandbox.start(WORKER)]);
}

#[test]
fn a_late_joiner_takes_a_share() {
    let (sandbox, coordinator, early) = under_way("");
    ends_well(&sandbox, [coordinator, early, sandbox.start("worker --join join --threads 3")]);
    assert_matches!(sandbox.of_workers("tasks")[..], [(1..), (1..)]);
}

#[test]
fn a_worker_that_is_told_to_stop_hands_its_task_back() {
    let (sandbox, coordinator, leaver) = under_way("--lease 1h");
    leaver.signal("TERM");
    leaver.exits_with(130);
    coordinator.wait_to_say("left: interrupted");
    ends_well(&sandbox, [coordinator, sandbox.start(WORKER)]);
}

#[test]
fn the_coordinator_is_killed_and_restarted() {
    let (sandbox, coordinator, worker) = under_way("");
    drop(coordinator);
    worker.wait_to_say("no coordinator answers");
    let coordinator = sandbox.start(&format!("{SLOW_SWEEP} {LISTEN}"));
    coordinator.wait_to_say("Resuming");
    ends_well(&sandbox, [coordinator, worker]);
}

#[test]
fn without_workers_the_coordinator_gives_up() {
    let (_sandbox, coordinator, worker) = under_way("--lease 2s --wait 3s");
    drop(worker);
    assert!(coordinator.exits_with(1).contains("error: gave up after 3s without workers"));
}

#[test]
fn without_its_coordinator_a_worker_gives_up() {
    let sandbox = Sandbox::slow();
    let coordinator = sandbox.start(&format!("{SLOW_SWEEP} {LISTEN}"));
    coordinator.wait_to_say("Listening");
    let worker = sandbox.start(&format!("{WORKER} --wait 2s"));
    sandbox.wait_for_blocks(1);
    coordinator.signal("TERM");
    coordinator.exits_with(130);
    assert!(worker.exits_with(1).contains("error: gave up after"));
}
