//! With the dates fixed, a window's test rows change none of its lists.

use std::collections::{BTreeMap, BTreeSet};

use crate::generators::events::{Events, event, log};
use crate::generators::ratings::{DAY, Row, START};
use crate::oracles::naive_ranking::quality;
use crate::sandbox::{Record, Sandbox, records};

const SETTINGS: &str = "--model user-knn:8,item-knn:6,popular --rai 60,9 --keep-share 0.5 \
                        --max-age 80 --rai-factor 2 --controls --half-life 20d,10% --min-ratings 2";
const EVENTS: Events = Events { users: 120, items: 24, longest: 25, repeats: 20 };
const TOP: usize = 5;
/// The day on which the first window opens. It lasts until the second opens, 100 days later.
const FIRST_DAY: i64 = 220;
const OPENS: i64 = START + FIRST_DAY * DAY;
const ENDS: i64 = OPENS + 100 * DAY;

/// The cases of the first window.
fn cases(rows: &[Row], flags: &str) -> Vec<Record> {
    let line =
        format!("sweep data.csv {SETTINGS} --top {TOP} --holdout after:{OPENS},{ENDS} {flags}");
    let mut cases = records(&Sandbox::with_data(log(rows)).ranking_files(&line).1);
    cases.retain(|case| case["window"] == "1");
    cases
}

#[test]
fn other_users_test_rows_and_all_later_rows_change_no_case() {
    let rows = EVENTS.rows(1);
    let is_ours = |user: &str| user.starts_with('u') && user.ends_with(['1', '2', '3']);
    let (fixed, free): (Vec<_>, Vec<_>) = (rows.iter().cloned())
        .partition(|row| row.time <= OPENS || (row.time <= ENDS && is_ours(&row.user)));
    // The other rows get new ids that sort first, one item that becomes a hit, and repeats.
    let mut changed = fixed.clone();
    for row in free {
        changed.push(Row { user: format!("!{}", row.user), ..row.clone() });
        changed.push(Row { item: format!("!{}", row.item), ..row.clone() });
        changed.push(Row { item: "23".into(), ..row });
    }
    changed.extend(fixed.iter().map(|row| Row { time: ENDS + 1, ..row.clone() }));

    for flags in ["", "--repeats", "--applies-to training", "--applies-to query"] {
        let ours = |rows: &[Row]| {
            Vec::from_iter(cases(rows, flags).into_iter().filter(|case| is_ours(&case["user"])))
        };
        let expected = ours(&rows);
        assert!(expected.iter().filter(|case| case["hit_rate"].starts_with('1')).count() > 100);
        assert!(ours(&fixed) == expected && ours(&changed) == expected, "{flags}");
    }
}

/// A case with one relevant item reveals that item's rank. So sweeps in which each user tries each
/// item reveal whole lists, and those must explain the scores of the real test rows.
#[test]
fn a_users_own_test_rows_all_meet_one_list() {
    let rows = EVENTS.rows(2);
    let training = Vec::from_iter(rows.iter().filter(|row| row.time <= OPENS).cloned());
    let key = |case: &Record| ["model", "setting", "user"].map(|column| case[column].clone());
    let ndcg = |case: &Record| case["ndcg"].parse::<f64>().unwrap();
    for repeats in [false, true] {
        let flags = if repeats { "--repeats" } else { "" };
        let mut lists: BTreeMap<_, BTreeMap<usize, String>> = BTreeMap::new();
        for round in 0..EVENTS.items {
            let item = |user: usize| (user + round) % EVENTS.items;
            let probe = |user| event(format!("u{user}"), item(user), FIRST_DAY + 1 + round as i64);
            let rows = Vec::from_iter(training.iter().cloned().chain((0..EVENTS.users).map(probe)));
            for case in cases(&rows, flags).iter().filter(|case| ndcg(case) > 0.0) {
                let rank = (ndcg(case).recip().exp2() - 1.0).round() as usize;
                let item = item(case["user"][1..].parse().unwrap()).to_string();
                assert_eq!(lists.entry(key(case)).or_default().insert(rank, item), None);
            }
        }

        let real = cases(&rows, flags);
        assert!(real.len() > 500);
        for case in &real {
            let list = &lists[&key(case)];
            assert!(list.keys().copied().eq(1..=list.len()) && list.len() <= TOP, "{list:?}");
            let items = |from, to| {
                let is_wanted =
                    |row: &&Row| row.user == case["user"] && (from..=to).contains(&row.time);
                BTreeSet::from_iter(rows.iter().filter(is_wanted).map(|row| row.item.as_str()))
            };
            let left_out = if repeats { BTreeSet::new() } else { items(START, OPENS) };
            let list = Vec::from_iter(list.values().map(String::as_str));
            let [expected, ..] = quality(&list, &(&items(OPENS + 1, ENDS) - &left_out), TOP);
            assert!((ndcg(case) - expected as f64 / 1e9).abs() < 1e-6, "{case:?} with {list:?}");
        }
    }
}
