//! Which tests a sweep runs, and how the two share a plan and a folder.

use serde_json::Value;

use crate::generators::events::{Events, log};
use crate::generators::ratings::{self, DAY, Row, START};
use crate::sandbox::{Sandbox, records, without_advice};

fn rows() -> Vec<Row> {
    Events::SMALL.rows(1)
}

/// A sandbox with ratings in `data.csv`, and the same rows without ratings in `log.csv`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    sandbox.write("log.csv", log(&rows()));
    sandbox
}

/// The values under `key` in a list of a report, without adjacent repeats. An absent list is empty.
fn column(report: &Value, list: &str, key: &str) -> Vec<String> {
    let rows = report[list].as_array().into_iter().flatten();
    let mut values = Vec::from_iter(rows.map(|row| row[key].as_str().unwrap().to_owned()));
    values.dedup();
    values
}

/// Whether a report has the rating test, and whether it has the ranking test.
fn tests_in(report: &Value) -> [bool; 2] {
    ["verdicts", "ranking_verdicts"].map(|list| !column(report, list, "dataset").is_empty())
}

#[test]
fn a_plain_sweep_runs_both_tests_each_with_its_own_defaults() {
    let sandbox = sandbox();
    let plain = sandbox.json("sweep data.csv");
    let rating = sandbox.json("sweep data.csv --model pearson --holdout last --min-ratings 10");
    let ranking = sandbox.json(
        "sweep data.csv --model user-knn:200 --holdout rolling --min-ratings 1 --top 10 \
         --rai paper --half-life 2%,5%,10%,20%",
    );
    assert_eq!(
        [&plain, &rating, &ranking].map(tests_in),
        [[true; 2], [true, false], [false, true]]
    );
    for (alone, lists) in
        [(rating, ["results", "verdicts"]), (ranking, ["ranking", "ranking_verdicts"])]
    {
        assert!(lists.iter().all(|list| plain[list] == alone[list]), "{lists:?}");
    }
    assert_eq!(plain, sandbox.json("sweep data.csv --model user-knn,pearson"));
}

#[test]
fn a_given_cut_or_half_life_replaces_the_usual_settings() {
    let sandbox = sandbox();
    let settings = |flags: &str| {
        let report = sandbox.json(&format!("sweep log.csv --holdout last {flags}"));
        column(&report, "ranking", "setting")
    };
    assert_eq!(settings("--rai 60"), ["full", "rai=60d"]);
    assert_eq!(settings("--half-life 5%"), ["full", "half-life=5%"]);
    assert_eq!(settings("--half-life 30 --keep-last 3"), ["full", "last=3", "half-life=30d"]);
    assert_eq!((settings("").len(), settings("--half-life none").len()), (15, 11));
}

#[test]
fn a_log_gets_the_ranking_test_and_a_network_the_rating_test() {
    let sandbox = sandbox();
    let of_log = sandbox.json("sweep data=log.csv --out out");
    assert_eq!(tests_in(&of_log), [false, true]);
    assert_eq!(of_log["ranking"], sandbox.json("sweep data.csv")["ranking"]);
    assert_eq!(column(&of_log, "ranking", "model"), ["user-knn:200"]);
    assert!(sandbox.path("out/ranking.csv").exists() && !sandbox.path("out/results.csv").exists());
    sandbox.fails("sweep log.csv --model pearson,popular", 1, &["log.csv", "no ratings"]);

    sandbox.write("friends.csv", "sender,receiver\nu1,u2\nu2,u3\n");
    assert_eq!(tests_in(&sandbox.json("sweep data.csv --social friends.csv")), [true, false]);
}

#[test]
fn a_test_that_the_data_does_not_allow_is_left_out_with_the_reason_unless_it_is_named() {
    let changed = |change: &dyn Fn(Row) -> Row| Vec::from_iter(rows().into_iter().map(change));
    // Each user has a day of their own, and never returns.
    let one_sitting =
        changed(&|row| Row { time: START + row.user[1..].parse::<i64>().unwrap() * DAY, ..row });
    let constant = changed(&|row| Row { rating: 1_000_000, ..row });
    let unrated = changed(&|row| Row { rating: row.rating * i64::from(row.time % 3 == 0), ..row });
    let few_items = changed(&|row| Row { item: row.item[..1].replace('0', "1"), ..row });
    for (rows, test, reason) in [
        (one_sitting, "ranking", "came back"),
        (constant, "rating", "every rating is 1"),
        (unrated, "rating", "not rated"),
        (few_items, "rating", "no user has 10 ratings"),
    ] {
        let (sandbox, lacks_ranking) = (Sandbox::with_data(ratings::csv(&rows)), test == "ranking");
        let printed = sandbox.run("sweep data.csv --json --out out");
        let report: Value = serde_json::from_str(&printed.stdout).unwrap();
        assert_eq!(tests_in(&report), [lacks_ranking, !lacks_ranking], "{reason}");
        for text in [printed.stderr, sandbox.text("out/report.html")] {
            assert!(text.contains(&format!("allow the {test} test")), "{text}");
            assert!(text.contains(reason), "{text}");
        }
        let [model, other] =
            if lacks_ranking { ["popular", "pearson"] } else { ["pearson", "popular"] };
        for models in [model, &format!("{other},{model}")] {
            sandbox.fails(&format!("sweep data.csv --model {models}"), 1, &["data.csv", reason]);
        }
        assert!(
            !sandbox.run(&format!("sweep data.csv --model {other}")).stderr.contains("allow the")
        );
    }
}

