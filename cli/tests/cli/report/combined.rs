//! A report of several runs counts and averages only those that are comparable.

use serde_json::{Value, json};

use crate::generators::ratings::Shape;
use crate::generators::side_files::write_side_files;
use crate::sandbox::Sandbox;

/// With a finished rating test of data.csv in `a`, and other ratings in other.csv.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.write("other.csv", Shape::SMALL.csv(2));
    sandbox.run("sweep --model pearson data.csv --out a");
    sandbox
}

/// Reports on the runs, and checks that the terminal and the page say what the JSON does. Returns
/// the JSON's `overall`, and the number of tables of means.
#[track_caller]
fn report(sandbox: &Sandbox, runs: &str) -> (Value, usize) {
    let overall = sandbox.json(&format!("report {runs}"))["overall"].clone();
    let printed = sandbox.run(&format!("report {runs} --out all")).stdout;
    let page = sandbox.text("all/report.html").replace("<br>", "");
    let unwrapped = |text: &str| String::from_iter(text.split_whitespace());
    for words in overall["caveats"].as_array().unwrap().iter().chain([&overall["text"]]) {
        let words = words.as_str().unwrap();
        assert!(unwrapped(&printed).contains(&unwrapped(words)) && page.contains(words), "{words}");
    }
    let means = printed.matches("mean over").count();
    assert_eq!(page.matches("mean over").count(), means);
    assert_eq!(page.contains("mean</"), means > 0, "a figure's or a table's line of means");
    assert_eq!(overall, sandbox.json("report all")["overall"]);
    (overall, means)
}

#[test]
fn two_holdouts_of_one_file_are_not_two_datasets() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --out a");
    sandbox.run("sweep a/synthetic.csv --holdout last:3 --out b");
    let (overall, means) = report(&sandbox, "a b");
    let answer = "Pruning helps in both runs on one dataset, with different methods.";
    let headline = format!("Rating test: {answer} Ranking test: {answer}");
    assert_eq!((&overall["text"], means), (&json!(headline), 0));
    assert_eq!(overall["same_data"], json!([["synthetic (a)", "synthetic (b)"]]));
    assert!(overall["caveats"][1].as_str().unwrap().contains("synthetic (b) has holdout=last:3"));
}

#[test]
fn runs_with_different_methods_are_not_averaged() {
    let sandbox = sandbox();
    write_side_files(&sandbox, Shape::SMALL, 2);
    for (flags, key) in [
        ("--holdout last:2", "holdout"),
        ("--k 5", "k"),
        ("--k all,5 --neighbours global", "neighbours"),
        ("--min-ratings 3", "min-ratings"),
        ("--min-overlap 2", "min-overlap"),
        ("--keep-at-least 5", "keep-at-least"),
        ("--similarity corated", "similarity"),
        ("--shrink 10", "shrink"),
        ("--social messages.csv", "predictor"),
    ] {
        sandbox.run(&format!("sweep --model pearson other.csv {flags} --out b --overwrite"));
        let (overall, means) = report(&sandbox, "a b");
        assert_eq!((&overall["differing"], means), (&json!([key]), 0), "{flags}");
        assert!(overall["text"].as_str().unwrap().ends_with("runs, with different methods."));
    }
}

#[test]
fn other_options_leave_runs_comparable() {
    let sandbox = sandbox();
    for flags in
        ["--k 5,all --scale -10..10", "--controls --seed 2 --drift --validate --tolerance 2%"]
    {
        sandbox.run(&format!("sweep --model pearson other.csv {flags} --out b --overwrite"));
        let (overall, means) = report(&sandbox, "a b");
        assert_eq!((&overall["comparable"], means), (&json!(true), 1), "{flags}");
        assert!(overall["text"].as_str().unwrap().ends_with(" datasets."), "{overall}");
    }
}

#[test]
fn the_same_data_counts_once_under_any_name() {
    let sandbox = sandbox();
    let mut renamed = Shape::SMALL.rows(1);
    renamed.iter_mut().for_each(|row| row.user.insert(0, 'x'));
    sandbox.write("renamed.csv", crate::generators::ratings::csv(&renamed));
    for data in ["copy=data.csv", "copy=renamed.csv"] {
        sandbox.run(&format!("sweep --model pearson {data} other.csv --out b --overwrite"));
        let (overall, means) = report(&sandbox, "a b");
        assert_eq!((&overall["same_data"], means), (&json!([["data", "copy"]]), 0), "{data}");
        assert!(overall["text"].as_str().unwrap().ends_with("3 runs on 2 datasets."), "{overall}");
    }
    assert_eq!(report(&sandbox, "a a").0["comparable"], false);
}

#[test]
fn models_are_told_apart_by_name_and_two_filters_of_one_file_share_their_data() {
    let sandbox = sandbox();
    sandbox.run("sweep --model pearson other.csv --out b");
    let change = |run: &str, key: &str, value: Value| {
        let path = format!("{run}/report.json");
        let mut stored: Value = sandbox.text(&path).parse().unwrap();
        stored["datasets"][0][key] = value;
        sandbox.write(&path, stored.to_string());
    };
    for (run, model, means) in [("a", "svd", 0), ("b", "als", 0), ("b", "svd", 1)] {
        change(run, "model", json!(model));
        assert_eq!(report(&sandbox, "a b").1, means, "{run} by {model}");
    }
    change("b", "file", json!("data.csv"));
    assert_eq!(report(&sandbox, "a b").0["comparable"], true);
    change("b", "reading", json!([["where", "rating>1"]]));
    assert_eq!(report(&sandbox, "a b").0["same_data"], json!([["data", "other"]]));
}

#[test]
fn each_method_has_its_own_means() {
    let sandbox = sandbox();
    sandbox.run("sweep --model pearson other.csv --out b");
    sandbox.run("sweep --model pearson data.csv other.csv --holdout last:2 --out c");
    assert_eq!(report(&sandbox, "a b c").1, 2);
    for (table, holdout) in [("mean-reduction-k-all", "last"), ("mean-reduction-k-all-2", "last:2")]
    {
        let text = sandbox.text(&format!("all/tables/{table}.md"));
        assert!(text.contains(&format!("over 2 datasets, k=all, holdout={holdout}")), "{text}");
    }
}

#[test]
fn the_best_of_different_grids_are_not_averaged() {
    let sandbox = sandbox();
    sandbox.run("sweep --model pearson data.csv --rai 900,800 --out a --overwrite");
    for (grid, has_mean) in [("900,800", true), ("900,800,700", false)] {
        sandbox.run(&format!("sweep --model pearson other.csv --rai {grid} --out b --overwrite"));
        assert_eq!(report(&sandbox, "a b").1, 1);
        assert_eq!(sandbox.text("all/tables/best-k-all.md").contains("| mean |"), has_mean);
    }
}
