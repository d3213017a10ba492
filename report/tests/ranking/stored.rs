//! `report.json` with the ranking test.

use raisweep_report::Report;
use serde_json::{Value, json};

use crate::reports::{document, gains, log, ratings, report};

/// A report of format version 2, with both tests on ratings and the ranking test on a log.
const VERSION_2: &str = include_str!("version-2.json");

#[test]
fn a_stored_report_gives_the_same_output_again() {
    let options = "rai=60d half-life=5%,30d controls=true validate=true";
    let first = report([ratings(options, gains), log("half-life=5%", gains)]);
    let again = Report::from_stored(first.to_stored().as_bytes()).unwrap();
    let output = |of: &Report| (of.to_string(), of.to_json(), of.files(), of.to_stored());
    assert!(output(&first) == output(&again));
}

#[test]
fn version_2_opens() {
    let document = document(&Report::from_stored(VERSION_2.as_bytes()).unwrap());
    assert_eq!(document["results"][1]["delta_mae"], 0.1);
    assert_eq!(document["ranking"][1]["validation_delta_ndcg"], 0.1);
    assert_eq!(document["ranking"][1]["long_full_ndcg"], 0.5);
    assert_eq!(document["ranking_verdicts"][0]["recommended"], "rai=60d");
    assert_eq!(document["ranking_verdicts"][1]["half_life"], "half-life=5%");
}

/// The pointers to all values within `value`, which is `at`.
fn pointers(value: &Value, at: String) -> Vec<String> {
    let keys = match value {
        Value::Object(map) => Vec::from_iter(map.keys().cloned()),
        // The first two entries of a list stand for the others.
        Value::Array(list) => (0..list.len().min(2)).map(|at| at.to_string()).collect(),
        _ => Vec::new(),
    };
    let inner = |key| pointers(value.pointer(&format!("/{key}")).unwrap(), format!("{at}/{key}"));
    keys.into_iter().flat_map(inner).chain([at.clone()]).collect()
}

#[test]
fn no_value_of_the_ranking_test_makes_it_panic() {
    let mut sample: Value = VERSION_2.parse().unwrap();
    sample["datasets"].as_array_mut().unwrap().truncate(1);
    let mut shown = 0;
    for pointer in pointers(&sample["datasets"][0]["ranking"], "/datasets/0/ranking".into()) {
        for extreme in [json!(0), json!(u64::MAX), json!(-1.7e308), Value::Null, json!([])] {
            let mut changed = sample.clone();
            *changed.pointer_mut(&pointer).unwrap() = extreme;
            let Ok(report) = Report::from_stored(changed.to_string().as_bytes()) else { continue };
            let size = report.to_string().len() + report.to_json().len();
            assert!(size < 1_000_000 && !report.files().is_empty(), "{pointer}");
            shown += 1;
        }
    }
    assert!(shown > 500, "{shown}");
}

#[test]
fn a_dataset_needs_a_test_and_a_ranking_needs_its_model() {
    for (pointer, value) in [
        ("/datasets/1/ranking", json!([])),
        ("/datasets/1/ranking/0/plan/model", json!("pearson")),
        ("/datasets/1/ranking/0/table/metric", json!("mae")),
        ("/datasets/0/ranking/0/validation/rows", json!([])),
        ("/datasets/0/summary/scale", Value::Null),
    ] {
        let mut changed: Value = VERSION_2.parse().unwrap();
        *changed.pointer_mut(pointer).unwrap() = value;
        assert!(Report::from_stored(changed.to_string().as_bytes()).is_err(), "{pointer}");
    }
}
