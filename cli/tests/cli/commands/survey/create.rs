//! `survey create`: the lists are `recommend`'s, and the handouts are blind.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{CREATE, SHAPE, each, file_text, fill_in, key, text};
use crate::generators::ratings::{DAY, Row, START, csv};
use crate::generators::side_files::write_side_files;
use crate::sandbox::{Sandbox, records};

#[test]
fn a_blind_list_merges_what_recommend_gives_for_each_variant() {
    let sandbox = Sandbox::with_data(SHAPE.csv(1));
    write_side_files(&sandbox, SHAPE, 1);
    for flags in ["--k 10", "--social messages.csv --categories kinds.csv --per-category"] {
        sandbox.remove("s");
        sandbox.run(&format!("{CREATE} --all --top 3 --rai 60 --keep-last 8 {flags} --out s"));
        let key = key(&sandbox, "s");
        assert_eq!(key["variants"], json!(["full", "rai=60d", "last=8"]));
        let lists = ["", "--rai 60", "--keep-last 8"].map(|cut| {
            let line = format!("recommend data.csv --all --top 3 --min-neighbours 1 {flags} {cut}");
            records(sandbox.run(&line).stdout.as_bytes())
        });
        let list = |variant: usize, user: &str| {
            let rows = lists[variant].iter().filter(|row| row["user"] == user);
            BTreeSet::from_iter(rows.map(|row| &*row["item"]))
        };
        assert!(each(&key["participants"]).len() > 20 && each(&key["left_out"]).len() > 0);
        for participant in each(&key["participants"]) {
            for variant in 0..3 {
                let items = each(&participant["items"]);
                let items = items.filter(|item| each(&item["variants"]).any(|own| own == variant));
                let items = BTreeSet::from_iter(items.map(|item| text(&item["id"])));
                assert_eq!(items, list(variant, text(&participant["id"])));
            }
            let sheet =
                records(&sandbox.read(&format!("s/forms/{}.csv", text(&participant["file"]))));
            let asked = each(&participant["items"]).map(|item| text(&item["id"]));
            assert!(asked.eq(sheet.iter().map(|row| &*row["item"])));
        }
        for user in each(&key["left_out"]) {
            assert!((0..3).any(|variant| list(variant, text(user)).is_empty()), "{user}");
        }
    }
}

#[test]
fn the_handouts_depend_on_the_items_alone() {
    // With room for every item, all variants propose the same ones, at other ranks and predictions.
    // Each user rates 20 of 40 items, and pauses for 100 days after the first five.
    let mut rng = fastrand::Rng::with_seed(1);
    let row = |n: i64| Row {
        user: format!("u{}", n / 20),
        item: ((n / 20 + n % 20) % 40).to_string(),
        rating: rng.i64(1..=5) * 1_000_000,
        time: START + n % 20 + if n % 20 < 5 { 0 } else { 100 * DAY },
    };
    let sandbox = Sandbox::with_data(csv(&Vec::from_iter((0..8_000).map(row))));
    let handouts = |cuts: &str| {
        sandbox.remove("s");
        let line =
            format!("survey create data.csv --user u1 --top 40 --min-neighbours 1 --out s {cuts}");
        let printed = sandbox.run(&line).stdout;
        assert!(printed.contains("Merged into full") && printed.contains("can compare nothing"));
        assert_eq!(sandbox.list("s/forms"), ["for-u1.csv", "for-u1.html"]);
        ["csv", "html"].map(|kind| file_text(&sandbox, &format!("s/forms/for-u1.{kind}")))
    };
    let first = handouts("--seed 5 --rai 90,60");
    assert_eq!(first, handouts("--seed 5 --keep-last 18 --min-overlap 5"));
    assert_ne!(first, handouts("--seed 6 --rai 90,60"));

    let drawn = handouts("--rai 60");
    let seed = key(&sandbox, "s")["seed"].to_string();
    assert!(!drawn.concat().contains(&seed));
    assert_ne!(drawn, handouts("--rai 60"));
    assert_eq!(drawn, handouts(&format!("--rai 60 --seed {seed}")));
}

