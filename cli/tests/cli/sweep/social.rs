//! Influencers in a sweep, and the files that give them.

use crate::cluster::same_answer::on_cluster;
use crate::generators::ratings::{HALF_STARS, Shape};
use crate::generators::side_files::write_side_files;
use crate::harness::cells::agree;
use crate::sandbox::{Sandbox, records};

/// Everybody's training mean is 3. To u, the others have similarities of 1, -1 and √½, and their
/// ratings of the hidden x deviate by 2, -1 and -2.
const RATINGS: &str = "u a5 b1 x3\nv a4 b2 x5 d1 z3\nw a1 b5 x2 d4 z3\ny a5 b3 x1 z3";
/// Ties of 0.5, 0.3 and 0.1.
const MESSAGES: &str = "sender,receiver,count\nu,v,5\nu,w,3\nu,y,1\nu,,1\n";
/// 3 + (0.5 × 2 + 0.3 × 1) / (0.5 + 0.3)
const BY_EQ_6: &str = "4.625";

fn sandbox() -> Sandbox {
    let mut csv = String::from("user,item,rating,timestamp\n");
    for (user, ratings) in RATINGS.lines().filter_map(|line| line.split_once(' ')) {
        for (rating, time) in ratings.split(' ').zip(1_500_000_000..) {
            csv += &format!("{user},{},{},{time}\n", &rating[..1], &rating[1..]);
        }
    }
    let sandbox = Sandbox::with_data(csv);
    sandbox.write("messages.csv", MESSAGES);
    sandbox
}

/// The prediction for u, or else the reason for none.
#[track_caller]
fn assert_predicts(sandbox: &Sandbox, flags: &str, expected: &str) {
    let (_, predictions) =
        sandbox.files(&format!("sweep data.csv --min-ratings 2 --rai 1 {flags}"));
    let row = records(&predictions).into_iter().find(|row| row["user"] == "u").unwrap();
    assert!(agree(&(row["prediction"].clone() + &row["reason"]), expected), "{flags}: {row:?}");
}

#[test]
fn an_example_on_paper() {
    let sandbox = sandbox();
    sandbox.write("kinds.csv", "item,category\nx,drama\nx,war\nd,war\nb,comedy\n");
    sandbox.write("likes.csv", "user,category\nu,drama\nw,drama\ny,Drama\nv,war\n");
    sandbox.write("both.csv", "user,category\nu,drama|war\nw,drama|war\ny,drama\nv,war\n");
    for (flags, expected) in [
        ("", BY_EQ_6),
        ("--influencers 1", "5"),
        ("--min-influence 0.3", "5"),
        ("--min-influence 0.5", "no-influencer"),
        // 3 + (1 + 0.3 - 0.2 √½) / (0.8 + 0.1 √½)
        ("--min-influence 0", "4.3306126"),
        // Eq. 8, from w and y: 3 + (0.3 - 0.2 √½) / (0.3 + 0.1 √½)
        ("--categories kinds.csv --interests likes.csv", "3.4277693"),
        ("--categories kinds.csv --interests likes.csv --influencers-per-category 1", "4"),
        // w for drama and v for war; with two in each, w still counts once.
        ("--categories kinds.csv --interests both.csv --influencers-per-category 1", BY_EQ_6),
        ("--categories kinds.csv --interests both.csv --influencers-per-category 2", "4.3306126"),
        // u has rated only a comedy.
        ("--categories kinds.csv", "no-influencer"),
    ] {
        assert_predicts(&sandbox, &format!("--social messages.csv {flags}"), expected);
    }
}

