//! Whose files a report may replace, and `raisweep report`.

use std::collections::BTreeMap;

use raisweep_engine::Report;
use serde_json::{Value, json};

use crate::generators::ratings::Shape;
use crate::sandbox::{Sandbox, records};

/// Written by release 0.1.0. It must never change.
const VERSION_1: &str = include_str!("../../report-1/report.json");

/// With a finished sweep in `out`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.run("sweep data.csv --k all,3 --out out");
    sandbox
}

#[test]
fn a_report_is_made_again_without_the_data() {
    let sandbox = sandbox();
    let (views, printed) = (sandbox.views("out"), sandbox.run("sweep data.csv --k all,3").stdout);
    for name in ["data.csv", "out/checkpoint", "out/figures", "out/tables", "out/report.html"] {
        sandbox.remove(name);
    }
    for (flags, out) in [("", "out"), ("--out ./out", "out"), ("--out copy", "copy")] {
        assert_eq!(sandbox.run(&format!("report out {flags}")).stdout, printed);
        assert!(sandbox.views(out) == views);
    }
    assert!(sandbox.read("copy/results.csv") == sandbox.read("out/results.csv"));
}

#[test]
fn combined_runs_stay_apart() {
    let sandbox = sandbox();
    sandbox.run("sweep data.csv --holdout last:2 --out two");
    sandbox.run("sweep data.csv own=data.csv --keep-last 5 --out deep/two");
    assert!(sandbox.run("report out two").stderr.contains("--out"));
    (0..2).for_each(|_| drop(sandbox.run("report out two deep/two --out all")));
    let mut names = Vec::from_iter(
        records(&sandbox.read("all/results.csv")).into_iter().map(|row| row["dataset"].clone()),
    );
    names.dedup();
    assert_eq!(names, ["data (out)", "data (two)", "data (two 2)", "own"]);
    assert!(sandbox.text("all/report.html").contains("--holdout last:2"));

    sandbox.fails("report out two --out out --overwrite", 2, &["belongs to a sweep"]);
    sandbox.fails("report all two --out all --overwrite", 2, &["also an input"]);
    sandbox.fails("sweep data.csv --out all", 2, &["another run's", "--overwrite"]);
}

#[test]
fn stale_files_go_and_the_users_own_stay() {
    let sandbox = sandbox();
    let copy = sandbox.text("out/figures/data-k-3-rai.svg");
    let own = [
        ("figures/copy.svg", copy.as_str()),
        ("figures/new-gaps.svg", "mine"),
        ("tables/data-k-3-results.md", "mine"),
    ];
    own.iter().for_each(|(name, text)| sandbox.write(&format!("out/{name}"), text));
    let printed = sandbox.run("sweep new=data.csv --out out --overwrite");
    assert!(printed.stderr.contains("Left out/figures/new-gaps.svg as it is"));

    sandbox.run("sweep new=data.csv --out fresh");
    let mut expected = BTreeMap::from_iter(sandbox.views("fresh"));
    expected.extend(own.map(|(name, text)| (name.into(), text.into())));
    assert!(BTreeMap::from_iter(sandbox.views("out")) == expected);
}

#[test]
fn an_unfinished_run_shows_no_earlier_report() {
    let sandbox = sandbox();
    sandbox.run("sweep data.csv --k 4 --out out --overwrite --part 1/2");
    assert!(sandbox.list("out/figures").is_empty() && !sandbox.path("out/report.html").exists());
    sandbox.fails("report out", 1, &["no report.json", "finished"]);
}

#[test]
fn a_file_of_another_kind_is_not_replaced() {
    let sandbox = sandbox();
    for command in ["sweep data.csv", "report out"] {
        for (name, remedy) in
            [("report.html", "--overwrite"), ("report.json", "--overwrite"), ("tables", "move it")]
        {
            sandbox.remove("mine");
            sandbox.write(&format!("mine/{name}"), "mine");
            sandbox.fails(&format!("{command} --out mine"), 2, &[name, remedy]);
            assert_eq!(
                (sandbox.list("mine").len(), sandbox.text(&format!("mine/{name}"))),
                (1, "mine".into())
            );
        }
        sandbox.remove("mine");
        sandbox.write("mine/report.html", "mine");
        sandbox.run(&format!("{command} --out mine --overwrite"));
        assert!(sandbox.text("mine/report.html").contains("<h1>"));
    }
    sandbox.write("in/report.json", sandbox.read("data.csv"));
    sandbox.fails("sweep in/report.json --out in --overwrite", 2, &["also an input"]);
}

#[test]
fn version_1_opens_even_with_keys_from_later() {
    let sandbox = Sandbox::new();
    for text in [VERSION_1.into(), VERSION_1.replace("\"mae\"", "\"later\":[1],\"mae\"")] {
        sandbox.write("old/report.json", text);
        let report = sandbox.json("report old");
        assert_eq!(report["verdicts"][0]["recommended"], "rai=60d");
        assert_eq!(report["results"][0]["tests"], 3_000);
    }
}

#[test]
fn a_missing_damaged_or_newer_report_is_named() {
    let sandbox = Sandbox::new();
    sandbox.fails("report absent", 1, &["cannot read absent/report.json"]);
    for (text, cause) in [
        ("", "not a report"),
        (r#"{"format":"other","version":9}"#, "not a report"),
        (&VERSION_1[..VERSION_1.len() / 2], "damaged"),
        (&VERSION_1.replace("\"full\"", "{\"cut\":[\"rai\",1]}"), "no sweep gives"),
        (&VERSION_1.replace("[\"last\"", "[\"novel\""), "needs a later raisweep"),
        (r#"{"format":"raisweep-report","version":3}"#, "version 3, newer"),
    ] {
        sandbox.write("run/report.json", text);
        sandbox.fails("report run", 1, &["run/report.json", cause]);
        assert_eq!(sandbox.list("run"), ["report.json"]);
    }
}

/// The JSON pointers to all that is in a value.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let parts: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, part)| (key.clone(), part)).collect(),
        Value::Array(list) => list.iter().zip(0..).map(|(part, n)| (n.to_string(), part)).collect(),
        _ => Vec::new(),
    };
    let inner = parts.into_iter().flat_map(|(key, part)| pointers(part, &format!("{at}/{key}")));
    inner.chain([at.into()]).collect()
}

/// This calls the library, since it makes thousands of reports.
#[test]
fn no_value_makes_it_panic() {
    let sample: Value = serde_json::from_str(VERSION_1).unwrap();
    let extremes = [json!(0), json!(u64::MAX), json!(i64::MIN), json!(1.7e308), json!(-1.7e308)];
    let mut shown = 0;
    for pointer in pointers(&sample, "") {
        for extreme in extremes.iter().chain(&[Value::Null, json!([]), json!("")]) {
            let mut changed = sample.clone();
            *changed.pointer_mut(&pointer).unwrap() = extreme.clone();
            let Ok(report) = Report::from_stored(changed.to_string().as_bytes()) else { continue };
            let report = Report::combine(vec![("a".into(), report.clone()), ("b".into(), report)]);
            let size = report.to_string().len() + report.to_json().len() + report.to_csv().len();
            assert!(size < 1_000_000 && !report.files().is_empty(), "{pointer}: {extreme}");
            shown += 1;
        }
    }
    assert!(shown > 500, "{shown}");
}
