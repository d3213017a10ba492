//! Lists of predicted ratings, against the naive method, the sweep and each other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::generators::ratings::{self, HALF_STARS, HUNDREDTHS, Row, STARS, Shape};
use crate::generators::side_files::write_side_files;
use crate::harness::cells::agree;
use crate::oracles::naive::{Model, Options};
use crate::oracles::naive_split::{Cut, Holdout, Split, histories};
use crate::process::{LISTEN, WORKER};
use crate::sandbox::{Record, Sandbox, records};

const EVERYTHING: &str = "--top 10000 --min-neighbours 1";

fn lists(sandbox: &Sandbox, flags: &str) -> Vec<Record> {
    records(
        sandbox.run(&format!("recommend data.csv --all --model pearson {flags}")).stdout.as_bytes(),
    )
}

fn number(row: &Record, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// Checks some users' whole lists, before clipping: both as part of all lists, and alone.
fn check_against_naive(rows: &[Row], users: &[&str], k: Option<usize>, options: Options) {
    let (sandbox, whole) = (Sandbox::with_data(ratings::csv(rows)), histories(rows));
    let model = Model::new(&Cut::Rai(30).apply(&whole, rows, 2), (-1e3, 1e3), options);
    let flags = format!(
        "--rai 30 --keep-at-least 2 --scale -1000..1000 --k {} {} {EVERYTHING}",
        k.map_or("all".into(), |k| k.to_string()),
        options.flags(),
    );
    let (all, items) =
        (lists(&sandbox, &flags), BTreeSet::from_iter(rows.iter().map(|row| &row.item)));
    let mut listed = 0;
    for &user in users {
        let is_new = |item: &&&String| whole[user].iter().all(|row| row.item != ***item);
        let predict = |&item: &&String| {
            let case = Row { user: user.into(), item: item.clone(), rating: 0, time: 0 };
            Some((item.clone(), model.predict(&case, &[k.unwrap_or(usize::MAX)])[0].ok()?))
        };
        let expected: BTreeMap<_, _> = items.iter().filter(is_new).filter_map(predict).collect();
        let list = Vec::from_iter(all.iter().filter(|row| row["user"] == user).cloned());
        assert_eq!(list.len(), expected.len(), "{user} {flags}");
        for (row, rank) in list.iter().zip(1..) {
            let (value, neighbours) = expected[&row["item"]];
            assert!(agree(&row["prediction"], &value.to_string()), "{row:?} {value} {flags}");
            assert_eq!(
                [number(row, "neighbours"), number(row, "rank")],
                [neighbours as f64, rank.into()]
            );
        }
        assert!(list.is_sorted_by(|a, b| number(a, "prediction") > number(b, "prediction") - 1e-7));
        sandbox.run(&format!("recommend data.csv --user {user} {flags} --out one.csv"));
        assert_eq!(records(&sandbox.read("one.csv")), list);
        listed += list.len();
    }
    assert!(listed > 0, "{flags}");
}

#[test]
fn lists_agree_with_the_naive_method() {
    for (seed, scale) in [(1, STARS), (2, HUNDREDTHS)] {
        // Dense enough for panels, and too sparse for them.
        for (users, items, longest) in [(200, 40, 60), (300, 200, 30)] {
            let rows = Shape { users, items, longest, scale }.rows(seed);
            for (k, is_global, min_overlap, similarity, shrink) in [
                (None, false, 1, "centred-cosine", 0),
                (Some(3), false, 2, "paper", 0),
                (Some(9), true, 1, "paper", 5),
            ] {
                let users = ["u0", "u1", "u2", "u3", "u4", "u5", "u6", "u7", "u17", "u99"];
                check_against_naive(
                    &rows,
                    &users,
                    k,
                    Options { is_global, min_overlap, similarity, shrink },
                );
            }
        }
    }
}

#[test]
fn rare_items_get_their_best_raters_among_very_many_neighbours() {
    let mut rows = Shape { users: 2_000, items: 12, longest: 30, scale: STARS }.rows(3);
    for (at, row) in rows.iter_mut().enumerate().filter(|(at, _)| at % 40 == 0) {
        row.item = format!("rare{}", at % 1_600);
    }
    for k in [Some(1), Some(2), None] {
        check_against_naive(&rows, &["u3", "u4", "u5", "u6"], k, Options::USUAL);
    }
}

#[test]
fn a_few_ratings_off_the_scale_leave_lists_exact() {
    let rows = Shape { users: 200, items: 40, longest: 60, scale: STARS }.rows(6);
    let rows = ratings::with_strays(rows, 300);
    for k in [None, Some(3)] {
        check_against_naive(&rows, &["u0", "u1", "u2", "u3", "u99"], k, Options::USUAL);
    }
}

#[test]
fn an_item_that_nearly_everybody_rated_leaves_lists_exact() {
    let mut rows = Shape { users: 500, items: 1_500, longest: 8, scale: STARS }.rows(7);
    let newest = rows.chunk_by(|a, b| a.user == b.user).map(|own| own[own.len() - 1].clone());
    let of_hub = |(row, at): (Row, i64)| {
        let rating = (1 + at % 5) * 1_000_000;
        (at % 9 > 0).then(|| Row { item: "hub".into(), rating, ..row })
    };
    rows.extend(Vec::from_iter(newest.zip(0..).filter_map(of_hub)));
    let users = Vec::from_iter((0..12).map(|user| format!("u{user}")));
    let users = Vec::from_iter(users.iter().map(String::as_str));
    check_against_naive(&rows, &users, None, Options::USUAL);

    // With shards, each user's neighbours are summed one by one.
    let sandbox = Sandbox::with_data(ratings::csv(&rows));
    sandbox.write("items.txt", String::from_iter((0..700).map(|item| format!("{}\n", 2 * item))));
    let flags = "--top 3 --min-neighbours 2";
    let pair = |row: &Record| format!("{},{}\n", row["user"], row["item"]);
    sandbox.write("old.csv", String::from_iter(lists(&sandbox, flags).iter().map(pair)));
    for more in ["", "--rai 30", "--items items.txt", "--exclude old.csv"] {
        let whole = lists(&sandbox, &format!("{flags} {more}"));
        assert!(whole.len() > 500, "{more}");
        assert!(whole == lists(&sandbox, &format!("{flags} {more} --shards 2")), "{more}");
    }
}

#[test]
fn users_served_together_get_the_lists_that_they_get_alone() {
    let rows = Shape { users: 600, items: 80, longest: 70, scale: HALF_STARS }.rows(5);
    let sandbox = Sandbox::with_data(ratings::csv(&rows));
    let offered =
        BTreeSet::from_iter(rows.iter().step_by(200).map(|row| format!("{}\n", row.item)));
    sandbox.write("items.txt", String::from_iter(offered));
    for flags in ["--items items.txt --top 80", "--min-neighbours 40 --top 80 --rai 30", "--drift"]
    {
        let all = lists(&sandbox, flags);
        assert!(all.len() > 600, "{flags}");
        for user in ["u0", "u1", "u2", "u17", "u99", "u599"] {
            sandbox.run(&format!(
                "recommend data.csv --user {user} --model pearson {flags} --out one.csv"
            ));
            let list = Vec::from_iter(all.iter().filter(|row| row["user"] == user).cloned());
            assert_eq!(records(&sandbox.read("one.csv")), list, "{user} {flags}");
        }
    }
}

#[test]
fn the_order_is_by_unclipped_prediction_then_neighbours_then_id() {
    let mut csv = String::from("user,item,rating,timestamp\n");
    // All have a mean of 3, but for u, whose pruned rating of `old` still rules it out.
    for (user, ratings) in [
        ("u", "a=5 b=4"),
        ("v", "a=5 b=1 high=5 z=4 c=4 d=4 old=5 e=1 f=1 g=1 h=2"),
        ("w", "a=5 b=1 z=4 e=2"),
    ] {
        ratings
            .split(' ')
            .for_each(|one| csv += &format!("{user},{},1600000000\n", one.replace('=', ",")));
    }
    let sandbox = Sandbox::with_data(csv + "u,old,1,1500000000\n");
    let top = |flags: &str| {
        let rows = lists(&sandbox, &format!("--rai 60 {flags}"))
            .into_iter()
            .filter(|row| row["user"] == "u");
        Vec::from_iter(rows.map(|row| format!("{}={}", row["item"], row["prediction"]))).join(" ")
    };
    assert_eq!(top("--min-neighbours 1 --top 5"), "high=5 z=5 c=5 d=5 h=3.5");
    assert_eq!(top("--min-neighbours 2"), "z=5 e=3");
    sandbox.write("items.txt", "d\nh\nnobody\n");
    assert_eq!(top("--min-neighbours 1 --items items.txt"), "d=5 h=3.5");
}

#[test]
fn lists_and_explanations_give_the_sweeps_predictions() {
    let shape = Shape { users: 150, items: 30, longest: 50, scale: HALF_STARS };
    let mut rows = shape.rows(4);
    let mut seen = BTreeSet::new();
    rows.retain(|row| seen.insert((row.user.clone(), row.item.clone())));
    let sandbox = Sandbox::with_data(ratings::csv(&Vec::from_iter(
        Split::new(&rows, Holdout::Last(1), 1).training.into_values().flatten().cloned(),
    )));
    sandbox.write("whole.csv", ratings::csv(&rows));
    write_side_files(&sandbox, shape, 4);
    for flags in [
        "--rai 20 --k 5",
        "--rai full --drift",
        "--max-age 100 --k 30 --neighbours global",
        "--keep-last 9 --social messages.csv --min-influence 0.05",
        "--rai 20 --social messages.csv --categories kinds.csv --influencers-per-category 2",
        "--window 60 --social messages.csv --categories kinds.csv --interests likes.csv",
    ] {
        let (_, swept) =
            sandbox.files(&format!("sweep whole.csv --min-ratings 1 --holdout last {flags}"));
        let key = |row: &Record| (row["user"].clone(), row["item"].clone());
        let listed = lists(&sandbox, &format!("{flags} {EVERYTHING}"));
        let listed: HashMap<_, _> =
            listed.iter().map(|row| (key(row), row["prediction"].as_str())).collect();
        let cases = Vec::from_iter(
            records(&swept)
                .into_iter()
                .filter(|row| !["full", "drift-untimed"].contains(&&*row["setting"])),
        );
        assert!(cases.iter().any(|case| case["reason"].is_empty()), "{flags}");
        for (at, case) in cases.iter().enumerate() {
            let expected = if case["neighbours"] == "0" { "" } else { &case["prediction"] };
            assert_eq!(listed.get(&key(case)).copied().unwrap_or_default(), expected, "{flags}");
            if at % 12 == 0 && rows.iter().filter(|row| row.user == case["user"]).count() > 1 {
                check_explanation(&sandbox, flags, case);
            }
        }
    }
}

fn check_explanation(sandbox: &Sandbox, flags: &str, case: &Record) {
    let found = sandbox
        .json(&format!("explain data.csv --user {} --item {} {flags}", case["user"], case["item"]));
    assert_eq!(found["reason"].as_str().unwrap_or_default(), case["reason"], "{flags}");
    let shares = found["neighbours"].as_array().unwrap();
    assert_eq!(shares.len().to_string(), case["neighbours"]);
    if let Some(prediction) = found["prediction"].as_f64() {
        let product = |share: &serde_json::Value| {
            share["weight"].as_f64().unwrap() * share["deviation"].as_f64().unwrap()
        };
        let others =
            found["terms"].as_object().unwrap().iter().filter(|term| term.0 != "neighbours");
        let sum = others
            .map(|term| term.1.as_f64().unwrap())
            .chain(shares.iter().map(product))
            .sum::<f64>();
        assert!(
            agree(&sum.clamp(0.5, 5.0).to_string(), &case["prediction"])
                && prediction == number(case, "prediction")
        );
    }
}

#[test]
fn an_explanation_shows_the_pauses_and_the_cut() {
    let sandbox = Sandbox::with_data(
        "user,item,rating,date\nu,a,1,2020-01-01\nu,b,2,2020-01-01\nu,c,5,2020-04-10\n\
         u,d,3,2020-04-20\nv,c,4,2020-01-01\nv,d,1,2020-01-01\nv,e,4,2020-01-01\n",
    );
    let said = sandbox.run("explain data.csv --user u --item e --rai 60 --model pearson").stdout;
    let lines =
        Vec::from_iter(said.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert_eq!(
        lines[2..7],
        [
            "2020-01-01 to 2020-01-01 2 ratings, mean 1.50 dropped",
            "======== the cut, at a pause of 100.0 days ========",
            "2020-04-10 to 2020-04-10 1 rating, mean 5.00 kept",
            "| a pause of 10.0 days",
            "2020-04-20 to 2020-04-20 1 rating, mean 3.00 kept",
        ]
    );
    assert!(said.contains("mean +4.0000, neighbours +1.0000 = 5.0000."), "{said}");
}

#[test]
fn each_interest_gets_the_best_of_its_items() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(5));
    write_side_files(&sandbox, Shape::SMALL, 5);
    let flags = "--categories kinds.csv --interests likes.csv";
    let (all, mut expected) = (lists(&sandbox, &format!("{flags} {EVERYTHING}")), Vec::new());
    for like in BTreeSet::from_iter(
        records(&sandbox.read("likes.csv"))
            .into_iter()
            .map(|row| (row["user"].clone(), row["category"].clone())),
    ) {
        let own =
            all.iter().filter(|row| row["user"] == like.0 && row["category"].contains(&like.1));
        expected.extend(
            own.zip(1..=2)
                .map(|(row, rank)| format!("{} {} {rank} {}", like.0, like.1, row["item"])),
        );
    }
    let found = lists(&sandbox, &format!("{flags} --per-category --top 2 --min-neighbours 1"));
    let line =
        |row: &Record| ["user", "category", "rank", "item"].map(|column| &*row[column]).join(" ");
    assert!(expected.len() > 50 && Vec::from_iter(found.iter().map(line)) == expected);
}

