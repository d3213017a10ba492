//! Lists from the ranked models, against the naive method, the sweep and their explanations.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generators::cuts::cuts;
use crate::generators::events::{Events, event, log};
use crate::generators::ratings::{self, DAY, Row, START, Shape};
use crate::generators::side_files::write_side_files;
use crate::harness::cells::agree;
use crate::oracles::naive_lists::Lists;
use crate::oracles::naive_lists::Ranker::{self, ItemKnn, Popular, TrendKnn, UserKnn};
use crate::oracles::naive_ranking::{HalfLife, by_user, items, quality};
use crate::oracles::naive_split::Cut;
use crate::process::{LISTEN, WORKER};
use crate::sandbox::{Record, Sandbox, records};

fn lists(sandbox: &Sandbox, flags: &str) -> Vec<Record> {
    sandbox.run(&format!("recommend data.csv {flags} --out lists.csv"));
    records(&sandbox.read("lists.csv"))
}

fn of_user<'a>(all: &'a [Record], user: &str) -> Vec<&'a Record> {
    all.iter().filter(|row| row["user"] == user).collect()
}

fn ids<'a>(list: impl IntoIterator<Item = &'a Record>) -> Vec<&'a str> {
    list.into_iter().map(|row| &*row["item"]).collect()
}

#[derive(Debug, Clone, Copy)]
struct Request {
    ranker: Ranker,
    cut: Cut,
    floor: usize,
    applies_to: &'static str,
    half_life: Option<HalfLife>,
    repeats: bool,
    top: usize,
}

impl Request {
    const PLAIN: Self = Self {
        ranker: UserKnn(20),
        cut: Cut::Full,
        floor: 0,
        applies_to: "both",
        half_life: Some(HalfLife::Percent(10)),
        repeats: false,
        top: 10,
    };

    fn flags(self) -> String {
        let Self { ranker, floor, applies_to, top, .. } = self;
        let cut = match self.cut {
            Cut::Full => String::new(),
            cut => {
                format!("{} --keep-at-least {floor} --applies-to {applies_to}", Cut::flags(&[cut]))
            }
        };
        let half_life = self.half_life.map_or("none".into(), HalfLife::word);
        let repeats = if self.repeats { "--repeats" } else { "" };
        format!("--model {ranker} {cut} --half-life {half_life} --top {top} {repeats}")
    }

