//! Threads, shards, back end, row order and the store change no byte of the ranking test's files.

use crate::generators::events::{Events, event, log};
use crate::generators::ratings;
use crate::harness::variants::assert_one_answer;
use crate::sandbox::Sandbox;

#[test]
fn on_dense_data() {
    let rows = Events { users: 1_100, items: 400, longest: 300, repeats: 10 }.rows(1);
    let flags =
        "--model user-knn:30,item-knn:20,popular --rai 90,20 --half-life 5% --holdout last:2";
    assert_one_answer(rows, log, flags, Sandbox::ranking_files);
}

#[test]
fn on_sparse_data() {
    let rows = Events { users: 2_500, items: 6_000, longest: 30, repeats: 10 }.rows(2);
    let flags = "--model user-knn,item-knn,popular --rai 90,20 --max-age 100 --half-life 30d";
    assert_one_answer(rows, ratings::csv, flags, Sandbox::ranking_files);
}

#[test]
fn with_many_ties_and_every_option() {
    let rows = Events { users: 1_500, items: 12, longest: 12, repeats: 30 }.rows(3);
    for options in ["--applies-to training --repeats", "--applies-to query --controls --validate"] {
        let flags = format!(
            "--model user-knn:7,item-knn:3,popular --rai 60 --keep-last 2 --top 3 {options}"
        );
        assert_one_answer(rows.clone(), log, &flags, Sandbox::ranking_files);
    }
}

#[test]
fn with_shards_that_have_no_training_row() {
    let rows = [("a", "x", 0), ("a", "y", 1), ("a", "z", 9), ("b", "x", 0), ("c", "z", 9)];
    let sandbox = Sandbox::with_data(log(&rows.map(|(user, item, day)| event(user, item, day))));
    for holdout in ["last", "after:50%"] {
        let sweep = |shards| {
            let models = "--model user-knn,item-knn,popular";
            sandbox.ranking_files(&format!(
                "sweep data.csv {models} --holdout {holdout} --shards {shards}"
            ))
        };
        assert!(sweep(1) == sweep(2) && sweep(1) == sweep(16), "{holdout}");
    }
}

#[test]
fn ratings_change_no_list() {
    let rows = Events::SMALL.rows(4);
    let sweep = "sweep data.csv --model user-knn:9,item-knn:9,popular";
    let [rated, unrated] = [ratings::csv(&rows), log(&rows)].map(Sandbox::with_data);
    assert!(rated.ranking_files(sweep) == unrated.ranking_files(sweep));
}