#[test]
fn awkward_ids_and_titles_stay_text_and_come_back() {
    let users = ["../up", "A", "a", "=1+1", "'q", "007", "名前", "tab\there", &"long".repeat(60)];
    let mut rows = SHAPE.rows(1);
    for row in &mut rows {
        let user = row.user[1..].parse::<usize>().unwrap();
        row.user = users.get(user / 3).map_or(row.user.clone(), |id| id.to_string());
        row.item.insert_str(0, ["@", "00"][row.item.len() % 2]);
    }
    let sandbox = Sandbox::with_data(csv(&rows));
    let titles = rows.iter().map(|row| format!("{},\"=<img src=x>\"\"&,\t;\"\n", row.item));
    sandbox.write("titles.csv", format!("item,title\n{}", String::from_iter(titles)));
    let created = sandbox.json(&format!("{CREATE} --all --keep-last 9 --items titles.csv --out s"));

    let count = each(&created["participants"]).len();
    let asked = Vec::from_iter(each(&created["participants"]).map(|one| text(&one["participant"])));
    assert!(users.iter().all(|id| asked.contains(&&*id.replace('\t', "\\t"))), "{asked:?}");
    let names = BTreeSet::from_iter(sandbox.list("s/forms").iter().map(|name| name.to_lowercase()));
    assert_eq!(names.len(), 2 * count);
    for name in sandbox.list("s/forms") {
        assert!(name.is_ascii() && name.len() < 60, "{name}");
        let text = file_text(&sandbox, &format!("s/forms/{name}"));
        if name.ends_with(".html") {
            assert!(text.contains("=&lt;img src=x&gt;") && !text.contains("<img"));
        } else {
            let cells = records(text.as_bytes()).into_iter().flat_map(|row| row.into_values());
            assert!(!cells.into_iter().any(|cell| cell.starts_with(['=', '@'])), "{text}");
        }
    }

    let mut scores = (0..=10).cycle();
    fill_in(&sandbox, || scores.next().unwrap().to_string());
    let analysis = sandbox.json("survey analyse s");
    assert_eq!((each(&analysis["participants"]).len(), &analysis["problems"]), (count, &json!([])));
    for name in sandbox.list("s/answers").iter().map(|name| format!("s/answers/{name}")) {
        let lines = file_text(&sandbox, &name).replace(",'", ",").replace("\n'", "\n");
        sandbox.write(&name, lines.replace("\n00", "\n").replace(",00", ",").replace('\n', "\r\n"));
    }
    assert_eq!(sandbox.json("survey analyse s"), analysis, "after a spreadsheet has saved them");
}

#[test]
fn the_key_is_private_and_no_survey_is_replaced() {
    let sandbox = Sandbox::with_data(SHAPE.csv(1));
    let line = format!("{CREATE} --all --out s");
    sandbox.run(&line);
    let variants = ["full", "rai=365d", "rai=182.5d", "rai=90d", "rai=60d", "rai=30d"];
    assert_eq!(key(&sandbox, "s")["variants"], json!(variants));
    assert_eq!(sandbox.list("s"), ["answers", "forms", "key.json"]);
    assert_eq!(sandbox.path("s/key.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let stored = sandbox.read("s/key.json");
    sandbox.fails(&line, 2, &["s/key.json", "replaces nothing"]);
    assert_eq!(sandbox.read("s/key.json"), stored);
    sandbox.remove("s/key.json");
    sandbox.fails(&line, 2, &["s/forms", "another --out"]);
}

#[test]
fn a_survey_that_cannot_be_made_leaves_nothing() {
    let sandbox = Sandbox::with_data(SHAPE.csv(1));
    for (flags, code, parts) in [
        ("--all --rai 1..12:1", 2, ["at most 12 variants", "are 13"]),
        ("--user nobody", 1, ["no user", "nobody"]),
        ("--all --min-neighbours 500", 1, ["empty: full", "--min-neighbours"]),
    ] {
        sandbox.fails(&format!("survey create data.csv --out s {flags}"), code, &parts);
    }
    assert_eq!(sandbox.list(""), ["data.csv"]);
}
