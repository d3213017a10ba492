//! Cases small enough to check on paper, most of them faults that other tools have had.

use crate::sandbox::{Record, Sandbox, records};

/// From `u{a=5,b=1} v{a=4,t=1}`. Later, `u` rates `t`, and the others an item of their own.
fn histories(text: &str, hidden: u8) -> Sandbox {
    let mut rows = String::new();
    for (user, ratings) in text.split(' ').filter_map(|one| one.strip_suffix('}')?.split_once('{'))
    {
        for (item, rating) in ratings.split(',').filter_map(|one| one.split_once('=')) {
            rows += &format!("{user},{item},{rating},1600000000\n");
        }
        let (item, rating) =
            if user == "u" { ("t".into(), hidden) } else { (format!("own-{user}"), 3) };
        rows += &format!("{user},{item},{rating},1700000000\n");
    }
    Sandbox::with_data(rows)
}

fn predictions(sandbox: &Sandbox, flags: &str) -> Vec<Record> {
    records(&sandbox.files(&format!("sweep data.csv --min-ratings 1 --rai full {flags}")).1)
}

/// `u`'s prediction, or the reason for none.
fn outcome(sandbox: &Sandbox, flags: &str) -> String {
    let case = predictions(sandbox, flags).into_iter().find(|case| case["user"] == "u").unwrap();
    format!("{}{}", case["prediction"], case["reason"])
}

#[test]
fn each_case_has_its_value() {
    for (ratings, flags, expected) in [
        ("u{a=3.3,b=3.3,c=3.3,d=3.3,e=3.3,f=3.3} v{a=5,b=1,t=2}", "", "no-neighbour"),
        ("u{a=0,b=0,c=0} v{a=5,b=1,t=2}", "", "no-neighbour"),
        ("u{a=5,b=1} v{a=3.3,b=3.3,t=3.3}", "", "no-neighbour"),
        // Similarities of 20/29 and 1: 10/3 + (20/29 * -7/3 + 1 * 1/2) / (20/29 + 1).
        ("u{a=4,b=5,c=1} v{a=5,b=4,t=1} w{a=4,x=1,y=5,t=4}", "", "2.67687075"),
        ("u{a=5,b=1} v{a=4,c=1,t=1}", "", "2"),
        ("u{a=5,b=1} v{a=4,c=1,t=1}", "--min-overlap 2", "no-neighbour"),
        ("u{a=5,b=1} v{a=5,b=1,c=3} w{a=5,b=2,t=5}", "--k 1", "4"),
        ("u{a=5,b=1} v{a=5,b=1,c=3} w{a=5,b=2,t=5}", "--k 1 --neighbours global", "no-neighbour"),
        ("u{a=5,b=1} v{c=4,t=2}", "", "no-neighbour"),
        ("u{a=5,b=1} v{a=4,b=2}", "", "unseen-item"),
        ("u{} v{a=4,t=2}", "", "no-history"),
        ("u{a=5,b=4} v{a=3,b=1,t=5}", "", "5"),
        ("u{a=5,b=4} v{a=3,b=1,t=5}", "--scale=-10..10", "6.5"),
        ("u{a=-1,b=-5} v{a=-2,c=-5,t=-5}", "--scale -10..10", "-4"),
        // Both weigh 1: first the larger overlap wins, then the lower id.
        ("u{a=5,b=1} v{a=5,c=1,t=3} w{a=5,b=1,c=2,t=4}", "--k 1", "4"),
        ("u{a=5,b=1} w{a=5,c=2,t=2} v{a=5,c=1,t=3}", "--k 1", "3"),
    ] {
        assert_eq!(outcome(&histories(ratings, 3), flags), expected, "{ratings} {flags}");
    }
}

#[test]
fn the_hidden_value_reaches_no_prediction() {
    for hidden in 1..=5 {
        assert_eq!(outcome(&histories("u{a=4,b=2} v{a=2,b=4,t=5}", hidden), ""), "no-neighbour");
        assert_eq!(outcome(&histories("u{a=5,b=1} v{a=4,c=1,t=1}", hidden), ""), "2");
    }
}

#[test]
fn without_predictions_there_is_no_error_and_no_verdict() {
    let report = histories("u{a=5,b=1} v{c=4,t=2}", 3).json("sweep data.csv --min-ratings 1");
    assert!(report["results"][0]["mae"].is_null() && report["results"][0]["coverage"] == 0.0);
    assert!(report["verdicts"][0]["text"].as_str().unwrap().contains("predicts none"));
}

