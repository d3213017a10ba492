//! Advised commands run in a shell, whatever the input's name, form and options.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use arrow_schema::DataType::{Float64, Int64, Utf8};
use serde_json::Value;

use super::shell::{assert_was_foretold, commands, json_in, try_in};
use crate::generators::events::{Events, event, log};
use crate::generators::formats::{filled, gzipped, parquet, zipped};
use crate::sandbox::{Sandbox, records};

/// With this tolerance, the cut is advised whatever it does.
const SWEEP: &str = "sweep --model popular --keep-last 3 --holdout after:80% --tolerance 1000%";

/// Runs the advised `prune` and `recommend` in `folder`, and returns what `prune` reports.
#[track_caller]
fn follow(sandbox: &Sandbox, folder: &str, report: &Value) -> Value {
    let [prune, recommend] = commands(report)[..] else { panic!("{}", report["advice"]) };
    let pruned = json_in(sandbox, folder, prune);
    assert_was_foretold(report, &pruned);
    let lists = try_in(sandbox, folder, recommend);
    assert!(lists.status.success(), "{recommend}\n{}", String::from_utf8_lossy(&lists.stderr));
    pruned
}

#[test]
fn awkward_names_reach_the_commands_and_a_second_run_replaces_nothing() {
    let (sandbox, rows) = (Sandbox::new(), Events::SMALL.log(1));
    let names: [&[u8]; _] = [
        b"my shop's \"log\".csv",
        b"-rf.csv",
        b"$HOME `id` $(id) \\ * ;&!#~.csv",
        b"day=monday.csv",
        b"two\nlines\x1b%s.csv",
        b"caf\xe9.csv",
        "\u{5e97}".as_bytes(),
    ];
    for name in names.map(OsStr::from_bytes) {
        fs::write(sandbox.path("").join(name), &rows).unwrap();
        let swept = sandbox.command(&format!("{SWEEP} --json --")).arg(name).output().unwrap();
        let report = serde_json::from_slice(&swept.stdout).unwrap();
        follow(&sandbox, "", &report);
        let prune = commands(&report)[0];
        assert!(!prune.contains(char::is_control), "{prune:?}");
        let again = try_in(&sandbox, "", prune);
        assert!(String::from_utf8_lossy(&again.stderr).contains("--overwrite"), "{again:?}");
        assert_eq!(fs::read_to_string(sandbox.path("").join(name)).unwrap(), rows);
    }
}

