//! What keeps `prune` from dropping, replacing or polluting more than was meant.

use std::fs::File;
use std::process::Stdio;

use crate::generators::ratings::{DAY, START, Shape};
use crate::sandbox::Sandbox;

/// One user's rows, on these days after [`START`], which is 2017-07-14.
fn on_days(days: impl IntoIterator<Item = i64>) -> String {
    days.into_iter()
        .enumerate()
        .map(|(item, day)| format!("u,{item},4,{}\n", START + day * DAY))
        .collect()
}

#[test]
fn a_time_in_the_future_sets_no_anchor() {
    let sandbox = Sandbox::with_data(on_days([0, 400, 40_000, 401]));
    sandbox.run("import data.csv --out data.store");
    let cause = ["item \"2\"", "2127-01-19", "in the future", "--as-of"];
    sandbox.fails(
        "prune data.csv --max-age 1y --out a.csv",
        1,
        &[&["line 3"], &cause[..]].concat(),
    );
    sandbox.fails("prune data.store --max-age 1y --out a.csv", 1, &cause);
    sandbox.fails("recommend data.csv --max-age 1y --all", 1, &["in the future", "--where"]);
    assert_eq!(sandbox.list(""), ["data.csv", "data.store"]);

    for (as_of, kept) in [("2018-09-01", 3), ("2017-01-01", 4), ("now", 1)] {
        let report =
            sandbox.json(&format!("prune data.csv --max-age 1y --as-of {as_of} --dry-run"));
        assert_eq!(report["rows_after"], kept, "{as_of}");
    }
    sandbox.fails("prune data.csv --rai 1y --as-of now --dry-run", 2, &["needs --max-age"]);
    assert!(sandbox.run("prune data.csv --rai 1y --dry-run -q").stderr.contains("line 3"));
}

#[test]
fn nor_does_a_time_far_beyond_nearly_all_others() {
    let with =
        |strays: usize, day| on_days(vec![0; 2_000 - strays].into_iter().chain(vec![day; strays]));
    let line = "prune data.csv --max-age 100d --dry-run";
    Sandbox::with_data(with(2, 51)).fails(line, 1, &["line 1999", "99.9%", "--as-of"]);
    assert_eq!(Sandbox::with_data(with(2, 50)).json(line)["as_of"], "2017-09-02T02:40:00Z");
    assert_eq!(Sandbox::with_data(with(3, 500)).json(line)["rows_after"], 3);

    let small =
        |rows: usize, day| Sandbox::with_data(on_days(vec![0; rows - 1].into_iter().chain([day])));
    small(20, 101).fails(line, 1, &["line 20", "every other row", "--as-of"]);
    assert_eq!(small(20, 100).json(line)["rows_after"], 20);
    assert_eq!(small(19, 101).json(line)["rows_after"], 1);
    let sparse = Sandbox::with_data(on_days((0..20).map(|row| 101 * row)));
    assert_eq!(sparse.json(line)["rows_after"], 1);
    assert!(
        small(20, 0).run(&format!("{line} --as-of 2200-01-01")).stderr.contains("in the future")
    );
}

#[test]
fn printed_rows_go_to_no_other_file_of_the_command() {
    let sandbox = Sandbox::with_data(on_days([0, 100]));
    for name in ["old.csv", "data.csv"] {
        let file = File::options().create(true).append(true).open(sandbox.path(name)).unwrap();
        let mut command = sandbox.command("prune data.csv --rai 60 --out - --dropped old.csv");
        let ended = command.stdout(file).output().unwrap();
        assert_eq!(ended.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&ended.stderr).contains(&format!("goes to {name}")));
    }
    assert_eq!(sandbox.read("data.csv"), on_days([0, 100]).as_bytes());
}