#[test]
fn printed_lists_are_one_document_however_many_blocks_they_come_in() {
    let sandbox = Sandbox::with_data(Shape { users: 90, ..Shape::SMALL }.csv(2));
    let titles = [("1", "Two\nlines ]"), ("2", ""), ("3", "Three")];
    let line = |(item, title)| format!("{}\n", serde_json::json!({ "item": item, "title": title }));
    sandbox.write("items.jsonl", titles.map(line).concat());
    for (flags, has_rows) in [("--min-neighbours 1", true), ("--min-neighbours 999", false)] {
        let command = format!("recommend data.csv --all --top 10000 --items items.jsonl {flags}");
        let json = sandbox.run(&format!("{command} --json --out lists.csv")).stdout;
        assert_eq!(sandbox.run(&command).stdout.as_bytes(), sandbox.read("lists.csv"));

        let document: serde_json::Value = json.parse().unwrap();
        assert_eq!(json, format!("{document:#}\n"));
        let rows = records(&sandbox.read("lists.csv"));
        let users = BTreeSet::from_iter(rows.iter().map(|row| &row["user"]));
        assert_eq!(document["recommendations"].as_array().unwrap().len(), rows.len());
        assert_eq!(document["users_with_list"], users.len());
        assert_eq!(users.len() > 20, has_rows);
    }
}

