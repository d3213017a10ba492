//! What scripts rely on: the files, their columns, and where each kind of text goes.

use std::process::Stdio;

use arrow_cast::display::array_value_to_string;
use serde_json::Value;

use crate::generators::ratings::{DAY, STARS, START, Shape};
use crate::harness::cells::agree;
use crate::sandbox::{Sandbox, fits_terminal, records};

fn sandbox() -> Sandbox {
    Sandbox::with_data(Shape::SMALL.csv(1))
}

#[test]
fn the_files_have_their_columns_and_labels() {
    let (results, predictions) = sandbox().files("sweep data.csv --rai 12h,182.5 --k all,20");
    assert!(results.starts_with(
        b"dataset,setting,kind,value,k,ratings_kept,tests,predicted,coverage,mae,rmse,paired,\
          delta_mae,ci_low,ci_high,p,p_holm,effect,applicable,scope,"
    ));
    assert!(
        predictions
            .starts_with(b"dataset,setting,k,user,item,rating,prediction,neighbours,reason\n")
    );
    let rows = records(&results);
    let labels =
        rows.iter().map(|row| ["setting", "kind", "value", "k"].map(|c| row[c].as_str()).join(" "));
    let of_k = |k| {
        ["full full ", "rai=182.5d rai 182.5", "rai=12h rai 0.5"].map(|row| format!("{row} {k}"))
    };
    assert_eq!(Vec::from_iter(labels), [of_k("all"), of_k("20")].concat());
    assert_eq!(records(&predictions).len(), 6 * rows[0]["tests"].parse::<usize>().unwrap());
}

#[test]
fn json_has_the_rows_of_the_csv_and_a_verdict_for_each_dataset_and_k() {
    let sandbox = sandbox();
    let report = sandbox.json("sweep a=data.csv b=data.csv --k all,3 --out out");
    let rows = records(&sandbox.read("out/results.csv"));
    assert_eq!(report["results"].as_array().unwrap().len(), rows.len());
    for (at, row) in rows.iter().enumerate() {
        for (column, cell) in row {
            let text = match &report["results"][at][column] {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            assert!(agree(&text, cell), "{column}: {text} in JSON, {cell} in CSV");
        }
    }
    let verdicts = report["verdicts"].as_array().unwrap().iter();
    let about =
        verdicts.map(|verdict| format!("{} {}", verdict["dataset"], verdict["k"]).replace('"', ""));
    assert_eq!(Vec::from_iter(about), ["a all", "a 3", "b all", "b 3"]);
}

#[test]
fn datasets_are_named_after_file_folder_or_argument() {
    let sandbox = sandbox();
    for file in ["films/ratings.dat", "ml-100k/u.data", "x=y.csv"] {
        sandbox.write(file, sandbox.read("data.csv"));
    }
    let report =
        sandbox.json("sweep data.csv films/ratings.dat ml-100k/u.data x=y.csv mine=data.csv");
    let names = report["verdicts"].as_array().unwrap().iter().map(|verdict| &verdict["dataset"]);
    assert_eq!(Vec::from_iter(names), ["data", "films", "ml-100k", "x=y", "mine"]);
}

#[test]
fn another_runs_results_are_kept_unless_overwriting_is_asked_for() {
    let sandbox = sandbox();
    sandbox.write("other.csv", Shape::SMALL.csv(2));
    sandbox.run("sweep data.csv --out out");
    let first = sandbox.read("out/results.csv");
    sandbox.run("import data.csv --out data.store");
    sandbox.run("sweep data.store --out out --shards 2");
    for other in ["data.csv --k 5", "data=other.csv", "data.csv --tolerance 2%"] {
        sandbox.fails(
            &format!("sweep {other} --out out"),
            2,
            &["another run's results", "--overwrite"],
        );
    }
    assert!(sandbox.read("out/results.csv") == first);
    sandbox.run("sweep data.csv --k 5 --out out --overwrite");
    assert!(sandbox.read("out/results.csv") != first);
    assert_eq!(
        sandbox.list("out"),
        [
            "checkpoint",
            "figures",
            "plan.toml",
            "ranking.csv",
            "report.html",
            "report.json",
            "results.csv",
            "run.json",
            "tables"
        ]
    );
}

#[test]
fn predictions_replace_nothing_but_predictions() {
    let sandbox = sandbox();
    sandbox.write("notes.csv", "mine");
    sandbox.fails("sweep data.csv --predictions notes.csv", 2, &["notes.csv", "--overwrite"]);
    sandbox.run("sweep data.csv --predictions new/p.csv");
    sandbox.run("sweep data.csv --predictions new/p.csv --k 3");
    assert_eq!(records(&sandbox.read("new/p.csv"))[0]["k"], "3");
}

#[test]
fn a_formula_stays_text() {
    let sandbox = Sandbox::with_data("\"=1+2,3\",@x,-4,1600000000\nv,y,1,1600000000\n");
    let (results, predictions) = sandbox.files("sweep +name=data.csv --min-ratings 1");
    assert_eq!(records(&results)[0]["dataset"], "'+name");
    let case = &records(&predictions)[0];
    assert_eq!(["user", "item", "rating"].map(|column| &case[column]), ["'=1+2,3", "'@x", "-4"]);
}

#[test]
fn parquet_predictions_have_the_rows_of_the_csv_and_ids_as_given() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1).replace("u1,", "=007,"));
    let line = "sweep data.csv --min-ratings 1 --k all,2";
    let rows = records(&sandbox.files(line).1);
    // The second run replaces the first one's file.
    (0..2).for_each(|_| drop(sandbox.run(&format!("{line} --predictions p.parquet"))));
    let batch = sandbox.parquet("p.parquet");
    assert!(batch.num_rows() == rows.len() && rows.iter().any(|row| row["user"] == "'=007"));
    for (at, row) in rows.iter().enumerate() {
        for (column, cell) in row {
            let text = array_value_to_string(&batch[column], at).unwrap();
            assert!(agree(&text, cell.trim_start_matches('\'')), "{column}: {text} and {cell}");
        }
    }
}

