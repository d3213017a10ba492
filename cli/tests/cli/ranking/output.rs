//! What the ranking test prints and writes.

use serde_json::Value;

use crate::generators::events::{Events, event, log};
use crate::generators::ratings::{self, Row};
use crate::harness::cells::agree;
use crate::sandbox::{Sandbox, fits_terminal, records};

const MODELS: &str = "--model pearson,user-knn:9,item-knn,popular";

fn sandbox() -> Sandbox {
    Sandbox::with_data(ratings::csv(&Events::SMALL.rows(1)))
}

/// Each user has four of five old items, and after a long pause, two of three new ones. On the last
/// day, each takes the third new item.
fn changing_tastes() -> Vec<Row> {
    let history = |user: i64| {
        let old = (0..4).map(move |n| event(user, format!("old{}", (user + n) % 5), n));
        let new = (0..2).map(move |n| event(user, format!("new{}", (user + n) % 3), 200 + n));
        old.chain(new).chain([event(user, format!("new{}", (user + 2) % 3), 300)])
    };
    // A new item that nobody had before makes one user's change differ, which a t-test needs.
    (0..60).flat_map(history).chain([event(0, "newest", 300)]).collect()
}

#[test]
fn a_case_can_be_checked_on_paper() {
    // b shares two items with a, and c one, so b's z comes first, then c's w, and then v.
    let sets = [("a", "xy"), ("b", "xyz"), ("c", "xw"), ("d", "v"), ("e", "v")];
    let items = |(user, items): (&'static str, &'static str)| {
        items.chars().map(move |item| event(user, item, 0))
    };
    let mut rows = Vec::from_iter(sets.into_iter().flat_map(items));
    rows.extend(["x", "w", "unknown"].map(|item| event("a", item, 5)));
    let (_, cases) = Sandbox::with_data(log(&rows)).ranking_files(
        "sweep data.csv --model user-knn,popular --rai full --top 2 --holdout after:50%",
    );
    // One of two relevant items is at rank 2 of the list: (1 / log2(3)) / (1 + 1 / log2(3)).
    assert_eq!(
        String::from_utf8(cases).unwrap(),
        "dataset,model,setting,window,user,ndcg,recall,hit_rate\n\
         data,user-knn:200,full,1,a,0.386852807,0.5,1\n\
         data,popular,full,1,a,0.386852807,0.5,1\n"
    );
}

#[test]
fn the_json_has_the_rows_of_the_file() {
    let sandbox = sandbox();
    let report = sandbox.json(&format!("sweep data.csv {MODELS} --out out"));
    let (listed, written) =
        (report["ranking"].as_array().unwrap(), records(&sandbox.read("out/ranking.csv")));
    assert_eq!((listed.len(), written.len()), (3 * 15 * 5, 3 * 15 * 5));
    for (row, record) in listed.iter().zip(&written) {
        assert_eq!(row.as_object().unwrap().len(), record.len());
        for (column, cell) in record {
            let text = match &row[column] {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                number => number.to_string(),
            };
            assert!(agree(&text, cell), "{column} in {row}");
        }
    }
    let of = |setting: &str| {
        let row = written.iter().find(|row| row["setting"] == setting).unwrap();
        ["dataset", "model", "kind", "value", "window"].map(|column| row[column].as_str())
    };
    assert_eq!(of("rai=60d"), ["data", "user-knn:9", "rai", "60", "all"]);
    assert_eq!(of("half-life=5%"), ["data", "user-knn:9", "half-life", "5", "all"]);
}

#[test]
fn a_planted_change_is_recommended_with_its_gain_as_a_percentage() {
    let sandbox = Sandbox::with_data(log(&changing_tastes()));
    let line = "sweep data.csv --model popular --rai 300,60 --half-life 30 --holdout after:80%";
    let report = sandbox.json(line);
    let verdict = &report["ranking_verdicts"][0];
    let named =
        ["dataset", "model", "recommended", "harmless", "half_life"].map(|key| &verdict[key]);
    assert_eq!(named, ["data", "popular", "rai=60d", "rai=60d", "half-life=30d"]);
    assert!(verdict["text"].as_str().unwrap().contains("rai=60d"), "{verdict}");

    let printed = sandbox.run(line).stdout;
    let row = printed.lines().find(|line| line.trim_start().starts_with("rai=60d")).unwrap();
    assert!(row.contains("+58") && row.contains("better"), "{printed}");
}