#[test]
fn workers_give_the_local_bytes() {
    let shape = Shape { users: 700, items: 90, longest: 60, scale: STARS };
    let sandbox = Sandbox::with_data(shape.csv(6));
    write_side_files(&sandbox, shape, 6);
    sandbox.write("items.csv", "item,title\n1,=1+1\n2,Two\n3,Three\n40,Forty\n");
    for flags in [
        "--rai 30 --k 4 --items items.csv",
        "--drift",
        "--social messages.csv --categories kinds.csv --per-category",
    ] {
        let command = format!("recommend data.csv --all {flags} --out");
        sandbox.run(&format!("RAISWEEP_SIMD=portable {command} local.csv --threads 1"));
        sandbox.remove("join");
        let workers = [(); 2].map(|()| sandbox.start(WORKER));
        workers.iter().for_each(|worker| worker.wait_to_say("Waiting: there is no join file"));
        sandbox.start(&format!("{command} cluster.csv {LISTEN}")).exits_with(0);
        drop(workers.map(|worker| worker.exits_with(0)));
        let (local, rows) = (sandbox.read("local.csv"), records(&sandbox.read("cluster.csv")));
        assert!(sandbox.read("cluster.csv") == local && rows.len() > 500);
        assert!(!flags.contains("items") || rows.iter().any(|row| row["title"] == "'=1+1"));
        sandbox.run(&format!("{command} lists.parquet"));
        assert_eq!(sandbox.parquet("lists.parquet").num_rows(), rows.len());
    }
}

#[test]
fn bad_requests_are_named() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.write("notes.csv", "mine");
    for (flags, code, part) in [
        ("--user u1 nobody --model pearson", 1, "there is no user \"nobody\""),
        ("--all --rai 30,60", 2, "one cut with one value"),
        ("--all --k 5,9", 2, "one value"),
        ("--all --k 5 --min-neighbours 6", 2, "no item can have"),
        ("--all --per-category", 2, "needs --categories"),
        ("--all --top 10001", 2, "at most 10000"),
        ("--all --out data.csv --overwrite", 2, "is also an input"),
        ("--all --out notes.csv", 2, "--overwrite"),
        ("--all --out lists.json", 2, ".parquet"),
    ] {
        sandbox.fails(&format!("recommend data.csv {flags}"), code, &[part]);
    }
    sandbox.fails("explain data.csv --user u1 --item 007", 1, &["there is no item \"007\""]);
}
