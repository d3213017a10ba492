//! The ranking test against an independent implementation in Python, and its results on real data.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::generators::events::{Events, event, log};
use crate::harness::outside::{assert_agree, assert_records_agree, reference, stdout_of};
use crate::sandbox::{Sandbox, records};

/// Asserts that the rows of `ranking.csv` for all windows agree with the script's.
fn assert_whole_agrees(sandbox: &Sandbox, theirs: &[u8]) {
    let mut ours = records(&sandbox.read("out/ranking.csv"));
    ours.retain(|row| row["window"] == "all");
    assert_records_agree(ours, records(theirs));
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn real_data_gives_the_expected_results() {
    for (name, file, reading) in [
        ("videogames", "", ""),
        ("ml-latest-small", "", ""),
        ("movietweetings", "", ""),
        ("ciaodvd", "", "--columns user=1,item=2,rating=5,time=6"),
        ("online-retail", "events.csv.xz", ""),
        ("amazon-beauty", "", ""),
        ("lastfm-tags", "", ""),
    ] {
        let sandbox = Sandbox::new();
        symlink(reference(&format!("data/{name}")), sandbox.path("data")).unwrap();
        sandbox.run(&format!(
            "sweep data/{file} {reading} --model user-knn:200,item-knn:100,popular --rai 365,60,7 \
             --keep-last 10 --max-age 180 --half-life 5% --out out"
        ));
        println!("{name}");
        let expected = fs::read(reference(&format!("expected/{name}.ranking.csv"))).unwrap();
        assert_whole_agrees(&sandbox, &expected);
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_script_agrees_case_by_case() {
    let mut rows = Events { users: 100, items: 70, longest: 50, repeats: 25 }.rows(1);
    rows.extend((0..60).map(|n| event(format!("once{n}"), n % 9, n * 7)));
    let sandbox = Sandbox::with_data(log(&rows));
    for options in [
        "",
        "--holdout last",
        "--holdout last:3 --min-ratings 5 --top 4",
        "--holdout after:2018-03-01,85% --horizon 20 --min-ratings 3",
        "--holdout after:70% --repeats",
        "--holdout after:70% --applies-to training",
        "--holdout after:70% --applies-to training --repeats",
        "--holdout after:70% --applies-to query",
        "--holdout last:2 --applies-to query",
    ] {
        let flags = format!(
            "--model user-knn:7,item-knn:5,popular --rai 60,9 --keep-last 4 --window 50 \
             --max-age 90 --half-life 30,5% {options}"
        );
        println!("{flags}");
        let (_, cases) = sandbox.ranking_files(&format!("sweep data.csv {flags}"));
        let mut script = Command::new("python3");
        script.arg(reference("tools/ranking_reference.py")).current_dir(sandbox.path(""));
        script.args(["data.csv", "--cases", "theirs.csv"]).args(flags.split_whitespace());
        assert_whole_agrees(&sandbox, &stdout_of(&mut script));
        assert_agree(&cases, &sandbox.read("theirs.csv"));
    }
}