#[test]
fn every_spelling_of_the_communications_gives_the_same_ties() {
    let sandbox = sandbox();
    let edges = |separator: &str, end: &str| {
        let receivers = "v v v v v w w w y stranger".split(' ');
        String::from_iter(receivers.map(|to| format!("u{separator}{to}{end}")))
    };
    for text in [
        edges(",", "\n"),
        edges("\t", "\r\n"),
        edges(",", ",1\n"),
        format!(
            "# Directed graph: who writes to whom\n# FromNodeId\tToNodeId\n{}",
            edges("\t", "\n")
        ),
        format!("% an edge list\n{}", edges(" ", " 1600000000\n")),
        "\u{feff}Our messages\n\nCount;TO;From\n5.0;v;u\n\n3;\"w\";u\n1;y;u\n1;u;u\n".into(),
        r#"{"from":"u","to":"v","count":5}
           {"from":"u","to":"w","count":3}
           {"from":"u","to":"y"}
           {"from":"u","to":null}"#
            .into(),
        // A message reaches each receiver once, with its largest count. Exactly 90 days ago is in.
        "sender,receiver,message,count,date\nu,v,m1,3,2020-01-01\nu,w,m1,2,2020-02-01\n\
         u,v,m1,1,2020-02-01\nu,v,,2,2020-03-01\nu,y,m2,9,2019-12-31\n\
         u,,m3,5,2020-03-01\nother,u,m1,1,2020-03-31\n"
            .into(),
    ] {
        sandbox.write("social", &text);
        assert_predicts(&sandbox, "--social social", BY_EQ_6);
    }
    sandbox.write("social", format!("from,to,weight\n{}", edges(",", ",0.5\n")));
    assert_predicts(&sandbox, "--social social --social-columns count=none", BY_EQ_6);
    sandbox.write("social", "from,to,volume\nu,v,5\n");
    assert!(
        sandbox
            .run("explain data.csv --user u --social social --quiet")
            .stderr
            .contains("\"volume\" is not used")
    );
    sandbox.write("social", "5,v,u\n3,w,u\n2,y2,u\n");
    assert_predicts(
        &sandbox,
        "--social social --social-columns sender=3,receiver=2,count=1",
        BY_EQ_6,
    );
}

#[test]
fn movielens_lists_of_movies_give_categories_and_titles() {
    let sandbox = sandbox();
    for text in [
        "movieId,title,genres\nx,\"X, The\",Drama|War\na,A,drama\n\
         d,D,(no genres listed)\nq,Q,War\n",
        "x::X, The::Drama|War\na::\"A\" again::drama\nd::D::\nq::Q::War\n",
    ] {
        sandbox.write("movies", text);
        let flags = "--social messages.csv --categories movies";
        let said = sandbox.run(&format!("sweep data.csv --min-ratings 2 {flags}")).stderr;
        assert!(
            said.contains("3 of its 4 items are among the 5 in the ratings, in 2 categories"),
            "{said}"
        );
        assert_eq!(
            sandbox.json(&format!("explain data.csv --user u --item x {flags}"))["title"],
            "X, The"
        );
    }
}

#[test]
fn a_threshold_that_leaves_most_without_an_influencer_is_named() {
    let sandbox = sandbox();
    let friends = |user| ["u", "v", "w", "y", "p", "q"].map(|to| format!("{user},{to}\n")).concat();
    sandbox.write("friends.csv", ["u", "v", "w"].map(friends).concat());
    let said = |flags| {
        sandbox
            .run(&format!("sweep data.csv --min-ratings 2 --social friends.csv {flags}"))
            .stdout
            .replace('\n', " ")
    };
    assert!(said("").contains(
        "Most have no influencer: 4 of 4 users. For 3 of them, no tie is stronger than the \
         threshold of 0.18"
    ));
    assert!(!said("--min-influence 0").contains("no influencer"));
}

