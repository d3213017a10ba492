//! `import`, `inspect` and `prune` treat a log as they treat the same rows with ratings.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const ROWS: u32 = 3_000;

/// The same rows, with many repeated pairs and tied times, as `log.csv`, `log.store` and
/// `rated.csv`. The ratings are too fine for a store.
fn sandbox() -> Sandbox {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let (mut log, mut rated) =
        (String::from("user,item,timestamp\n"), String::from("user,item,timestamp,rating\n"));
    for _ in 0..ROWS {
        let time = 1_600_000_000 + 40_000 * rng.u32(..400);
        let row = format!("u{},i{},{time}", rng.u32(..60), rng.u32(..40));
        log += &format!("{row}\n");
        rated += &format!("{row},{}.{:06}\n", rng.u32(..100), rng.u32(..1_000_000));
    }
    sandbox.write("log.csv", log);
    sandbox.write("rated.csv", rated);
    sandbox.run("import log.csv --out log.store");
    sandbox
}

/// The user, item and time of each row that a command prints, sorted.
fn printed_rows(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let printed = sandbox.run(line).stdout;
    let first_three = |line: &str| Vec::from_iter(line.split(',').take(3)).join(",");
    let mut rows = Vec::from_iter(printed.lines().skip(1).map(first_three));
    rows.sort();
    rows
}

#[test]
fn a_log_is_inspected_like_ratings_but_has_no_scale() {
    let sandbox = sandbox();
    let [mut rated, file, store] = ["rated.csv", "log.csv", "log.store"].map(|data| {
        let mut report = sandbox.json(&format!("inspect same={data}"));
        report["read"].take();
        report
    });
    assert_eq!((rated["scale"].take()["step"].take(), &rated["rows"]), (json!(1e-6), &json!(ROWS)));
    assert_eq!((&file, &store, &file["scale"]), (&rated, &rated, &Value::Null));
    let count = |key: &str| file[key].as_u64().unwrap();
    assert_eq!(count("ratings") + count("repeated_rows"), u64::from(ROWS));
    sandbox.fails("import rated.csv --out rated.store", 1, &["the limit is", "round them"]);
}

#[test]
fn what_is_said_of_a_log_speaks_of_no_rating() {
    let sandbox = sandbox();
    for line in ["inspect log.store", "prune log.store --rai 9d --out kept.csv"] {
        let printed = sandbox.run(line);
        assert!(printed.stderr.contains("3,000 events by 60 users"), "{}", printed.stderr);
        let text = printed.stdout.replace("without ratings", "");
        assert!(text.contains("pairs") && !text.contains("rating"), "{text}");
    }
}

#[test]
fn a_log_is_pruned_like_ratings() {
    let sandbox = sandbox();
    for cut in ["--rai 9d", "--rai 3d --keep-at-least 4", "--keep-last 5", "--max-age 30d"] {
        let [rated, file, store] = ["rated.csv", "log.csv", "log.store"]
            .map(|data| printed_rows(&sandbox, &format!("prune {data} {cut} --out -")));
        assert!((60..ROWS as usize).contains(&rated.len()), "{cut}");
        assert!(file == rated && store == rated, "{cut}");
    }
}

#[test]
fn conditions_choose_the_rows_of_a_logs_store() {
    const WHERE: &str = "--where time>=2020-12-01 --where item!=i7";
    let sandbox = sandbox();
    sandbox.run(&format!("import log.csv {WHERE} --out a.store"));
    sandbox.run(&format!("import log.store {WHERE} --out b.store"));
    assert!(sandbox.read("a.store") == sandbox.read("b.store"));
    assert!(sandbox.read("a.store").len() < sandbox.read("log.store").len());
    sandbox.fails("inspect log.store --where rating>1", 1, &["log.store", "rating"]);
}