#[test]
fn every_form_of_input_gets_an_output_that_prune_can_write() {
    let rows = Events::SMALL.rows(1);
    let (text, (first, second)) = (log(&rows), rows.split_at(rows.len() / 2));
    let sandbox = Sandbox::with_data(&text);
    let lines = filled("", r#"{"user":"<user>","item":"<item>","time":<seconds>,"x":1}%n"#, &rows);
    sandbox.write("a.csv.gz", gzipped(text.as_bytes()));
    sandbox.write("b.zip", zipped(&[("events.csv", text.as_bytes())]));
    sandbox.write("c.parquet", parquet(&rows, [Utf8, Utf8, Float64, Int64]));
    sandbox.write("d.log", &lines);
    sandbox.write("e.json", &text);
    sandbox.write("parts/part-0.csv", log(first));
    sandbox.write("parts/part-1.csv", log(second));
    sandbox.write("units/part-0.csv", log(first));
    sandbox.write("units/part-1.csv", filled("user,item,time\n", "<user>,<item>,%FT%TZ\n", second));
    sandbox.run("import data.csv --out f.store");
    for (folder, data, extension) in [
        ("", "a.csv.gz", "csv.gz"),
        ("", "b.zip", "csv"),
        ("", "c.parquet", "parquet"),
        ("", "d.log", "jsonl"),
        ("", "e.json", "csv"),
        ("", "f.store --where 'user!=u1'", "parquet"),
        ("", "units", "parquet"),
        ("parts", ".", "csv"),
        ("", "other=parts", "csv"),
        ("", "-", "csv"),
    ] {
        let report = json_in(&sandbox, folder, &format!("raisweep {SWEEP} {data}"));
        follow(&sandbox, folder, &report);
        assert!(commands(&report)[0].ends_with(&format!("-dropped.{extension}")), "{report}");
    }
}

#[test]
fn the_options_for_reading_are_carried_and_unread_rows_stay() {
    let header = "Who is it;What;When;Kind\n";
    let rows = filled(header, "<user>;<item>;-%d/%m/%Y %H:%M;<rating>\n", &Events::SMALL.rows(1));
    let sandbox = Sandbox::new();
    sandbox.write("secret/shop.csv", rows + "u1;1;never;3\n");
    let reading = "--columns 'user=Who is it,item=What,time=When' --time-format='-%d/%m/%Y %H:%M' \
                   --where 'Kind>1' --where 'Kind<5' --skip-bad-rows";
    let report =
        json_in(&sandbox, "", &format!("raisweep {SWEEP} secret/shop.csv {reading} --out run"));
    let pruned = follow(&sandbox, "", &report);
    assert!(pruned["excluded_rows"].as_u64() > Some(100) && pruned["bad_rows"] == 1, "{pruned}");

    let text = report["advice"][0]["text"].as_str().unwrap();
    let foretold: f64 =
        text.split(", about ").nth(1).unwrap().split(" kB").next().unwrap().parse().unwrap();
    let saved = pruned["bytes_before"].as_f64().unwrap() - pruned["bytes_after"].as_f64().unwrap();
    assert!((1e3 * foretold / saved - 1.0).abs() < 0.1, "{saved} bytes, but {text}");

    // The stored report has only the file's name, so its commands run beside the file.
    assert!(!String::from_utf8(sandbox.read("run/report.json")).unwrap().contains("secret"));
    assert_eq!(follow(&sandbox, "secret", &sandbox.json("report run")), pruned);
}

#[test]
fn a_stray_time_neither_stops_the_advised_prune_nor_empties_the_histories() {
    let mut rows = Events::SMALL.rows(1);
    rows.push(event("late", 1, 2_000));
    let sandbox = Sandbox::with_data(log(&rows));
    let report = sandbox.json(&format!("{} data.csv", SWEEP.replace("keep-last 3", "max-age 200")));
    let pruned = follow(&sandbox, "", &report);
    assert!(pruned["rows_after"].as_u64().unwrap() > rows.len() as u64 / 3, "{pruned}");
    sandbox.fails("recommend data.csv --all --max-age 200", 1, &["later than", "--as-of"]);
}

#[test]
fn the_advised_lists_count_no_ages_from_a_stray_time() {
    // Each item is in fashion for 100 days, so an age limit helps.
    let item = |day: i64, at| if at == 0 { 100 + day } else { day / 100 };
    let on_day = |day: i64| (0..4).map(move |at| event((day * 4 + at) % 300, item(day, at), day));
    let rows = Vec::from_iter((0..1_000).flat_map(on_day).chain([event("late", "odd", 2_000)]));
    let sandbox = Sandbox::with_data(log(&rows));
    let sweep = "sweep data.csv --model popular --top 1 --max-age 20 --where user!=0";
    let report = sandbox.json(&format!("{sweep} --repeats --holdout after:82%,93% --horizon 30"));
    assert!(commands(&report)[1].contains("--max-age 20d"), "{}", report["advice"]);
    follow(&sandbox, "", &report);
    let lists = records(&sandbox.read("data-lists.csv"));
    assert!(lists.len() == 300 && lists.iter().all(|row| row["item"] == "9"), "{lists:?}");
}

#[test]
fn datasets_whose_names_differ_only_in_punctuation_get_their_own_outputs() {
    let sandbox = Sandbox::with_data(Events::SMALL.log(1));
    let report = sandbox.json(&format!("{SWEEP} a+b=data.csv a-b=data.csv"));
    assert_ne!(report["advice"][0]["commands"][1], report["advice"][1]["commands"][1]);
}

#[test]
fn a_harmless_cut_is_not_advised_on_a_handful_of_cases() {
    let sandbox = Sandbox::with_data(Events { users: 16, ..Events::SMALL }.log(1));
    let report = sandbox.json(&format!("{SWEEP} data.csv"));
    assert_eq!(report["ranking_verdicts"][0]["harmless"], "last=3");
    let text = report["advice"][0]["text"].as_str().unwrap();
    assert!(
        text.starts_with("Keep everything.") && text.contains("too few tested users"),
        "{text}"
    );
}

#[test]
fn the_terminal_ends_with_the_commands_and_says_once_that_a_test_was_left_out() {
    let sandbox = Sandbox::with_data(Events::SMALL.log(1));
    let line = "sweep data.csv --keep-last 3 --tolerance 1000%";
    let (printed, report) = (sandbox.run(line), sandbox.json(line));
    let [prune, recommend] = commands(&report)[..] else { panic!("{report}") };
    assert!(printed.stdout.contains(prune) && printed.stdout.trim_end().ends_with(recommend));
    assert_eq!((printed.stdout + &printed.stderr).matches("doesn't allow").count(), 1);
}

#[test]
fn a_report_of_version_1_gives_advice() {
    let sandbox = Sandbox::new();
    sandbox.write("run/report.json", include_str!("../../report-1/report.json"));
    let report = sandbox.json("report run");
    let [prune] = commands(&report)[..] else { panic!("{}", report["advice"]) };
    assert!(
        prune.starts_with("raisweep prune synthetic.csv --rai 60d --min-ratings 10 "),
        "{prune}"
    );
}
