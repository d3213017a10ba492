//! Everybody's lists have a checkpoint, parts and shards, which change no byte.

use crate::generators::ratings::{STARS, Shape};
use crate::process::WORKER;
use crate::sandbox::Sandbox;

const LISTS: &str = "recommend data.csv --all --top 3 --out out/lists.csv";

/// Data of three blocks.
fn sandbox() -> Sandbox {
    Sandbox::with_data(Shape { users: 600, items: 120, longest: 30, scale: STARS }.csv(1))
}

fn lists(sandbox: &Sandbox, flags: &str) -> Vec<u8> {
    sandbox.run(&format!("{LISTS} {flags}"));
    sandbox.read("out/lists.csv")
}

#[test]
fn any_shards_give_the_same_lists() {
    let sandbox = sandbox();
    for model in [
        "--model trend-knn:20 --rai 60",
        "--model user-knn:5 --half-life 9d --repeats",
        "--model item-knn:5",
        "--model pearson --keep-last 9",
        "--model pearson --k 7",
        "--model pearson --k 30 --neighbours global",
        "--drift",
    ] {
        let expected = lists(&sandbox, model);
        assert!(lists(&sandbox, &format!("{model} --shards 5 --threads 3")) == expected, "{model}");
        sandbox.on_workers(&format!("{LISTS} {model} --shards 2"), WORKER, 2);
        assert!(sandbox.read("out/lists.csv") == expected, "{model}");
    }
}

#[test]
fn parts_meet_in_a_checkpoint_that_goes_with_the_merge() {
    let sandbox = sandbox();
    let expected = lists(&sandbox, "");
    sandbox.remove("out");
    for part in ["1/3", "3/3 --shards 2"] {
        assert!(sandbox.run(&format!("{LISTS} --part {part}")).stderr.contains("is done"));
    }
    assert_eq!(sandbox.list("out"), ["lists.csv.checkpoint"]);
    assert!(sandbox.run(LISTS).stderr.contains("has 2 of 3 blocks"));
    assert_eq!(sandbox.list("out"), ["lists.csv"]);
    assert!(sandbox.read("out/lists.csv") == expected);

    sandbox.fails("recommend data.csv --all --part 1/2", 2, &["--all and --out"]);
}

#[test]
fn the_checkpoint_of_other_lists_is_not_used_and_other_files_in_it_stay() {
    let sandbox = sandbox();
    sandbox.write("seen.csv", "user,item\nu1,0\n");
    sandbox.write("out/lists.csv.checkpoint/notes.txt", "mine");
    for other in ["--half-life 3d", "--exclude seen.csv", "--model popular", "--where rating>1"] {
        sandbox.run(&format!("{LISTS} --part 1/1 {other}"));
        assert!(!sandbox.run(LISTS).stderr.contains("Resuming"), "{other}");
    }
    assert_eq!(sandbox.list("out/lists.csv.checkpoint"), ["notes.txt"]);
}

#[test]
fn a_shard_may_have_no_rating_left() {
    let sandbox = sandbox();
    for model in ["pearson --k 7 --min-neighbours 1", "user-knn"] {
        let flags = format!("--model {model} --max-age 20d --as-of 2018-02-01");
        let expected = lists(&sandbox, &flags);
        assert!(expected.len() > 1_000, "{model}: {}", expected.len());
        assert!(lists(&sandbox, &format!("{flags} --shards 200")) == expected, "{model}");
    }
}
