//! `--where` gives what a file of the matching rows alone would give.

use crate::generators::formats::{PLAIN_TYPES, filled, parquet, rows};
use crate::generators::ratings::{self, Row, Shape};
use crate::reading::layouts::Clean;
use crate::sandbox::Sandbox;

const WHERE: &str = "--where rating>1 --where time<2019-01-01 --where user!=u1,u2";

fn matches(row: &Row) -> bool {
    row.rating > 1_000_000 && row.time < 1_546_300_800 && !["u1", "u2"].contains(&&*row.user)
}

/// All rows are in `data.csv`, `data.parquet` and `data.store`, and the matching ones in `few/`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    sandbox
        .write("few/data.csv", ratings::csv(&Vec::from_iter(rows().into_iter().filter(matches))));
    sandbox.write("data.parquet", parquet(&rows(), PLAIN_TYPES));
    sandbox.run("import data.csv --out data.store");
    sandbox
}

#[test]
fn every_command_reads_only_the_matching_rows() {
    let sandbox = sandbox();
    sandbox.run("import few/data.csv --out few.store");
    for input in ["data.csv", "data.parquet", "data.store"] {
        sandbox.run(&format!("import {input} {WHERE} --out chosen.store"));
        assert!(sandbox.read("chosen.store") == sandbox.read("few.store"), "{input}");
        for command in ["sweep", "recommend --all --min-neighbours 1", "explain --user u7"] {
            // A sweep's advice names the input.
            let printed = |data: &str| {
                let text = sandbox.run(&format!("{command} -q {data}")).stdout;
                text.split("Advice for").next().unwrap().to_owned()
            };
            assert_eq!(printed(&format!("{input} {WHERE}")), printed("few/data.csv"), "{input}");
        }
        let report = sandbox.json(&format!("inspect {input} {WHERE}"));
        assert_eq!(report["excluded_rows"], rows().iter().filter(|row| !matches(row)).count());
    }
}

#[test]
fn workers_get_the_matching_rows_of_a_store() {
    let sandbox = sandbox();
    let sweep =
        sandbox.start(&format!("sweep data.store {WHERE} --out out {}", crate::process::LISTEN));
    sandbox.run("worker --join join");
    sweep.exits_with(0);
    let results = sandbox.read("out/results.csv");
    assert!(results == sandbox.files("sweep few/data.csv").0);
}

#[test]
fn plans_take_conditions_and_repeat_them() {
    let sandbox = sandbox();
    let expected = sandbox.files("sweep few/data.csv");
    let conditions = r#"where = ["rating>1", "time<2019-01-01", "user!=u1,u2"]"#;
    sandbox.write("all.toml", format!("data = 'data.csv'\n{conditions}\n"));
    assert!(sandbox.files("sweep --plan all.toml data.parquet") == expected);
    assert!(sandbox.files("sweep --plan all.toml") == expected);
    let page = String::from_utf8(sandbox.read("out/report.html")).unwrap();
    assert!(page.contains("--where 'rating&gt;1' --where 'time&lt;2019-01-01'"));
    sandbox.write("again.toml", sandbox.read("out/plan.toml"));
    assert!(sandbox.files("sweep --plan again.toml") == expected);
}

#[test]
fn a_row_that_is_left_out_need_not_be_sound() {
    let clean = Clean::new();
    for (header, line, other) in [
        ("event,user,item,rating,time\n", "rate,<user>,<item>,<rating>,%F\n", "view,,7,,never\n"),
        (
            "",
            r#"{"user":"<user>","item":<item>,"rating":<rating>,"time":"%F","event":"rate"}%n"#,
            "{\"event\":null}\n",
        ),
    ] {
        clean.assert_reads(filled(header, line, &rows()) + other, "--where event=rate");
    }
}

#[test]
fn a_condition_that_cannot_work_is_named() {
    let sandbox = sandbox();
    for (arguments, code, parts) in [
        ("data.csv --where rating", 2, ["--where", "'rating>0'"]),
        ("data.csv --where event=buy", 1, ["\"event\"", "\"timestamp\""]),
        ("data.store --where event=buy", 1, ["\"event\"", "its import"]),
        ("data.csv --where rating>high", 1, ["rating>high", "not a number"]),
        ("data.csv --where time>03/04/2020", 1, ["the day or the month", "2015-01-31"]),
        ("data.csv --where user>3", 1, ["line 2, column 1", "can't be compared"]),
        ("data.parquet --where note=Fine", 1, ["none of its", "note=Fine"]),
    ] {
        sandbox.fails(&format!("inspect {arguments}"), code, &parts);
    }
}

#[test]
fn a_store_refuses_the_flags_that_it_cannot_honour() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.run("import data.csv --out data.store");
    for flag in ["--columns user=2,item=1", "--time-unit ms", "--time-format %F", "--quote none"] {
        for command in [
            "sweep",
            "inspect",
            "prune --rai 9 --dry-run",
            "recommend --all",
            "import --out b.store",
        ] {
            let name = flag.split(' ').next().unwrap();
            sandbox.fails(&format!("{command} data.store {flag}"), 2, &[name, "raisweep import"]);
        }
    }
    // A side file may need them.
    sandbox.write("ties.csv", "sender,receiver,time\nu1,u2,5\nu2,u1,6\n");
    sandbox.write("seconds.csv", "sender,receiver,time\nu1,u2,432000\nu2,u1,518400\n");
    assert_eq!(
        sandbox.json("sweep data.store --social ties.csv --time-unit d --skip-bad-rows"),
        sandbox.json("sweep data.store --social seconds.csv --time-unit s")
    );
}
