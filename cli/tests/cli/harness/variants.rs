//! The ways to run one sweep locally: by threads, shards, back end, row order and the store.

use std::io::Write;

use crate::generators::ratings::Row;
use crate::sandbox::Sandbox;

/// Asserts that a sweep of `rows` with `flags` gives the same `files` in every variant. `csv`
/// writes the rows as a file.
pub fn assert_one_answer(
    mut rows: Vec<Row>,
    csv: fn(&[Row]) -> String,
    flags: &str,
    files: impl Fn(&Sandbox, &str) -> (Vec<u8>, Vec<u8>),
) {
    let sandbox = Sandbox::with_data(csv(&rows));
    fastrand::Rng::with_seed(4).shuffle(&mut rows);
    sandbox.write("shuffled.csv", csv(&rows));
    sandbox.run("import data.csv --out data.store --threads 1");
    sandbox.run("import shuffled.csv --out shuffled.store --threads 5");
    assert!(sandbox.read("data.store") == sandbox.read("shuffled.store"));

    let expected = files(&sandbox, &format!("sweep data.csv --threads 1 {flags}"));
    let mut variants = Vec::from(
        [
            "sweep data.csv --threads 7",
            "sweep data.csv --shards 3",
            "sweep data.csv --shards 16 --threads 3",
            "sweep data=shuffled.csv",
            "sweep data.store",
        ]
        .map(String::from),
    );
    for backend in ["portable", "avx2", "avx512"] {
        let probe = sandbox
            .command(&format!("RAISWEEP_SIMD={backend} sweep data.csv --min-ratings 99999"))
            .output();
        if String::from_utf8(probe.unwrap().stderr).unwrap().contains("this CPU can only run") {
            // Past the test runner's capture, so that it is seen.
            let mut stderr = std::io::stderr();
            writeln!(stderr, "SKIPPED: this CPU can't run the {backend} back end").unwrap();
        } else {
            variants.push(format!("RAISWEEP_SIMD={backend} sweep data.csv"));
        }
    }
    for variant in variants {
        assert!(files(&sandbox, &format!("{variant} {flags}")) == expected, "{variant} {flags}");
    }
}