#[test]
fn bad_files_and_idle_flags_are_named() {
    let sandbox = sandbox();
    sandbox.write("kinds.csv", "item,category\nx,drama\n");
    for (flag, text, parts) in [
        (
            "--social",
            "sender,receiver\n1,2\n",
            &["none of its users is in the ratings", "\"u\""][..],
        ),
        ("--social", "sender,receiver\nu,7.0\n", &["none of its receivers", "\"7.0\""]),
        (
            "--social",
            "sender,receiver,count\nu,v,1\nu,w,-2\n",
            &["line 3, column 3 (count)", "\"-2\""],
        ),
        ("--social", "sender,receiver,time\nu,v,2020-01-01\nu,w,\n", &["line 3", "is empty"]),
        ("--social", "sender,receiver,count\nu,v,4000000000\nu,w,1\n", &["the limit is"]),
        ("--social", "u,v,5\nu,w,3\n", &["no header", "--social-columns"]),
        ("--social", "who,whom\n1,2\n", &["usual name for the sender", "--social-columns"]),
        ("--social", "sender,receiver\n", &["no rows"]),
        ("--social", "from,to\nu,\"v, w\"\nu,y\n", &["\"v, w\" is several users"]),
        ("--social", "from,to,message\nu,v,hi there\n", &["message=none"]),
        ("--social", "from;to;count\nu;v;2.000\n", &["not a whole number", "count=none"]),
        ("--social-window 5 --social", "u,v\n", &["no times"]),
        (
            "--social messages.csv --categories",
            "item,genres\na,war\nb,sf\nx,\"war, sf\"\n",
            &["several categories"],
        ),
        ("--social messages.csv --categories", "item,genres\nx,['war']\n", &["several categories"]),
        ("--social messages.csv --categories", "0,7,war\n1,9,war\n", &["add a header"]),
        ("--social messages.csv --categories", "item,category\n1,war\n", &["none of its items"]),
        ("--social messages.csv --categories", "item,title\nx,X\n", &["name for the category"]),
        (
            "--social messages.csv --categories kinds.csv --interests",
            "u,war\n",
            &["\"war\"", "\"drama\""],
        ),
    ] {
        sandbox.write("bad", text);
        sandbox.fails(&format!("sweep data.csv --min-ratings 2 {flag} bad"), 1, parts);
    }
    for (flags, part) in [
        ("--influencers 5", "it goes with influencers (--social)"),
        ("--categories kinds.csv", "needs --social"),
        ("--social messages.csv --k 5", "--k doesn't apply"),
        ("--social messages.csv --interests kinds.csv", "needs --categories"),
        (
            "--social messages.csv --categories kinds.csv --min-influence 0",
            "--min-influence doesn't apply",
        ),
        ("--social messages.csv --min-influence 18", "below 1"),
        ("--social messages.csv --predictions messages.csv --overwrite", "is also an input"),
    ] {
        sandbox.fails(&format!("sweep data.csv {flags}"), 2, &[part]);
    }
}

#[test]
fn a_social_sweep_has_one_answer_and_its_plan_repeats_it() {
    let shape = Shape { users: 900, items: 60, longest: 60, scale: HALF_STARS };
    let sandbox = Sandbox::with_data(shape.csv(1));
    write_side_files(&sandbox, shape, 1);
    for flags in [
        "--min-influence 0.05 --influencers 4 --social-window 50d --validate",
        "--categories kinds.csv --influencers-per-category 2 --keep-last 3 --rai 30 --controls",
        "--categories kinds.csv --interests likes.csv --holdout after:2017-11-01",
    ] {
        let sweep = format!("sweep data.csv --min-ratings 3 --social messages.csv {flags}");
        let local = sandbox.files(&sweep);
        assert!(records(&local.0)[0]["predicted"].parse::<u32>().unwrap() > 50);
        sandbox.write("plan.toml", sandbox.read("out/plan.toml"));
        assert!(sandbox.files("sweep --plan plan.toml") == local);
        on_cluster(&sandbox, &format!("{sweep} --shards 3"), 2);
        assert!(sandbox.written() == local, "{flags}");
    }
    write_side_files(&sandbox, shape, 2);
    sandbox.fails("sweep --plan plan.toml --out out", 2, &["another run's"]);
}
