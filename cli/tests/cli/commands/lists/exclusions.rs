//! `--exclude` keeps deleted history out of the lists.

use crate::generators::events::Events;
use crate::generators::ratings::{Row, Shape};
use crate::sandbox::{Sandbox, records};

#[test]
fn pruning_and_then_excluding_gives_the_lists_of_the_cut() {
    let rows = Events::SMALL.rows(1);
    let file = |header: &str, line: fn(&Row) -> String| {
        [header.into()].into_iter().chain(rows.iter().map(line)).collect::<String>()
    };
    let item_first = |row: &Row| format!("{};{};{}\n", row.item, row.user, row.time);
    for (text, reading) in [
        (Events::SMALL.log(1), ""),
        (file("what;who;when\n", item_first), "--columns user=who,item=what,time=when"),
        (file("", item_first), "--columns user=2,item=1,time=3,rating=none"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("data.txt", text);
        let lists = |line: &str| sandbox.run(&format!("recommend --all {line} {reading}")).stdout;
        for (cut, dropped) in
            [("--rai 30", "old.txt"), ("--rai 30", "old.parquet"), ("--rai 9y", "old.txt")]
        {
            let prune =
                format!("prune data.txt {cut} --out new.txt --dropped {dropped} --overwrite");
            sandbox.run(&format!("{prune} {reading}"));
            let expected = lists(&format!("data.txt {cut} --half-life 10%"));
            assert!(lists(&format!("new.txt --half-life 10% --exclude {dropped}")) == expected);
            assert_eq!(lists("new.txt --half-life 10%") == expected, cut == "--rai 9y");
        }
    }
}

#[test]
fn any_model_leaves_out_plain_pairs() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    for flags in ["--min-neighbours 1", "--repeats", "--model item-knn", "--model popular"] {
        let list = |more: &str| {
            sandbox.run(&format!("recommend data.csv --user u1 {flags} {more} --out list.csv"));
            Vec::from_iter(records(&sandbox.read("list.csv")).iter().map(|row| row["item"].clone()))
        };
        let whole = list("--top 4");
        for header in ["User,Item\n", ""] {
            sandbox
                .write("old.csv", format!("{header}u1,{}\nu2,{}\nu1,gone\n", whole[0], whole[1]));
            assert_eq!(list("--top 3 --exclude old.csv"), whole[1..], "{flags}");
        }
    }
}

#[test]
fn a_folder_may_hold_any_files_and_a_store_takes_their_columns() {
    let rows = ["a", "b", "=c", "d", "e"].map(|item| format!("v,{item},2020-01-01\n")).concat();
    let sandbox = Sandbox::with_data(format!("user,item,date\nu,a,2020-01-01\n{rows}"));
    sandbox.run("import data.csv --out data.store");
    let list = || {
        let found = sandbox.json("recommend data.store --user u --exclude old --columns user=who");
        let list = found["recommendations"].as_array().unwrap().iter();
        Vec::from_iter(list.map(|row| row["item"].as_str().unwrap())).join(" ")
    };
    sandbox.write("old/.keep", "");
    assert_eq!(list(), "=c b d e");
    sandbox.write("old/monday.csv", "item,who\nb,u\n");
    sandbox.write("old/converted.tsv", "user\titem\ttimestamp\nu\t'=c\t1500000000\n");
    sandbox
        .write("old/rated.jsonl", r#"{"who": "u", "item": "d", "rating": 4, "time": 1500000000}"#);
    assert_eq!(list(), "e");
    sandbox.write("old/_temporary/part.csv", "who,item\nu,e\n");
    assert_eq!(list(), "e");
    sandbox.write("old/_day=1/part.csv", "who,item\nu,e\n");
    assert_eq!(list(), "");
}

#[test]
fn a_user_whose_whole_history_was_deleted_gets_a_list_without_it() {
    let sandbox =
        Sandbox::with_data("user,item,date\nu,a,2020-01-01\nu,b,2020-01-01\nv,a,2020-01-01\n");
    sandbox.write("old.csv", "user,item,date\ngone,a,2010-01-01\n");
    let found = sandbox.json("recommend data.csv --user gone --exclude old.csv");
    let list = found["recommendations"].as_array().unwrap();
    assert_eq!(Vec::from_iter(list.iter().map(|row| &row["item"])), ["b"]);

    sandbox.write("old.csv", "user,item\nU,A\n");
    let said = sandbox.run("recommend data.csv --all --exclude old.csv").stderr;
    assert!(said.contains("nothing is excluded"), "{said}");
    sandbox.fails(
        "recommend data.csv --all --exclude old.csv --out old.csv --overwrite",
        2,
        &["input"],
    );
}