    /// Checks everybody's list, and a few users' lists on their own, which need no index.
    fn check(self, sandbox: &Sandbox, rows: &[Row]) {
        let whole = by_user(rows);
        let kept = self.cut.rows_kept(&whole, self.floor);
        let training = if self.applies_to == "query" { &whole } else { &kept };
        let queries = if self.applies_to == "training" { &whole } else { &kept };
        let half_life = self.half_life.map(|of| of.milliseconds(training));
        let naive = Lists::new(self.ranker, (training, queries), half_life, self.repeats);

        let flags = self.flags();
        let all = lists(sandbox, &format!("--all {flags}"));
        let mut found = all.iter();
        for (user, own) in &whole {
            let left_out = if self.repeats { BTreeSet::new() } else { items(own) };
            for (rank, (item, score, votes)) in
                (1..).zip(naive.scored_list(user, &left_out, self.top))
            {
                let row = found.next().expect(&flags);
                let cells = ["user", "rank", "item", "neighbours"].map(|column| &*row[column]);
                assert_eq!(cells.join(" "), format!("{user} {rank} {item} {votes}"), "{flags}");
                let score = score as f64 / f64::from(1 << 30);
                assert!(agree(&row["prediction"], &score.to_string()), "{row:?} {score} {flags}");
            }
        }
        assert_eq!(found.next(), None, "{flags}");

        let few = Vec::from_iter(whole.keys().copied().take(6));
        let alone = lists(sandbox, &format!("--user {} {flags}", few.join(" ")));
        assert!(alone.iter().eq(all.iter().filter(|row| few.contains(&&*row["user"]))), "{flags}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    })]

    #[test]
    fn any_small_request_is_exact(
        (users, items, longest, share_of_repeats) in
            (20..90usize, prop_oneof![4..40usize, 60..300usize], 5..60usize, 0..60usize),
        (seed, is_log, repeats) in (any::<u64>(), any::<bool>(), prop::bool::weighted(0.3)),
        (cuts, place, floor) in (cuts(), 0..12usize, prop_oneof![Just(0), 1..8usize]),
        half_life in prop::option::of(prop_oneof![
            (1..200i64).prop_map(HalfLife::Days),
            (1..100usize).prop_map(HalfLife::Percent),
        ]),
        (model, k) in (0..5usize, prop::sample::select(&[1, 3, 12, 500][..])),
        top in prop::sample::select(&[1, 3, 10, 70][..]),
        applies_to in prop::sample::select(&["both", "both", "training", "query"][..]),
    ) {
        let rows = Events { users, items, longest, repeats: share_of_repeats }.rows(seed);
        let ranker = [UserKnn(k), TrendKnn(k), ItemKnn(k), ItemKnn(k), Popular][model];
        let cut = cuts.get(place).filter(|cut| !matches!(cut, Cut::Control(_)));
        let cut = cut.copied().unwrap_or(Cut::Full);
        let sandbox = Sandbox::with_data(if is_log { log(&rows) } else { ratings::csv(&rows) });
        Request { ranker, cut, floor, applies_to, half_life, repeats, top }.check(&sandbox, &rows);
    }
}

#[test]
fn dense_and_sparse_data_are_exact() {
    for (users, items, longest) in [(1_100, 300, 120), (2_200, 4_000, 25)] {
        let rows = Events { users, items, longest, repeats: 5 }.rows(1);
        let sandbox = Sandbox::with_data(log(&rows));
        let aged = Request { cut: Cut::Age(90), applies_to: "training", ..Request::PLAIN };
        for request in [Request::PLAIN, aged, Request { ranker: ItemKnn(9), ..aged }] {
            request.check(&sandbox, &rows);
        }
    }
}

/// Far more users tie than are needed, so the search stops among them. One user has had more of the
/// popular items than are kept in order.
#[test]
fn many_ties_and_a_user_with_nearly_every_item_are_exact() {
    let own = |user: i64| [user % 100, 100 + user % 1_103].map(|item| event(user, item, 5));
    let fan = (0..1_195).map(|item| event("0-fan", item, 2));
    let rows = Vec::from_iter((0..5_000).flat_map(own).chain(fan));
    let sandbox = Sandbox::with_data(log(&rows));
    Request::PLAIN.check(&sandbox, &rows);
    Request { ranker: Popular, half_life: None, ..Request::PLAIN }.check(&sandbox, &rows);
}

/// With this many items, a sieve chooses the votes that are counted.
#[test]
fn a_large_catalogue_is_exact() {
    let mut rows = Events { users: 150, items: 400, longest: 60, repeats: 5 }.rows(2);
    let rare = (0..33_000).map(|item| event(format!("v{}", item % 20), format!("rare{item}"), 9));
    rows.extend(rare.chain((0..20).map(|user| event(format!("v{user}"), user, 3))));
    let sandbox = Sandbox::with_data(log(&rows));
    for (half_life, top) in [(None, 10), (Some(HalfLife::Days(4)), 3)] {
        Request { ranker: UserKnn(50), half_life, top, ..Request::PLAIN }.check(&sandbox, &rows);
    }
}

#[test]
fn a_history_too_long_to_count_its_votes_in_passing_gets_them_counted() {
    let own = (0..33_000).map(|item| event("bot", item, 1));
    let others = ["0", "1", "2", "!new"].map(|item| event("friend", item, 2));
    let sandbox = Sandbox::with_data(log(&Vec::from_iter(own.chain(others))));
    let list = lists(&sandbox, "--user bot --model item-knn:3 --half-life none");
    // Each of the three shared items votes 1 / sqrt(2).
    let cells = ["item", "prediction", "neighbours"].map(|column| &*list[0][column]);
    assert_eq!((list.len(), cells), (1, ["!new", "2.12132034", "3"]));
}

#[test]
fn lists_have_the_quality_that_the_sweep_reports() {
    let (rows, opens) = (Events::SMALL.rows(3), START + 300 * DAY);
    let (training, tests): (Vec<_>, Vec<_>) =
        rows.iter().cloned().partition(|row| row.time <= opens);
    let sandbox = Sandbox::with_data(log(&training));
    sandbox.write("whole.csv", log(&rows));
    let (training, tests) = (by_user(&training), by_user(&tests));
    for model in ["user-knn:9", "trend-knn:9", "item-knn:5", "popular"] {
        for setting in ["--rai 40", "--max-age 90 --applies-to training", "--half-life 10%"] {
            let flags = format!("--model {model} {setting}");
            let sweep = format!("sweep whole.csv --holdout after:{opens} {flags}");
            let mut cases = records(&sandbox.ranking_files(&sweep).1);
            cases.retain(|case| case["setting"] != "full");
            assert!(cases.iter().filter(|case| case["hit_rate"] == "1").count() > 20, "{flags}");
            let all = lists(&sandbox, &format!("--all {flags}"));
            for case in cases {
                let user = &*case["user"];
                let relevant = &items(&tests[user]) - &items(&training[user]);
                let [ndcg, ..] = quality(&ids(of_user(&all, user)), &relevant, 10);
                assert!(agree(&case["ndcg"], &(ndcg as f64 / 1e9).to_string()), "{case:?}");
            }
        }
    }
}

#[test]
fn flags_imply_their_model_and_a_cut_turns_fading_off() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    write_side_files(&sandbox, Shape::SMALL, 1);
    for (flags, model, half_life) in [
        ("", "trend-knn:500", Some("5%")),
        ("--categories kinds.csv --repeats", "trend-knn:500", Some("5%")),
        ("--model item-knn", "item-knn:100", Some("5%")),
        ("--rai 60", "trend-knn:500", None),
        ("--rai 60 --half-life 9d", "trend-knn:500", Some("9d")),
        ("--half-life none", "trend-knn:500", None),
        ("--k all", "pearson", None),
        ("--neighbours raters", "pearson", None),
        ("--drift", "pearson", None),
        ("--social messages.csv", "pearson", None),
    ] {
        for command in ["recommend", "explain"] {
            let found = sandbox.json(&format!("{command} data.csv --user u1 {flags}"));
            let found = (found["model"].as_str(), found["half_life"].as_str());
            assert_eq!(found, (Some(model), half_life), "{command} {flags}");
        }
    }
    assert_eq!(sandbox.json("recommend data.csv --all --min-neighbours 2")["model"], "pearson");
    for (flags, part) in [
        ("--model user-knn --k 5", "--k doesn't apply"),
        ("--model pearson --half-life 5%", "--half-life doesn't apply"),
        ("--drift --repeats", "--repeats doesn't apply"),
        ("--model popular --min-neighbours 2", "goes with --model pearson"),
        ("--model popular --social messages.csv", "goes with --model pearson"),
        ("--model popular,item-knn", "one model"),
        ("--half-life 2%,5%", "one value"),
        ("--applies-to query", "needs a cut"),
    ] {
        sandbox.fails(&format!("recommend data.csv --all {flags}"), 2, &[part]);
    }
}

#[test]
fn an_unknown_user_gets_the_popular_list_unless_nobody_is_known() {
    let mut rows = Events::SMALL.rows(2);
    rows.push(event("loner", "unshared", 1));
    let sandbox = Sandbox::with_data(log(&rows));
    let said = sandbox.run("recommend data.csv --user new loner =x --out lists.csv").stderr;
    assert!(said.contains(r#"unknown users "new", "=x""#), "{said}");
    let all = records(&sandbox.read("lists.csv"));
    let popular = lists(&sandbox, "--user loner --model popular");
    assert_eq!((all.len(), &*all[0]["user"]), (30, "new"));
    for user in ["new", "loner", "'=x"] {
        assert_eq!(ids(of_user(&all, user)), ids(&popular));
    }
    assert!(all.iter().all(|row| row["prediction"] == "0" && row["neighbours"] == "0"));
    sandbox.fails("recommend data.csv --user new other", 1, &["there is no user \"new\""]);
    sandbox.fails("explain data.csv --user new", 1, &["there is no user \"new\""]);
}

#[test]
fn an_age_limit_that_leaves_no_row_leaves_no_list() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(5));
    write_side_files(&sandbox, Shape::SMALL, 5);
    for model in ["trend-knn", "item-knn", "popular", "pearson"] {
        for flags in ["--all", "--user u1 --categories kinds.csv --per-category"] {
            let line =
                format!("recommend data.csv --model {model} {flags} --max-age 1d --as-of now");
            assert_eq!(sandbox.json(&line)["users_with_list"], 0, "{line}");
        }
    }
    sandbox.fails("recommend data.csv --all --as-of now", 2, &["needs --max-age"]);
}

#[test]
fn items_on_offer_and_interests_narrow_the_whole_list() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(5));
    write_side_files(&sandbox, Shape::SMALL, 5);
    let offered = Vec::from_iter((0..Shape::SMALL.items).step_by(2).map(|item| item.to_string()));
    sandbox.write("items.txt", offered.join("\n"));
    let likes = records(&sandbox.read("likes.csv"));
    let flags = "--all --model user-knn:2 --categories kinds.csv --interests likes.csv";
    let mut whole = lists(&sandbox, &format!("{flags} --top 10000"));
    whole.retain(|row| offered.contains(&row["item"]));
    let narrowed = lists(&sandbox, &format!("{flags} --items items.txt --top 3"));
    let by_interest = lists(&sandbox, &format!("{flags} --items items.txt --top 3 --per-category"));
    assert!(likes.len() > 50 && by_interest.iter().any(|row| row["neighbours"] == "0"));
    for like in likes {
        let (user, category) = (&like["user"], &like["category"]);
        let own = || of_user(&whole, user).into_iter();
        assert_eq!(ids(of_user(&narrowed, user)), ids(own().take(3)));
        let found =
            of_user(&by_interest, user).into_iter().filter(|row| row["category"] == *category);
        assert_eq!(ids(found), ids(own().filter(|row| row["category"].contains(category)).take(3)));
    }
}

