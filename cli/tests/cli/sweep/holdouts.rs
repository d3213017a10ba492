//! Nothing that is hidden informs a prediction or a choice.

use serde_json::Value;

use crate::generators::ratings::{self, DAY, Row, STARS, START, Shape};
use crate::harness::cells::agree;
use crate::oracles::naive_split::{Holdout, Split, with_repeats};
use crate::sandbox::{Record, Sandbox, records};

const CUTS: &str = "--rai 60,9 --keep-last 8 --keep-share 0.5 --window 90 --max-age 300 \
                    --rai-factor 1.5 --controls --min-ratings 3 --k all,4 --model pearson";
const DATE: i64 = START + 120 * DAY;

fn rows() -> Vec<Row> {
    Shape { users: 400, items: 80, longest: 50, scale: STARS }.rows(11)
}

/// The report, and the predictions without the hidden ratings' values.
fn sweep(rows: &[Row], flags: &str) -> (Value, Vec<Record>) {
    let sandbox = Sandbox::with_data(ratings::csv(rows));
    let report = sandbox.json(&format!("sweep data.csv {CUTS} {flags} --predictions p.csv"));
    let mut cases = records(&sandbox.read("p.csv"));
    cases.iter_mut().for_each(|case| drop(case.remove("rating")));
    (report, cases)
}

fn column(report: &Value, list: &str, key: &str) -> Vec<Value> {
    report[list].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn hidden_values_change_no_prediction_and_no_choice() {
    for holdout in [Holdout::Last(1), Holdout::Last(3), Holdout::After(DATE)] {
        let rows = rows();
        let tests = Split::new(&rows, holdout, 3).tests;
        let flip = |row: &Row| match tests
            .iter()
            .any(|test| (&test.user, &test.item) == (&row.user, &row.item))
        {
            true => Row { rating: 6_000_000 - row.rating, ..row.clone() },
            false => row.clone(),
        };
        let flags = format!("{} --validate --scale 1..5", holdout.flag());
        let ((before, cases), (after, same_cases)) =
            (sweep(&rows, &flags), sweep(&Vec::from_iter(rows.iter().map(flip)), &flags));
        assert!(
            cases == same_cases
                && column(&before, "results", "mae") != column(&after, "results", "mae")
        );
        for (list, key) in [("verdicts", "chosen"), ("results", "validation_delta_mae")] {
            assert_eq!(column(&before, list, key), column(&after, list, key));
            assert!(!column(&before, list, key)[1].is_null());
        }
    }
}

#[test]
fn after_a_date_other_users_later_rows_change_no_prediction() {
    // The later rows have a wider scale too.
    let widen = |row: Row| Row { rating: row.rating * if row.time > DATE { 3 } else { 1 }, ..row };
    let mut rows: Vec<_> = rows().into_iter().map(widen).collect();
    let flags = Holdout::After(DATE).flag();
    let (_, mut cases) = sweep(&rows, &flags);
    let is_ours = |user: &str| user.starts_with("u1");
    rows.retain(|row| row.time <= DATE || is_ours(&row.user));
    cases.retain(|case| is_ours(&case["user"]));
    assert!(cases.len() > 1_000 && sweep(&rows, &flags).1 == cases);
}

#[test]
fn validation_is_a_sweep_of_the_training_set() {
    let rows = rows();
    for holdout in [Holdout::Last(2), Holdout::After(DATE)] {
        let training = Split::new(&rows, holdout, 3).training;
        let training_rows = with_repeats(&training, &rows).into_values().flatten();
        let mut times: Vec<_> = training_rows.map(|row| row.time).collect();
        times.sort_by(|a, b| b.cmp(a));
        let (known, inner): (Vec<_>, _) = match holdout {
            Holdout::Last(_) => (
                with_repeats(&training, &rows).into_values().flatten().cloned().collect(),
                format!("{} --min-ratings 1", holdout.flag()),
            ),
            Holdout::After(_) => {
                let known = rows.iter().filter(|row| row.time <= DATE).cloned().collect();
                (
                    known,
                    format!("{} --min-ratings 3", Holdout::After(times[times.len() / 5]).flag()),
                )
            }
        };
        let cuts = CUTS.replace("--min-ratings 3", "");
        let theirs = Sandbox::with_data(ratings::csv(&known))
            .json(&format!("sweep data.csv {cuts} {inner}"));
        let (ours, _) = sweep(&rows, &format!("{} --validate", holdout.flag()));
        let changes = column(&ours, "results", "validation_delta_mae").into_iter().zip(column(
            &theirs,
            "results",
            "delta_mae",
        ));
        changes.for_each(|(ours, theirs)| {
            assert!(agree(&ours.to_string(), &theirs.to_string()), "{ours} {theirs}")
        });
    }
}

#[test]
fn a_holdout_without_cases_says_why() {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    for (flags, cause) in [
        ("--holdout after:2000-01-01", "choose a later date"),
        ("--holdout after:2030-01-01", "choose an earlier date"),
        ("--holdout last:99 --validate", "too few to hide some for --validate"),
    ] {
        sandbox.fails(
            &format!("sweep data.csv --model pearson {flags}"),
            1,
            &["data.csv: ", cause],
        );
    }
}
