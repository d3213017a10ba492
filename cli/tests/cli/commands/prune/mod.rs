//! `prune` keeps what the cut keeps, as it was given.

mod conversions;
mod every_row;
mod guards;

use std::collections::HashSet;
use std::io::Read;

use crate::generators::formats::{PLAIN_TYPES, filled, netflix, parquet, rows};
use crate::generators::ratings::{self, HALF_STARS, Row, Shape};
use crate::oracles::naive_split::{Cut, histories, with_repeats};
use crate::sandbox::{Sandbox, records};

/// Whether each row survives.
fn survivors(rows: &[Row], cut: Cut, floor: usize, min_ratings: usize) -> Vec<bool> {
    let ratings = histories(rows);
    let all = with_repeats(&ratings, rows);
    let mut kept = cut.rows_kept(&all, floor);
    kept.extend(all.into_iter().filter(|(user, _)| ratings[user].len() < min_ratings));
    let kept: HashSet<_> = kept.into_values().flatten().map(std::ptr::from_ref).collect();
    rows.iter().map(|row| kept.contains(&std::ptr::from_ref(row))).collect()
}

/// The rows that survive, and the others, each in the order given.
fn naive(rows: &[Row], cut: Cut, floor: usize, min_ratings: usize) -> (Vec<Row>, Vec<Row>) {
    let mut survives = survivors(rows, cut, floor, min_ratings).into_iter();
    rows.iter().cloned().partition(|_| survives.next().unwrap())
}

#[test]
fn it_agrees_with_the_naive_way_and_a_second_pruning_changes_nothing() {
    // Several chunks long, with repeated pairs.
    let mut rows = Shape { users: 6_000, items: 200, longest: 60, scale: HALF_STARS }.rows(2);
    fastrand::Rng::with_seed(2).shuffle(&mut rows);
    let sandbox = Sandbox::with_data(ratings::csv(&rows));
    for (cut, floor, min_ratings) in [
        (Cut::Rai(9), 0, 1),
        (Cut::Rai(64), 5, 1),
        (Cut::Rai(0), 0, 12),
        (Cut::Last(7), 0, 1),
        (Cut::Share(3), 2, 1),
        (Cut::Window(50), 0, 1),
        (Cut::Age(700), 0, 1),
        (Cut::Age(700), 3, 1),
        (Cut::Factor(15), 0, 1),
    ] {
        let flags =
            format!("{} --keep-at-least {floor} --min-ratings {min_ratings}", Cut::flags(&[cut]));
        let flags = flags + " --overwrite";
        let report =
            sandbox.json(&format!("prune data.csv {flags} --out kept.csv --dropped old.csv"));
        let (kept, dropped) = naive(&rows, cut, floor, min_ratings);
        assert!(sandbox.read("kept.csv") == ratings::csv(&kept).as_bytes());
        assert!(sandbox.read("old.csv") == ratings::csv(&dropped).as_bytes());

        let lengths = Vec::from_iter(histories(&kept).values().map(Vec::len));
        for (key, expected) in [
            ("rows_before", rows.len()),
            ("rows_after", kept.len()),
            ("rows_dropped", dropped.len()),
            ("ratings_after", lengths.iter().sum()),
            ("users_cut", histories(&dropped).len()),
            ("bytes_before", sandbox.read("data.csv").len()),
            ("bytes_after", sandbox.read("kept.csv").len()),
            ("users_with_one_rating", lengths.iter().filter(|&&length| length == 1).count()),
        ] {
            assert_eq!(report[key], expected, "{key}");
        }
        // A share, or a median, of what is left is another cut.
        if !matches!(cut, Cut::Share(_) | Cut::Factor(_)) {
            sandbox.run(&format!("prune kept.csv {flags} --out again.csv"));
            assert!(sandbox.read("again.csv") == sandbox.read("kept.csv"));
        }
    }
}

#[test]
fn older_rows_of_a_repeated_pair_bridge_pauses_and_stay_inside_the_cut() {
    let recent = "u,a,2,2020-01-01\nu,b,3,2020-02-15\nu,b,4,2020-04-01\n";
    let sandbox = Sandbox::with_data(format!("u,a,1,2019-10-25\n{recent}"));
    assert_eq!(sandbox.run("prune data.csv --rai 60d --out -").stdout, recent);
    let report = sandbox.run("prune data.csv --max-age 100y --dry-run").stdout;
    assert!(report.contains("Dropped: 0 rows"), "{report}");
}