#[test]
fn an_explanations_votes_add_up_to_the_listed_score() {
    let sandbox = Sandbox::with_data(Events::SMALL.log(4));
    for flags in [
        "--model user-knn:30 --half-life 50d",
        "--model item-knn:9 --half-life 50d",
        "--model user-knn:30 --rai 60",
        "--model popular",
    ] {
        for row in lists(&sandbox, &format!("--user u1 u2 u3 --top 3 {flags}")) {
            let line =
                format!("explain data.csv --user {} --item {} {flags}", row["user"], row["item"]);
            let (found, mut sum) = (sandbox.json(&line), 0.0);
            let votes = found["neighbours"].as_array().unwrap();
            for vote in votes {
                let [weight, age, fade, adds] = ["weight", "age_days", "fade", "contribution"]
                    .map(|key| vote[key].as_f64().unwrap());
                let steps = found["half_life_days"].as_f64().map_or(0.0, |days| 16.0 * age / days);
                assert!((fade - (-(steps + 1e-6).floor() / 16.0).exp2()).abs() < 1e-6, "{vote}");
                assert!((adds - weight * fade).abs() < 1e-6, "{vote}");
                sum += adds;
            }
            assert!(agree(&sum.to_string(), &row["prediction"]), "{line}");
            assert!(agree(&found["prediction"].to_string(), &row["prediction"]), "{line}");
            assert_eq!(votes.len().to_string(), row["neighbours"], "{line}");
        }
    }
}

