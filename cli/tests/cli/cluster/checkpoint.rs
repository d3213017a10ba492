//! A sweep that is stopped goes on from its checkpoint, and parts fill the same checkpoint.

use std::fs;

use crate::generators::ratings::{STARS, Shape};
use crate::process::{LISTEN, SLOW_SWEEP};
use crate::sandbox::{RANKING_FILES, Sandbox};

const SWEEP: &str =
    "sweep data.csv --model pearson --k all,5 --out out --predictions out/predictions.csv";

/// Data of several blocks.
fn sandbox(seed: u64) -> Sandbox {
    Sandbox::with_data(Shape { users: 4_000, items: 300, longest: 40, scale: STARS }.csv(seed))
}

fn tasks_run(sandbox: &Sandbox) -> usize {
    sandbox.read_json("out/run.json")["tasks"].as_u64().unwrap() as usize
}

#[test]
fn after_any_signal_the_same_command_resumes() {
    let sandbox = Sandbox::slow();
    for signal in ["INT", "TERM", "KILL"] {
        let (before, sweep) =
            (sandbox.blocks().len(), sandbox.start(&format!("{SLOW_SWEEP} --threads 1")));
        sandbox.wait_for_blocks(before + 1);
        sweep.signal(signal);
        if signal != "KILL" {
            assert!(sweep.exits_with(130).ends_with("error: interrupted\n"));
            assert_eq!(sandbox.list("out"), ["checkpoint", "run.json"]);
        }
    }
    let kept = sandbox.blocks().len();
    sandbox.run(SLOW_SWEEP);
    sandbox.assert_local_answer();
    assert_eq!(tasks_run(&sandbox), sandbox.blocks().len() - kept);
}

#[test]
fn a_finished_sweep_is_not_computed_again() {
    let sandbox = sandbox(1);
    let (printed, written, run) =
        (sandbox.run(SWEEP).stdout, sandbox.written(), sandbox.read("out/run.json"));
    sandbox.remove("out/predictions.csv");
    // With no worker and no wait, any task would end the run.
    let again = sandbox.run(&format!("{SWEEP} {LISTEN} --wait 0 --shards 3"));
    assert!(
        again.stdout == printed
            && sandbox.written() == written
            && sandbox.read("out/run.json") == run
    );
}

#[test]
fn damaged_blocks_are_computed_again() {
    let sandbox = sandbox(1);
    sandbox.run(SWEEP);
    let (written, blocks) = (sandbox.written(), sandbox.blocks());
    let mut flipped = sandbox.read(&blocks[0]);
    flipped[40] ^= 1;
    sandbox.write(&blocks[0], flipped);
    sandbox.write(&blocks[1], &sandbox.read(&blocks[1])[..1_000]);
    sandbox.write(&blocks[2], "");
    sandbox.write(&blocks[3], sandbox.read(&blocks[4]));
    sandbox.write("out/.raisweep-draft-left", "by a killed process");
    sandbox.run(SWEEP);
    assert!(sandbox.written() == written);
    assert_eq!(tasks_run(&sandbox), 4);
    assert!(!sandbox.path("out/.raisweep-draft-left").exists());
}

#[test]
fn predictions_that_were_not_kept_are_computed() {
    let (sandbox, fresh) = (sandbox(1), sandbox(1));
    sandbox.run("sweep data.csv --model pearson --k all,5 --out out");
    sandbox.run(SWEEP);
    fresh.run(SWEEP);
    assert!(sandbox.written() == fresh.written());
}

#[test]
fn other_data_or_another_plan_reuses_nothing_and_destroys_nothing() {
    let (sandbox, other) = (sandbox(1), sandbox(2));
    sandbox.run(&format!("{SWEEP} --part 1/2"));
    let blocks = sandbox.blocks();
    sandbox.fails(&format!("{SWEEP} --min-overlap 2"), 2, &["another run's", "--overwrite"]);
    sandbox.write("data.csv", other.read("data.csv"));
    sandbox.fails(SWEEP, 2, &["another run's", "--overwrite"]);
    assert_eq!(sandbox.blocks(), blocks);

    for flags in ["", "--min-overlap 2"] {
        assert!(!sandbox.run(&format!("{SWEEP} {flags} --overwrite")).stderr.contains("Resuming"));
        assert_eq!(tasks_run(&sandbox), sandbox.blocks().len());
    }
}

#[test]
fn parts_run_side_by_side_and_the_merge_computes_what_is_missing() {
    let (sandbox, whole) = (sandbox(1), sandbox(1));
    let parts = ["1/4", "2/4 --shards 3", "4/4", "4/4", "99/99"]
        .map(|part| sandbox.start(&format!("{SWEEP} --part {part}")));
    assert!(parts.map(|part| part.exits_with(0)).iter().all(|said| said.contains("is done")));
    assert_eq!(sandbox.list("out"), ["checkpoint", "run.json"]);
    let done = sandbox.blocks().len();
    assert_eq!(sandbox.run(SWEEP).stdout, whole.run(SWEEP).stdout);
    assert!(sandbox.written() == whole.written());
    assert_eq!(
        (tasks_run(&sandbox), done),
        ((whole.blocks().len() + 1) / 4, whole.blocks().len() - tasks_run(&sandbox))
    );
}