#[test]
fn rows_stay_as_they_were_given() {
    let (sandbox, kept) = (Sandbox::new(), naive(&rows(), Cut::Rai(9), 0, 1).0);
    type Layout = fn(&[Row]) -> String;
    let layouts: [(_, Layout); 4] = [
        ("dat", |rows| filled("", "<user>::00<item>::<rating>::<seconds>\r\n", rows)),
        ("csv", |rows| {
            filled(
                "Export\nDate;Note;Item;User;Rating\n",
                "%d.%m.%Y;\"=a\nb\";<item>;<user>;<rating>\n",
                rows,
            )
        }),
        ("jsonl", |rows| {
            filled(
                "",
                r#"{"user":"<user>", "x":[1], "item":<item>, "stars":<rating>, "date":"%F"}%n"#,
                rows,
            )
        }),
        ("txt", netflix),
    ];
    for (extension, layout) in layouts {
        sandbox.write(&format!("all.{extension}"), layout(&rows()));
        sandbox.run(&format!("prune all.{extension} --rai 9d --out kept.{extension}.gz"));
        let (packed, mut text) = (sandbox.read(&format!("kept.{extension}.gz")), String::new());
        flate2::read::MultiGzDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
        assert!(text == layout(&kept), "{extension}");
    }
    sandbox.write("all.parquet", parquet(&rows(), PLAIN_TYPES));
    sandbox.write("expected.parquet", parquet(&kept, PLAIN_TYPES));
    sandbox.run("prune all.parquet --rai 9d --out kept.parquet");
    assert_eq!(sandbox.parquet("kept.parquet"), sandbox.parquet("expected.parquet"));
}

#[test]
fn another_extension_converts_and_a_store_gives_four_columns() {
    let sandbox = Sandbox::with_data(ratings::csv(&naive(&rows(), Cut::Rai(9), 0, 1).0));
    sandbox.run("import data.csv --out expected.store");
    sandbox.write("all.parquet", parquet(&rows(), PLAIN_TYPES));
    sandbox.write("all.txt", netflix(&rows()));
    sandbox.run("import all.txt --out all.store");
    for input in ["all.parquet", "all.txt", "all.store"] {
        for out in ["kept.csv", "kept.parquet", "kept.tsv.zst", "kept.csv.xz", "kept.csv.bz2"] {
            sandbox.run(&format!("prune {input} --rai 9d --out {out} --overwrite"));
            sandbox.run(&format!("import {out} --out kept.store"));
            assert!(sandbox.read("kept.store") == sandbox.read("expected.store"), "{input} {out}");
        }
        let note = records(&sandbox.read("kept.csv"))[0].get("note").cloned();
        assert_eq!(note.as_deref(), (input == "all.parquet").then_some("fine, \"really\""));
    }
    assert!(sandbox.read("kept.csv").starts_with(b"user,item,rating,timestamp\n"));
}

#[test]
fn a_formula_stays_text_in_a_converted_file() {
    let sandbox = Sandbox::with_data("=1+1\t-abc\t-4\t1600000000.25\n");
    sandbox.write("data.tsv", sandbox.read("data.csv"));
    assert!(sandbox.run("prune data.tsv --rai 1 --out a.csv").stderr.contains("apostrophe"));
    assert_eq!(
        sandbox.read("a.csv"),
        b"user,item,rating,timestamp\n'=1+1,'-abc,-4,1600000000.25\n"
    );
}

#[test]
fn a_dry_run_reports_the_same_and_writes_nothing() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    let line = "prune data.csv --rai 9d --out kept.parquet --dropped old.csv";
    let mut dry = sandbox.json(&format!("{line} --dry-run"));
    assert_eq!(sandbox.list(""), ["data.csv"]);
    dry["dry_run"] = false.into();
    assert_eq!(dry, sandbox.json(line));
}

#[test]
fn it_replaces_no_input_and_leaves_no_half_file() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    std::os::unix::fs::symlink("data.csv", sandbox.path("link.csv")).unwrap();
    for (flags, cause) in [
        ("--out ./data.csv", "also an input"),
        ("--out link.csv", "also an input"),
        ("--out a.csv --dropped data.csv", "also an input"),
        ("--out a.csv --dropped ./a.csv", "the same file"),
        ("--out a.csv --keep-last 5", "one cut with one value"),
        ("--out a.csv --dropped b.xlsx", "can't be written"),
    ] {
        sandbox.fails(&format!("prune data.csv --rai 9d {flags}"), 2, &[cause]);
    }
    sandbox.write("data.csv", Shape::SMALL.csv(1) + "u,a,oops,1600000000\n");
    sandbox.fails("prune data.csv --rai 9d --out a.csv", 1, &["oops"]);
    assert_eq!(sandbox.list(""), ["data.csv", "link.csv"]);
}