#[test]
fn predictions_are_ordered_by_dataset_item_user_k_and_setting_for_every_holdout() {
    let sandbox =
        Sandbox::with_data(Shape { users: 1_500, items: 60, longest: 30, scale: STARS }.csv(1));
    let after = format!("after:{}", START + 120 * DAY);
    for holdout in ["last:1", "last:3", &after] {
        let line = format!("sweep b=data.csv a=data.csv --rai 60d --k all,2 --holdout {holdout}");
        let (results, predictions) = sandbox.files(&line);
        let rows = records(&predictions);
        let tests: usize = records(&results)[0]["tests"].parse().unwrap();
        assert!(rows.len() == 8 * tests && sandbox.blocks().len() > 1);
        // Datasets, `k` and settings go in the order given, and ids in the order of their bytes.
        let order = rows.iter().map(|row| {
            let (k, setting) = (row["k"] != "all", row["setting"] != "full");
            (row["dataset"] != "b", &row["item"], &row["user"], k, setting)
        });
        assert!(order.is_sorted_by(|a, b| a < b), "{holdout}");

        sandbox.run(&format!("{line} --threads 3 --predictions p.parquet"));
        let batch = sandbox.parquet("p.parquet");
        assert_eq!(batch.num_rows(), rows.len());
        for column in ["dataset", "item", "user", "k", "setting"] {
            let cells =
                (0..rows.len()).map(|at| array_value_to_string(&batch[column], at).unwrap());
            assert!(cells.eq(rows.iter().map(|row| row[column].as_str())), "{holdout}: {column}");
        }
    }
}

#[test]
fn results_go_to_stdout_and_all_else_to_stderr() {
    let sandbox = sandbox();
    let printed = sandbox.run("sweep data.csv");
    assert!(
        printed.stdout.starts_with("Rating test: ")
            && printed.stdout.matches("Verdict: ").count() == 2
    );
    assert!(sandbox.run("sweep data.csv --model pearson").stdout.starts_with("data, k=all"));
    assert!(fits_terminal(&printed.stdout), "{}", printed.stdout);
    assert!(
        printed.stderr.starts_with("Read data.csv") && !printed.stderr.contains(['\r', '\x1b'])
    );
    assert_eq!(sandbox.run("sweep data.csv --quiet").stderr, "");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = sandbox();
    for line in ["sweep data.csv", "recommend data.csv --all", "recommend data.csv --all --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(line);
        command.stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer));
        assert!(command.status().unwrap().success(), "{line}");
        assert_eq!(sandbox.list(""), ["data.csv"]);
    }
}
