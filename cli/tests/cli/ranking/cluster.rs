//! Workers, parts and killed processes change no byte of the ranking test's files.

use crate::generators::events::Events;
use crate::generators::ratings;
use crate::process::{LISTEN, WORKER};
use crate::sandbox::{RANKING_FILES, Sandbox};

const SWEEP: &str = "sweep data.csv --model item-knn:20,user-knn:30,popular --rai 90,20 \
                     --half-life 5% --holdout after:70%,85%";

/// Data of several blocks in each window.
fn sandbox() -> Sandbox {
    Sandbox::with_data(Events { users: 3_000, items: 600, longest: 50, repeats: 10 }.log(1))
}

#[test]
fn any_workers_and_shards_give_the_local_bytes() {
    let sandbox = sandbox();
    let local = sandbox.ranking_files(SWEEP);
    for (workers, shards) in [(1, 1), (2, 3), (4, 16)] {
        sandbox.on_workers(&format!("{SWEEP} {RANKING_FILES} --shards {shards}"), WORKER, workers);
        assert!(sandbox.ranking_written() == local, "{workers} workers, {shards} shards");
    }
}

#[test]
fn both_tests_several_datasets_and_every_option_reach_the_workers() {
    let sandbox = Sandbox::with_data(ratings::csv(&Events { users: 900, ..Events::SMALL }.rows(2)));
    sandbox.write("log.csv", Events::SMALL.log(3));
    let ranked = "sweep data.csv log.csv --model user-knn:9,item-knn:5,popular --top 4 --rai 60 \
                  --keep-last 5 --keep-share 0.5 --window 90 --max-age 200 --rai-factor 2 \
                  --keep-at-least 2 --controls --seed 9 --half-life 9d,20% --min-ratings 3 \
                  --validate";
    for sweep in [
        &format!("{ranked} --holdout last:2 --applies-to query --shards 3"),
        &format!("{ranked} --holdout after:70%,90% --horizon 30d --repeats --applies-to training"),
    ] {
        let local = sandbox.ranking_files(sweep);
        sandbox.on_workers(&format!("{sweep} {RANKING_FILES}"), WORKER, 2);
        assert!(sandbox.ranking_written() == local, "{sweep}");
    }

    let both = "sweep data.csv log.csv --predictions out/predictions.csv";
    let local = (sandbox.ranking_files(both), sandbox.written());
    sandbox.on_workers(&format!("{both} {RANKING_FILES} --shards 2"), WORKER, 2);
    assert!((sandbox.ranking_written(), sandbox.written()) == local);
}

#[test]
fn parts_run_side_by_side_and_the_merge_computes_what_is_missing() {
    let sandbox = sandbox();
    let (local, blocks) = (sandbox.ranking_files(SWEEP), sandbox.blocks().len());
    sandbox.remove("out");
    let parts = ["1/4", "2/4 --shards 3", "4/4"]
        .map(|part| sandbox.start(&format!("{SWEEP} {RANKING_FILES} --part {part}")));
    assert!(parts.map(|part| part.exits_with(0)).iter().all(|said| said.contains("is done")));
    assert!((blocks / 2..blocks).contains(&sandbox.blocks().len()));
    assert!(sandbox.run(&format!("{SWEEP} {RANKING_FILES}")).stderr.contains("Resuming"));
    assert!(sandbox.ranking_written() == local);

    // With no worker and no wait, any task would end the run.
    sandbox.remove("out/cases.csv");
    sandbox.run(&format!("{SWEEP} {RANKING_FILES} {LISTEN} --wait 0"));
    assert!(sandbox.ranking_written() == local);
}

#[test]
fn damaged_blocks_and_cases_that_were_not_kept_are_computed_again() {
    let sandbox = sandbox();
    let local = sandbox.ranking_files(SWEEP);
    for (at, block) in sandbox.blocks().iter().enumerate().step_by(3) {
        let bytes = sandbox.read(block);
        sandbox.write(block, &bytes[..bytes.len() / (at + 2)]);
    }
    sandbox.run(&format!("{SWEEP} {RANKING_FILES}"));
    assert!(sandbox.ranking_written() == local);

    sandbox.remove("out");
    sandbox.run(&format!("{SWEEP} --out out"));
    assert!(sandbox.read("out/ranking.csv") == local.0);
    sandbox.run(&format!("{SWEEP} {RANKING_FILES}"));
    assert!(sandbox.ranking_written() == local);
}

/// The numbers of finished blocks at which to kill a process, spread so that each model is hit.
fn stages(blocks: usize) -> impl Iterator<Item = usize> {
    (0..5).map(move |fifth| 1 + fifth * blocks / 5)
}

#[test]
fn workers_are_killed_and_replaced() {
    let sandbox = sandbox();
    let (local, blocks) = (sandbox.ranking_files(SWEEP), sandbox.blocks().len());
    sandbox.remove("out");
    let coordinator = sandbox.start(&format!("{SWEEP} {RANKING_FILES} {LISTEN} --shards 4"));
    // The first worker is killed as it starts.
    sandbox.start(WORKER).wait_to_say("Joined");
    for stage in stages(blocks) {
        let _doomed = sandbox.start(WORKER);
        sandbox.wait_for_blocks(stage);
    }
    let last = sandbox.start(WORKER);
    coordinator.exits_with(0);
    drop(last);
    assert!(sandbox.ranking_written() == local);
    let tasks = sandbox.of_workers("tasks");
    assert!(tasks.iter().filter(|&&count| count > 0).count() > 1, "{tasks:?}");
    assert_eq!(sandbox.read_json("out/run.json")["tasks"], tasks.iter().sum::<u64>());
}

#[test]
fn the_coordinator_is_killed_and_restarted() {
    let sandbox = sandbox();
    let (local, blocks) = (sandbox.ranking_files(SWEEP), sandbox.blocks().len());
    sandbox.remove("out");
    let (sweep, _worker) = (format!("{SWEEP} {RANKING_FILES} {LISTEN}"), sandbox.start(WORKER));
    for (stage, shards) in stages(blocks).take(4).zip([4, 1, 3, 2]) {
        let _doomed = sandbox.start(&format!("{sweep} --shards {shards}"));
        sandbox.wait_for_blocks(stage);
    }
    assert!(sandbox.start(&sweep).exits_with(0).contains("Resuming"));
    assert!(sandbox.ranking_written() == local);
}
