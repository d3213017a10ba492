//! Threads, shards, back end, row order and the store change no byte of the output.

use crate::generators::ratings::{self, HALF_STARS, HUNDREDTHS, STARS, Shape};
use crate::harness::variants::assert_one_answer;
use crate::sandbox::Sandbox;

fn check(shape: Shape, flags: &str) {
    assert_one_answer(shape.rows(3), ratings::csv, flags, Sandbox::files);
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
