//! Threads, shards, back end, row order and the store change no byte of the output.

use std::io::Write;

use crate::generators::ratings::{self, HALF_STARS, HUNDREDTHS, STARS, Shape};
use crate::sandbox::Sandbox;

fn check(shape: Shape, flags: &str) {
    let mut rows = shape.rows(3);
    let sandbox = Sandbox::with_data(ratings::csv(&rows));
    fastrand::Rng::with_seed(4).shuffle(&mut rows);
    sandbox.write("shuffled.csv", ratings::csv(&rows));
    sandbox.run("import data.csv --out data.store --threads 1");
    sandbox.run("import shuffled.csv --out shuffled.store --threads 5");
    assert!(sandbox.read("data.store") == sandbox.read("shuffled.store"));

    let expected = sandbox.files(&format!("sweep data.csv --threads 1 {flags}"));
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
        assert!(sandbox.files(&format!("{variant} {flags}")) == expected, "{variant} {flags}");
    }
}

#[test]
fn with_a_shard_that_has_no_training_rating() {
    let rows = "a,x,1,1400000000\na,y,5,1400000001\na,z,3,1400000002\nb,x,2,1400000000\n";
    let sandbox = Sandbox::with_data(format!("user,item,rating,timestamp\n{rows}"));
    for flags in ["--k 1 --neighbours global", "--k all,1", "--drift", "--holdout last:2"] {
        let sweep = |shards| {
            sandbox.files(&format!("sweep data.csv --min-ratings 1 {flags} --shards {shards}"))
        };
        assert!(sweep(1) == sweep(2), "{flags}");
    }
}

#[test]
fn on_dense_data() {
    let shape = Shape { users: 1_800, items: 300, longest: 200, scale: HALF_STARS };
    check(shape, "--k all,20");
    check(shape, "--k 5,40 --neighbours global");
}

#[test]
fn on_sparse_data() {
    let shape = Shape { users: 4_000, items: 20_000, longest: 70, scale: STARS };
    check(shape, "--k all,2");
    check(shape, "--k 20 --neighbours global");
}

#[test]
fn on_a_fine_scale() {
    check(
        Shape { users: 900, items: 200, longest: 150, scale: HUNDREDTHS },
        "--k all,10 --neighbours global",
    );
}