#[test]
fn an_explanation_shows_each_vote_in_words() {
    let rows = [("u", "a", 0), ("v", "a", 0), ("v", "b", 10), ("v", "c", 20), ("v", "d", 20)];
    let sandbox = Sandbox::with_data(log(&rows.map(|(user, item, day)| event(user, item, day))));
    let said = |flags| {
        let text =
            sandbox.run(&format!("explain data.csv --user u --half-life 10d {flags}")).stdout;
        Vec::from_iter(text.split_whitespace()).join(" ")
    };
    for (flags, part) in [
        ("--item b --model user-knn", "v 1 0.5000 10.0 0.5000 0.2500 Score: 0.2500."),
        // The mean fade is 0.6, so the trend of b is (0.5 + 3 * 0.6) / 4.
        ("--item b", "v 1 0.5000 10.0 0.5750 0.2875 Score: 0.2875."),
        ("--item a", "never listed, since the user already has it"),
        ("--item b --model item-knn", "a 0.7071 0.0 1.0000 0.7071 Score: 0.7071."),
        ("", "The user has 1 neighbour:"),
    ] {
        assert!(said(flags).contains(part), "{}", said(flags));
    }
}

#[test]
fn workers_give_the_local_bytes() {
    let sandbox = Sandbox::with_data(Events { users: 700, ..Events::SMALL }.log(6));
    sandbox.write("old.csv", "user,item\nu1,0\nnew,0\nnew,1\n");
    let users = Vec::from_iter((0..600).map(|user| format!("u{user}"))).join(" ");
    for flags in ["--exclude old.csv", "--model item-knn --rai 30 --applies-to query"] {
        let command = format!("recommend data.csv --user new {users} {flags} --out");
        sandbox.run(&format!("RAISWEEP_SIMD=portable {command} local.csv --threads 1"));
        sandbox.remove("join");
        let worker = sandbox.start(WORKER);
        sandbox.start(&format!("{command} cluster.csv {LISTEN}")).exits_with(0);
        worker.exits_with(0);
        assert!(sandbox.read("cluster.csv") == sandbox.read("local.csv"));
        assert_eq!(records(&sandbox.read("local.csv")).len(), 6_010);
    }
}