#[test]
fn a_gap_equal_to_the_interval_survives_and_the_hidden_gap_prunes_nothing() {
    for (first, second) in [("2020-01-01", "2020-03-01"), ("2020-03-01", "2020-04-30")] {
        let sandbox =
            Sandbox::with_data(format!("u,a,1,{first}\nu,b,2,{second}\nu,t,3,2023-01-01\n"));
        // The second pair spans the start of summer time.
        for zone in ["UTC", "EST5EDT,M3.2.0,M11.1.0"] {
            let report = sandbox
                .json(&format!("TZ={zone} sweep data.csv --min-ratings 1 --rai 60d,5183999.999s"));
            assert_eq!(
                [0, 1, 2].map(|at| report["results"][at]["ratings_kept"].clone()),
                [2, 2, 1]
            );
        }
    }
}

#[test]
fn times_keep_their_last_digits() {
    for (later, earlier) in
        [("1600000050", "1600000001"), ("1600000000.002", "1600000000.001"), ("-1", "-2")]
    {
        let sandbox = Sandbox::with_data(format!("u,a,1,{later}\nu,b,2,{earlier}\n"));
        assert_eq!(predictions(&sandbox, "--time-unit s")[0]["item"], "a");
    }
}

#[test]
fn tied_times_give_one_result_in_any_row_order() {
    let mut rows =
        ["a", "b", "c", "d"].map(|item| format!("u,{item},{},1600000000\n", item.as_bytes()[0]));
    let hash = |item: &&str| xxhash_rust::xxh3::xxh3_64(format!("u\t{item}").as_bytes());
    let last = ["a", "b", "c", "d"].into_iter().max_by_key(hash).unwrap();
    for _ in 0..rows.len() {
        rows.rotate_left(1);
        assert_eq!(predictions(&Sandbox::with_data(rows.concat()), "")[0]["item"], last);
    }
}

#[test]
fn of_a_repeated_pair_the_newest_and_then_the_highest_stays() {
    let sandbox = Sandbox::with_data(
        "u,a,9,1600000000\nu,a,5,1700000000\nu,a,4,1700000000\nv,b,3,1700000000\n",
    );
    assert_eq!(predictions(&sandbox, "")[0]["rating"], "5");
    let said = sandbox.run("sweep data.csv --min-ratings 1").stderr;
    assert!(said.contains("2 ratings (3 to 5 ") && said.contains("2 older rows"), "{said}");

    let twice = "u,a,1,1600000000\nu,a,5,1700000000\nu,a,5,1700000000\n";
    let report = Sandbox::with_data(twice).json("inspect data.csv");
    assert_eq!([&report["ratings"], &report["repeated_rows"]], [1, 2]);
    assert_eq!(report["scale"]["max"], 5.0);
}

#[test]
fn ids_are_text() {
    let ids = ["0", "007", "7", "NA", "用户"];
    let sandbox =
        Sandbox::with_data(ids.map(|id| format!("{id},a,{},1600000000\n", id.len())).concat());
    assert_eq!(Vec::from_iter(predictions(&sandbox, "").iter().map(|case| &case["user"])), ids);
}

#[test]
fn the_verdict_says_what_it_rests_on() {
    let rows = "u,a,1,0\nu,b,2,3600\nv,a,1,0\nv,b,2,3601\nw,a,1,0\nw,b,1,0\nw,c,1,9999\nx,a,5,0\n";
    let report = Sandbox::with_data(rows).json("sweep data.csv --min-ratings 2 --time-unit s");
    let shares = ["users_share", "ratings_share", "within_hour_share"];
    assert_eq!(
        shares.map(|share| report["verdicts"][0][share].clone()),
        [0.75, 0.875, 0.333333333]
    );
}

#[test]
fn very_many_users_need_no_table_of_pairs() {
    let row =
        |n: u32| format!("{},{},{},{}\n", n / 3, n.wrapping_mul(2_654_435_761) % 50_021, n % 5, n);
    let sandbox = Sandbox::with_data((0..600_000).map(row).collect::<String>());
    let report =
        sandbox.json("sweep data.csv --min-ratings 1 --k all,20 --neighbours global --time-unit s");
    assert_eq!(report["results"][0]["tests"], 200_000);
}

#[test]
fn a_user_who_comes_back_to_one_item_has_not_paused() {
    let row = |item: &str, rating: i64, day: i64| {
        format!("u,{item},{rating},{}\n", 1_500_000_000 + day * 86_400)
    };
    let visits: String = (1..=200).map(|day| row("daily", 4, day)).collect();
    let kept = |rows: String| {
        let report = Sandbox::with_data(rows).json("sweep data.csv --rai 30d --min-ratings 1");
        report["results"][1]["ratings_kept"].clone()
    };
    assert_eq!(kept(row("old", 2, 0) + &visits + &row("last", 3, 201)), 2);
    // A hidden rating's older rows are hidden with it, and bridge no pause.
    assert_eq!(kept(row("old", 2, 0) + &row("new", 3, 199) + &visits), 1);
}