#[test]
fn data_that_allows_neither_test_gives_both_reasons() {
    let sandbox = Sandbox::with_data(format!("a,x,1,{START}\nb,y,5,{}\n", START + DAY));
    sandbox.fails("sweep data.csv", 1, &["no user has 10 ratings", "came back"]);
}

#[test]
fn each_of_several_datasets_gets_the_tests_that_it_allows() {
    let sandbox = sandbox();
    sandbox.write("other.csv", ratings::csv(&Events::SMALL.rows(2)));
    let all = sandbox.json("sweep log.csv data.csv other.csv --out out");
    assert_eq!(column(&all, "results", "dataset"), ["data", "other"]);
    assert_eq!(column(&all, "ranking_verdicts", "dataset"), ["log", "data", "other"]);
    let alone = ["log", "data", "other"].map(|name| sandbox.json(&format!("sweep {name}.csv")));
    let rows = alone.iter().flat_map(|report| report["ranking"].as_array().unwrap().clone());
    assert_eq!(all["ranking"], Value::from_iter(rows));
}

#[test]
fn a_folder_gains_the_test_that_it_lacks_and_refuses_another_plan() {
    let sandbox = sandbox();
    sandbox.run("sweep data.csv --out fresh");
    let tasks =
        |out: &str| sandbox.read_json(&format!("{out}/run.json"))["tasks"].as_u64().unwrap();
    for model in ["pearson", "user-knn"] {
        sandbox.remove("out");
        sandbox.run(&format!("sweep data.csv --model {model} --out out"));
        let first = tasks("out");
        assert!(sandbox.run("sweep data.csv --out out").stderr.contains("Resuming"));
        assert_eq!(first + tasks("out"), tasks("fresh"));
        for file in ["results.csv", "ranking.csv", "plan.toml", "report.html"] {
            assert!(sandbox.read(&format!("out/{file}")) == sandbox.read(&format!("fresh/{file}")));
        }
    }
    for flags in ["--top 5", "--repeats", "--half-life 5%", "--applies-to query", "--k 5"] {
        sandbox.fails(
            &format!("sweep data.csv {flags} --out out"),
            2,
            &["another run's", "--overwrite"],
        );
    }
    sandbox.run("sweep data.csv --model pearson --k 5 --out out --overwrite");
    assert!(!sandbox.path("out/ranking.csv").exists());
}

#[test]
fn the_written_plan_leaves_out_what_was_unset_and_repeats_the_sweep() {
    let sandbox = sandbox();
    let keys = ["model", "holdout", "min-ratings", "rai", "half-life"];
    for (flags, is_set) in [
        ("--top 4", false),
        (
            "--model item-knn:7,pearson --holdout last --min-ratings 10 --rai paper \
             --half-life 5%,9d",
            true,
        ),
    ] {
        let report = sandbox.json(&format!("sweep data.csv {flags} --out out --overwrite"));
        let plan = sandbox.text("out/plan.toml");
        assert_eq!(keys.map(|key| plan.contains(&format!("\n{key} = "))), [is_set; 5], "{plan}");
        let again = sandbox.json("sweep --plan out/plan.toml --out again --overwrite");
        assert_eq!(without_advice(again), without_advice(report.clone()));
        assert_eq!((sandbox.text("again/plan.toml"), tests_in(&report)), (plan, [true; 2]));
    }
}

