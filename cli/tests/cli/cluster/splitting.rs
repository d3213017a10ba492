//! Blocks are split into tasks, and tasks are joined into batches and rounds, with no change in any
//! byte.

use crate::generators::ratings::{STARS, Shape};
use crate::process::WORKER;
use crate::sandbox::{RANKING_FILES, Sandbox};

/// Both tests, with every case in a file.
const BOTH: &str = "sweep data.csv --rai 60 --predictions out/predictions.csv";

fn all_files(sandbox: &Sandbox) -> [(Vec<u8>, Vec<u8>); 2] {
    [sandbox.written(), sandbox.ranking_written()]
}

fn run(sandbox: &Sandbox, sweep: &str) -> [(Vec<u8>, Vec<u8>); 2] {
    sandbox.ranking_files(sweep);
    all_files(sandbox)
}

#[test]
fn many_users_give_more_tasks_than_blocks_whoever_runs_them() {
    let shape = Shape { users: 40_000, items: 50_000, longest: 6, scale: STARS };
    let sandbox = Sandbox::with_data(shape.csv(1));
    let sweep = format!("{BOTH} --min-ratings 2 --holdout last --half-life none");
    let tasks = || sandbox.read_json("out/run.json")["tasks"].as_u64().unwrap() as usize;
    let (expected, count) = (run(&sandbox, &format!("{sweep} --threads 1")), tasks());
    assert!(count > 2 * sandbox.blocks().len(), "{count}");

    assert!(run(&sandbox, &format!("{sweep} --threads 200")) == expected && tasks() == count);
    sandbox.on_workers(&format!("{sweep} {RANKING_FILES}"), "worker --join join --threads 9", 2);
    assert!(all_files(&sandbox) == expected && tasks() == count);
}

#[test]
fn long_shortlists_take_several_rounds_through_the_shards() {
    let shape = Shape { users: 1_300, items: 200, longest: 30, scale: STARS };
    let sandbox = Sandbox::with_data(shape.csv(1));
    let sweep = format!(
        "{BOTH} --model pearson,user-knn:700 --k 3,700 --neighbours global --min-ratings 3 \
         --holdout last"
    );
    let expected = run(&sandbox, &sweep);
    assert!(run(&sandbox, &format!("{sweep} --shards 3 --threads 3")) == expected);
    sandbox.on_workers(&format!("{sweep} {RANKING_FILES} --shards 2"), WORKER, 2);
    assert!(all_files(&sandbox) == expected);
}

#[test]
fn memory_chooses_the_fewest_shards_that_fit() {
    let shape = Shape { users: 4_000, items: 900, longest: 200, scale: STARS };
    let sandbox = Sandbox::with_data(shape.csv(1));
    sandbox.run("import data.csv --out data.store");
    let sweep = "sweep data.store --model pearson --rai 60 --holdout last:2 --threads 1";
    let forecast = |flags: &str| {
        let trial = &sandbox.json(&format!("{sweep} --dry-run {flags}"))["trials"][0];
        ["shards", "estimated_worker_bytes"].map(|key| trial[key].as_u64().unwrap())
    };
    let ([1, whole], [3, third]) = (forecast(""), forecast("--shards 3")) else { panic!() };
    assert!(third < whole);
    assert_eq!(forecast(&format!("--memory {third}B")), [3, third]);
    assert_eq!(forecast("--memory 1.5GiB"), [1, whole]);
    assert_eq!(
        sandbox.run(&format!("{sweep} --memory {third}B")).stdout,
        sandbox.run(sweep).stdout
    );

    sandbox.fails(&format!("{sweep} --memory 1M"), 2, &["needs about", "raise --memory"]);
    sandbox.fails(&format!("{sweep} --memory 16"), 2, &["unit"]);
}

#[test]
fn a_checkpoint_keeps_the_drift_predictors_fit() {
    let shape = Shape { users: 1_500, items: 200, longest: 40, scale: STARS };
    let sandbox = Sandbox::with_data(shape.csv(1));
    let sweep = "sweep data.csv --rai 60 --drift";
    let tasks = || sandbox.read_json("out/run.json")["tasks"].as_u64().unwrap() as usize;
    let expected = sandbox.files(sweep);
    // One of the files has the coefficients.
    let blocks = sandbox.blocks().len() - 1;
    assert!(tasks() > blocks + 10);

    sandbox.remove("out");
    let sweep = format!("{sweep} --model pearson --out out --predictions out/predictions.csv");
    sandbox.run(&format!("{sweep} --part 1/99"));
    sandbox.run(&sweep);
    assert!(sandbox.written() == expected);
    assert_eq!(tasks(), blocks - 1);
}