#[test]
fn the_terminal_fits_80_columns() {
    let sandbox = sandbox();
    let long = "a-dataset-with-a-rather-long-name";
    for flags in [
        String::new(),
        format!(
            "{MODELS} --rai 182.5,9 --keep-share 0.25 --controls --validate --half-life 1000,2.5%"
        ),
        format!("{long}=data.csv --model item-knn:10000,popular --rai log:1h..1y:200 --top 1000"),
        format!("{MODELS} --dry-run"),
    ] {
        let printed = sandbox.run(&format!("sweep data.csv {flags}")).stdout;
        assert!(printed.contains("knn"), "{printed}");
        assert!(fits_terminal(&printed), "{printed}");
    }
}

#[test]
fn a_large_grid_is_summed_up_and_written_in_full() {
    let sandbox = sandbox();
    let line = "sweep data.csv --model popular --rai 1..300:1 --half-life 1..100:1 --holdout last";
    let printed = sandbox.run(&format!("{line} --out out")).stdout;
    assert!(printed.lines().count() < 100 && printed.contains("half-life=1d"), "{printed}");
    assert_eq!(records(&sandbox.read("out/ranking.csv")).len(), 401);
}

#[test]
fn ids_stay_text_in_the_cases_as_csv_and_as_parquet() {
    let rename = |row: Row| Row { user: format!("\"{}, \"\"x\"\"\"", row.user), ..row };
    let rows = Vec::from_iter(Events::SMALL.rows(1).into_iter().map(rename));
    let sandbox = Sandbox::with_data(log(&rows));
    let line = "sweep data.csv --rai 60 --holdout last --ranking-cases";
    for file in ["cases.csv", "cases.parquet"] {
        sandbox.run(&format!("{line} {file}"));
    }
    let (cases, table) = (records(&sandbox.read("cases.csv")), sandbox.parquet("cases.parquet"));
    assert!(cases.len() > 100 && cases.iter().all(|case| case["user"].ends_with(", \"x\"")));
    assert_eq!((table.num_rows(), table.num_columns()), (cases.len(), 8));
    for (at, case) in cases.iter().enumerate() {
        for (column, cell) in case {
            let stored = arrow_cast::display::array_value_to_string(&table[column], at).unwrap();
            assert!(agree(&stored, cell), "{column} is {stored} for {case:?}");
        }
    }
}

#[test]
fn the_cases_replace_only_an_earlier_file_of_cases() {
    let sandbox = sandbox();
    sandbox.write("notes.csv", "mine");
    sandbox.fails("sweep data.csv --ranking-cases notes.csv", 2, &["notes.csv", "--overwrite"]);
    sandbox.fails("sweep data.csv --ranking-cases data.csv --overwrite", 2, &["also an input"]);
    sandbox.fails("sweep data.csv --ranking-cases one.csv --predictions one.csv", 2, &["one.csv"]);
    assert_eq!(sandbox.list(""), ["data.csv", "notes.csv"]);
    sandbox.fails("sweep data.csv --ranking-cases out/ranking.csv --out out", 2, &["ranking.csv"]);
    let cases = |flags: &str| {
        sandbox.run(&format!("sweep data.csv --ranking-cases new/cases.csv {flags}"));
        sandbox.read("new/cases.csv")
    };
    assert!(cases("").len() > cases("--rai 60").len());
}

#[test]
fn a_report_is_made_again_and_combined_without_the_data() {
    let sandbox = sandbox();
    sandbox.write("log.csv", Events::SMALL.log(2));
    let both = format!("data.csv {MODELS} --validate");
    for (arguments, out) in [(both.as_str(), "both"), ("log.csv", "log")] {
        let printed = sandbox.run(&format!("sweep {arguments} --out {out}")).stdout;
        sandbox.remove(arguments.split(' ').next().unwrap());
        sandbox.remove(&format!("{out}/checkpoint"));
        assert_eq!(sandbox.run(&format!("report {out} --out {out}-copy")).stdout, printed);
        assert!(
            sandbox.read(&format!("{out}-copy/ranking.csv"))
                == sandbox.read(&format!("{out}/ranking.csv"))
        );
        assert!(sandbox.views(&format!("{out}-copy")) == sandbox.views(out));
    }
    sandbox.run("report log both --out all");
    let rows = |out: &str| records(&sandbox.read(&format!("{out}/ranking.csv")));
    assert!(rows("all") == [rows("log"), rows("both")].concat());
    assert!(sandbox.read("all/results.csv") == sandbox.read("both/results.csv"));
}