#[test]
fn past_max_removed_nothing_is_written() {
    let sandbox = Sandbox::with_data(on_days([0, 100, 101, 102, 103]));
    for out in ["a.csv --dropped b.csv", "-"] {
        let line = format!("prune data.csv --rai 60 --max-removed 19.9% --out {out}");
        sandbox.fails(&line, 1, &["1 of its 5 rows (20.0%)", "--max-removed 19.9%"]);
    }
    assert_eq!(sandbox.list(""), ["data.csv"]);
    for limit in ["20%", "0.2"] {
        let line = format!("prune data.csv --rai 60 --max-removed {limit} --out -");
        assert_eq!(sandbox.run(&line).stdout.lines().count(), 4);
    }
    sandbox.fails("prune data.csv --rai 60 --max-removed 20 --out a.csv", 2, &["such as 20%"]);
}

#[test]
fn a_file_is_replaced_only_with_overwrite() {
    let sandbox = Sandbox::with_data(on_days([0, 100]));
    sandbox.write("old.csv", "precious");
    for flags in ["--out old.csv", "--out new.csv --dropped old.csv"] {
        sandbox.fails(&format!("prune data.csv --rai 60 {flags}"), 2, &["old.csv", "--overwrite"]);
    }
    assert_eq!((sandbox.read("old.csv"), sandbox.list("").len()), (b"precious".into(), 2));
    sandbox.run("prune data.csv --rai 60 --out new.csv --dropped old.csv --overwrite");
    assert_eq!(sandbox.read("old.csv"), on_days([0]).as_bytes());
}

#[test]
fn no_output_becomes_data_of_the_input_folder() {
    let sandbox = Sandbox::new();
    for file in ["parts/part-0.csv", "years/2023.csv", "ml/ratings.csv", "one/data.csv"] {
        sandbox.write(file, Shape::SMALL.csv(1));
    }
    std::os::unix::fs::symlink("parts", sandbox.path("link")).unwrap();
    for (folder, flags) in [
        ("parts", "--out parts/part-1.csv"),
        ("parts", "--out link/new/kept.csv"),
        ("parts", "--out kept.csv --dropped parts/ratings.csv"),
        ("years", "--out years/2024.csv"),
        ("ml", "--out ml/ratings.parquet"),
        ("one", "--out one/../one/kept.csv"),
    ] {
        sandbox.fails(&format!("prune {folder} --rai 9 {flags}"), 2, &["outside that folder"]);
    }
    assert_eq!(sandbox.list("parts"), ["part-0.csv"]);
    for (folder, out) in [("ml", "ml/recent.csv"), ("parts", "parts/_kept/recent.csv")] {
        let before = sandbox.json(&format!("inspect {folder}"));
        sandbox.run(&format!("prune {folder} --rai 9 --out {out}"));
        assert_eq!(sandbox.read(out), sandbox.run("prune one --rai 9 --out -").stdout.as_bytes());
        assert_eq!(
            sandbox.json(&format!("inspect {folder}"))["repeated_rows"],
            before["repeated_rows"]
        );
    }
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = Sandbox::with_data(Shape { users: 2_000, ..Shape::SMALL }.csv(1));
    let report = sandbox.run("prune data.csv --rai 9 --out kept.csv --dropped old.csv").stdout;
    let printed = sandbox.run("prune data.csv --rai 9 --out -");
    assert!(
        printed.stdout.as_bytes() == sandbox.read("kept.csv") && printed.stderr.ends_with(&report)
    );
    let printed = sandbox.run("prune data.csv --rai 9 --out again.csv --dropped - --json -q");
    assert!(printed.stdout.as_bytes() == sandbox.read("old.csv"));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&printed.stderr).unwrap()["dry_run"],
        false
    );
    sandbox.fails("prune data.csv --rai 9 --out - --dropped -", 2, &["both"]);

    // A closed pipe is an error only if it keeps a file from being written.
    for (flags, code) in [("", 0), ("--dropped lost.csv", 1)] {
        let mut command = sandbox.command(&format!("prune data.csv --rai 900 --out - {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        drop(child.stdout.take());
        assert_eq!(child.wait().unwrap().code(), Some(code));
    }
    assert_eq!(sandbox.list(""), ["again.csv", "data.csv", "kept.csv", "old.csv"]);
}
