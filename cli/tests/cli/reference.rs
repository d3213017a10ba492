//! The binary against an independent implementation in Python, and its results on real data.
//!
//! These tests are ignored by default, because the real data may not be redistributed. To run them,
//! set `RAISWEEP_REFERENCE` to a folder with `data/`, `expected/` and `tools/reference.py`, and
//! `RAISWEEP_ML_100K` to MovieLens 100K's ratings, and have `python3` find NumPy, pandas, SciPy and
//! xxhash.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::generate::{self, BINARY, DAY, HALF_STARS, HUNDREDTHS, Row, STARS, Shape};
use crate::sandbox::{Record, Sandbox, agree, records};

fn path_in(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

fn reference(path: &str) -> PathBuf {
    path_in("RAISWEEP_REFERENCE").join(path)
}

fn stdout_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Both have the same rows, and agree in every column that the reference has.
fn assert_agree(ours: &[u8], theirs: &[u8]) {
    let key = |row: &Record| (row["setting"].clone(), row.get("user").cloned());
    let ours: HashMap<_, _> = records(ours).into_iter().map(|row| (key(&row), row)).collect();
    let theirs = records(theirs);
    assert!(ours.len() == theirs.len() && !ours.is_empty());
    for theirs in theirs {
        let ours = &ours[&key(&theirs)];
        for (column, cell) in &theirs {
            assert!(agree(&ours[column], cell), "{column}:\n{ours:?}\n{theirs:?}");
        }
    }
}

fn check_expected(name: &str, ratings: impl AsRef<[u8]>) {
    let sandbox = Sandbox::with_data(ratings);
    let expected = |file: &str| reference(&format!("expected/{name}.{file}"));
    for (table, flags) in
        [("k-all", ""), ("k-20", "--k 20"), ("k-200-global", "--k 200 --neighbours global")]
    {
        let (results, predictions) = sandbox.files(&format!("sweep data.csv {flags}"));
        assert_agree(&results, &fs::read(expected(&format!("{table}.csv"))).unwrap());
        if table == "k-all" {
            assert_agree(
                &predictions,
                &stdout_of(Command::new("gzip").arg("-dc").arg(expected("predictions.csv.gz"))),
            );
        }
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn real_data_gives_the_expected_results() {
    for (name, file) in [
        ("videogames", "ratings.tsv"),
        ("ml-latest-small", "ratings.csv"),
        ("movietweetings", "ratings.dat"),
    ] {
        check_expected(name, fs::read(reference(&format!("data/{name}/{file}"))).unwrap());
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn ciaodvd_gives_the_expected_results() {
    let convert = |line: &str| {
        let fields: Vec<_> = line.split(',').collect();
        let time: jiff::Timestamp = format!("{}T00:00Z", fields[5]).parse().unwrap();
        format!("{},{},{},{}\n", fields[0], fields[1], fields[4], time.as_second())
    };
    let text = fs::read_to_string(reference("data/ciaodvd/movie-ratings.txt")).unwrap();
    check_expected("ciaodvd", text.lines().map(convert).collect::<String>());
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE and RAISWEEP_ML_100K"]
fn movielens_100k_gives_the_expected_results() {
    check_expected("ml-100k", fs::read(path_in("RAISWEEP_ML_100K")).unwrap());
}

fn check_script(rows: &[Row]) {
    let sandbox = Sandbox::with_data(generate::csv(rows));
    for flags in ["", "--k 5 --min-overlap 2", "--k 12 --neighbours global"] {
        let flags = format!("--rai 100,36,4 --min-ratings 3 {flags}");
        let (results, predictions) = sandbox.files(&format!("sweep data.csv {flags}"));
        let mut script = Command::new("python3");
        script.arg(reference("tools/reference.py")).current_dir(sandbox.path(""));
        script.args(["data.csv", "--predictions", "theirs.csv"]).args(flags.split_whitespace());
        assert_agree(&results, &stdout_of(&mut script));
        assert_agree(&predictions, &sandbox.read("theirs.csv"));
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_script_agrees_on_odd_scales_and_constant_raters() {
    for scale in [HUNDREDTHS, BINARY, (3_300_000, 100_000, 3), HALF_STARS] {
        check_script(&Shape { users: 250, items: 120, longest: 90, scale }.rows(5));
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_script_agrees_on_histories_of_70_000_ratings() {
    for scale @ (lowest, step, values) in [STARS, HUNDREDTHS] {
        let mut rows = Shape { users: 150, items: 100, longest: 80, scale }.rows(6);
        let mut rng = fastrand::Rng::with_seed(6);
        for user in ["long", "longer"] {
            // Each ends on another of the popular items, which is hidden.
            rows.extend((0..70_000).map(|n| Row {
                user: user.into(),
                item: ((69_999 - n + user.len() as i64) % 70_000).to_string(),
                rating: lowest + step * if rng.bool() { n % values } else { rng.i64(0..values) },
                time: 1_000_000_000 + n * 60 + n / 30_000 * 50 * DAY,
            }));
        }
        check_script(&rows);
    }
}