/// The sweep whose blocks the stored samples hold.
const SAMPLE_SWEEP: &str = "sweep data.csv --time-unit s --rai 3d --min-ratings 2 --out out \
                            --predictions out/predictions.csv";

/// The data of the stored samples, in which each user has four items.
fn sample_data() -> Sandbox {
    let row = |n: u64| format!("{},{},{},{}\n", n / 4, n % 23, n * n * n % 11, n % 7 * 200_000);
    Sandbox::with_data((0..1_800).map(row).collect::<String>())
}

/// Replaces the checkpoint in `out` with the blocks of a stored sample.
fn restore_blocks(sandbox: &Sandbox, sample: &str) {
    sandbox.remove("out/checkpoint");
    let folder = format!("{}/tests/{sample}", env!("CARGO_MANIFEST_DIR"));
    for block in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("out/checkpoint/{}", block.file_name().display());
        sandbox.write(&name, fs::read(block.path()).unwrap());
    }
}

/// Runs the rating test into a folder with the blocks of a stored sample. The results must be those
/// of a fresh sweep. Returns the notes.
fn resume_sample(sample: &str) -> String {
    let (sandbox, sweep) = (sample_data(), format!("{SAMPLE_SWEEP} --model pearson"));
    sandbox.run(&sweep);
    let fresh = sandbox.written();

    restore_blocks(&sandbox, sample);
    let said = sandbox.run(&sweep).stderr;
    assert!(sandbox.written() == fresh);
    assert!(sandbox.run(&sweep).stderr.contains("has 2 of 2 blocks"));
    said
}

#[test]
fn a_folder_from_before_the_ranking_test_gains_it() {
    let files = |sandbox: &Sandbox| {
        ["results.csv", "predictions.csv", "ranking.csv"]
            .map(|of| sandbox.read(&format!("out/{of}")))
    };
    let fresh = sample_data();
    let printed = fresh.run(SAMPLE_SWEEP).stdout;
    for sample in ["checkpoint-1/distinct", "checkpoint-2"] {
        let sandbox = sample_data();
        restore_blocks(&sandbox, sample);
        sandbox.write("out/run.json", include_bytes!("../../checkpoint-1/run.json"));
        sandbox.write("out/plan.toml", include_bytes!("../../checkpoint-1/plan.toml"));
        sandbox.fails(&format!("{SAMPLE_SWEEP} --min-overlap 2"), 2, &["another run's"]);

        let resumed = sandbox.run(SAMPLE_SWEEP);
        assert!(resumed.stderr.contains("has 2 of "), "{}", resumed.stderr);
        assert!(resumed.stdout == printed && files(&sandbox) == files(&fresh));
        assert_eq!(tasks_run(&sandbox), tasks_run(&fresh) - 2);
    }
}

/// Every later release must resume a checkpoint of each format version.
#[test]
fn stored_blocks_that_are_still_right_are_used() {
    for sample in ["checkpoint-1/distinct", "checkpoint-2"] {
        let said = resume_sample(sample);
        assert!(said.contains("has 2 of 2 blocks") && !said.contains("again"), "{said}");
    }
}

/// Every later release must resume these blocks, which have each ranked model's scores and cases.
#[test]
fn stored_blocks_of_the_ranking_test_are_used() {
    let sweep = "sweep data.csv --time-unit s --rai 3d --half-life 2d --holdout after:70% \
                 --model user-knn:20,item-knn:5,popular";
    let sandbox = sample_data();
    let fresh = sandbox.ranking_files(sweep);

    sandbox.remove("out");
    restore_blocks(&sandbox, "checkpoint-2-ranking");
    let said = sandbox.run(&format!("{sweep} {RANKING_FILES}")).stderr;
    assert!(said.contains("has 3 of 3 blocks") && !said.contains("again"), "{said}");
    assert!(sandbox.ranking_written() == fresh);
}

#[test]
fn a_block_of_another_version_of_the_method_is_computed_again() {
    let sandbox = sandbox(1);
    sandbox.run(SWEEP);
    let (expected, name) = (sandbox.written(), sandbox.list("out/checkpoint").remove(0));

    // A block is a magic number, a checksum, the method's version and a message.
    let path = format!("out/checkpoint/{name}");
    let (mut block, key) = (sandbox.read(&path), u128::from_str_radix(&name[..32], 16).unwrap());
    block[32] = 99;
    let checksum = xxhash_rust::xxh3::xxh3_128(&block[32..]) ^ key;
    block[16..32].copy_from_slice(&checksum.to_le_bytes());
    sandbox.write(&path, block);

    let said = sandbox.run(SWEEP).stderr;
    assert!(said.contains("Computing 1 of the checkpoint's blocks again"), "{said}");
    assert!(sandbox.written() == expected);
}