#[test]
fn a_plan_file_takes_the_ranking_tests_options() {
    let sandbox = sandbox();
    sandbox.write(
        "plan.toml",
        "model = ['item-knn:5', 'popular']\ntop = 3\nhalf_life = ['5%', 30]\nrai = 60\n\
         repeats = true\napplies-to = 'query'\nranking-cases = 'planned.csv'\ndata = 'log.csv'\n",
    );
    let flags = "--model item-knn:5,popular --top 3 --half-life 5%,30 --rai 60 --repeats \
                 --applies-to query --ranking-cases typed.csv";
    assert_eq!(
        sandbox.json("sweep --plan plan.toml"),
        sandbox.json(&format!("sweep log.csv {flags}"))
    );
    assert!(sandbox.read("planned.csv") == sandbox.read("typed.csv"));
}

#[test]
fn a_dry_run_counts_the_cases_and_tasks_of_both_tests() {
    let sandbox = sandbox();
    let line = "sweep data.csv --model pearson,user-knn,item-knn,popular --validate --shards 2 \
                --out out --ranking-cases cases.csv";
    let forecast = sandbox.json(&format!("{line} --dry-run"));
    let text = sandbox.run(&format!("{line} --dry-run")).stdout;
    assert!(text.contains("item-knn:100") && text.contains("half-life=5%"), "{text}");
    assert_eq!(sandbox.list(""), ["data.csv", "log.csv"]);

    sandbox.run(line);
    let trials = forecast["trials"].as_array().unwrap();
    assert_eq!(trials.len(), 2 + 3 * 5);
    let tasks = trials.iter().map(|trial| trial["tasks"].as_u64().unwrap());
    assert_eq!(sandbox.read_json("out/run.json")["tasks"], tasks.sum::<u64>());
    let tested = trials.iter().filter(|of| of["model"] == "popular" && of["validation"] == false);
    let mut cases = records(&sandbox.read("cases.csv"));
    cases.retain(|case| case["model"] == "popular" && case["setting"] == "full");
    assert_eq!(tested.map(|of| of["tests"].as_u64().unwrap()).sum::<u64>(), cases.len() as u64);
}

#[test]
fn options_that_cannot_work_are_named() {
    let sandbox = sandbox();
    for (flags, parts) in [
        ("--model svd", ["--model", "user-knn[:K]"]),
        ("--model user-knn:0", ["--model", "neighbours"]),
        ("--model item-knn:99999999999", ["--model", "neighbours"]),
        ("--model popular:3", ["--model", "popular"]),
        ("--model pearson:20", ["--model", "--k"]),
        ("--model user-knn,user-knn:200", ["--model", "twice"]),
        ("--top 0", ["--top", "from 1"]),
        ("--top 4000000000", ["--top", "at most"]),
        ("--half-life 0", ["--half-life", "above zero"]),
        ("--half-life 100%", ["--half-life", "below 100%"]),
        ("--half-life soon", ["--half-life", "soon"]),
        ("--applies-to nobody", ["--applies-to", "training"]),
        ("--repeats --holdout last", ["--repeats", "holdout by time"]),
        ("--model pearson --top 5", ["--top", "ranking test"]),
        ("--model pearson --half-life 5%", ["--half-life", "ranking test"]),
        ("--model pearson --ranking-cases cases.csv", ["--ranking-cases", "ranking test"]),
        ("--model popular --k 5", ["--k", "rating test"]),
        ("--model popular --drift", ["--drift", "rating test"]),
        ("--model popular --predictions p.csv", ["--predictions", "rating test"]),
    ] {
        sandbox.fails(&format!("sweep data.csv {flags}"), 2, &parts);
    }
    for (flags, cause) in [
        ("--holdout after:2000-01-01", "choose a later date"),
        ("--holdout after:2030-01-01", "choose an earlier date"),
        ("--holdout last:99", "no history"),
        ("--min-ratings 999", "lower --min-ratings"),
        ("--k 5", "rating test"),
    ] {
        sandbox.fails(&format!("sweep log.csv {flags}"), 1, &["log.csv: ", cause]);
    }
    assert_eq!(sandbox.list(""), ["data.csv", "log.csv"]);
}

#[test]
fn a_folder_with_the_holdout_last_passes_it_to_no_new_test() {
    let sandbox = sandbox();
    let sweep = |flags: &str| sandbox.json(&format!("sweep data.csv --max-age 90d {flags}"));
    let rating = sweep("--model pearson --holdout last --out out");
    let (both, fresh) = (sweep("--out out"), sweep(""));
    assert_eq!(both["results"], rating["results"]);
    assert_ne!(both["results"], fresh["results"]);
    assert_eq!(both["ranking"], fresh["ranking"]);
}

#[test]
fn a_folder_with_more_models_names_them() {
    let sandbox = sandbox();
    sandbox.run("sweep data.csv --model pearson,popular,user-knn --out out");
    sandbox.fails("sweep data.csv --model popular --out out", 2, &["user-knn:200,pearson"]);
}
