//! The ranking test against the naive method. The product chooses its kernels by the data, so there
//! is a test for each shape of data.

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generators::cuts::cuts;
use crate::generators::events::{DAYS, Events, event, log};
use crate::generators::ratings::{self, Row};
use crate::oracles::naive_lists::Ranker::{self, ItemKnn, Popular, TrendKnn, UserKnn};
use crate::oracles::naive_ranking::{HalfLife, Holdout, Ranking};
use crate::oracles::naive_split::{Cut, Opening};
use crate::sandbox::Sandbox;

fn holdouts() -> impl Strategy<Value = Holdout> {
    let opening = prop_oneof![
        (-5..DAYS + 5).prop_map(Opening::Day),
        (1..100usize).prop_map(Opening::Percent)
    ];
    let windows = (vec(opening, 1..4), prop::option::of(1..90i64));
    prop_oneof![
        1 => (1..4usize).prop_map(Holdout::Last),
        2 => windows.prop_map(|(openings, horizon)| Holdout::Windows(openings, horizon)),
    ]
}

fn half_lives() -> impl Strategy<Value = Vec<HalfLife>> {
    (btree_set(1..200i64, 0..3), btree_set(1..100usize, 0..3)).prop_map(|(days, percentages)| {
        let days = days.into_iter().map(HalfLife::Days);
        days.chain(percentages.into_iter().map(HalfLife::Percent)).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    })]

    #[test]
    fn any_small_ranking_test_is_exact(
        (users, items, longest, share_of_repeats) in
            (20..90usize, prop_oneof![4..40usize, 60..300usize], 5..60usize, 0..60usize),
        (seed, is_log, shards) in (any::<u64>(), any::<bool>(), prop_oneof![Just(1), 2..6u32]),
        (cuts, half_lives, floor) in (cuts(), half_lives(), prop_oneof![Just(0), 1..8usize]),
        (holdout, min_ratings) in (holdouts(), prop_oneof![Just(1), 2..6usize]),
        ks in [const { 0..4usize }; 2],
        top in prop::sample::select(&[1, 3, 10, 10, 70][..]),
        applies_to in prop::sample::select(&["both", "both", "training", "query"][..]),
        (repeats, validate) in (prop::bool::weighted(0.4), prop::bool::weighted(0.25)),
    ) {
        let rows = Events { users, items, longest, repeats: share_of_repeats }.rows(seed);
        let [user_k, item_k] = ks.map(|at| [1, 3, 12, 500][at]);
        let ranking = Ranking {
            rankers: vec![[UserKnn, TrendKnn][seed as usize % 2](user_k), ItemKnn(item_k), Popular],
            repeats: repeats && !matches!(holdout, Holdout::Last(_)),
            cuts, half_lives, floor, holdout, min_ratings, top, applies_to, validate,
        };
        let sandbox = Sandbox::with_data(if is_log { log(&rows) } else { ratings::csv(&rows) });
        ranking.check(&sandbox, &rows, &format!("--shards {shards}"));
    }
}

/// Checks a ranking test of a log, in which many lists must have hits.
fn check(rows: &[Row], ranking: Ranking) {
    println!("{}", ranking.flags());
    let hits = ranking.check(&Sandbox::with_data(log(rows)), rows, "");
    assert!(hits > 50, "only {hits} lists had a hit");
}

fn one_window() -> Holdout {
    Holdout::Windows(vec![Opening::Percent(85)], None)
}

fn with_ks(user_k: usize, item_k: usize) -> Ranking {
    let rankers: Vec<Ranker> = vec![UserKnn(user_k), ItemKnn(item_k)];
    Ranking { rankers, holdout: one_window(), ..Ranking::default() }
}

/// Checks the usual models on the last items, and small neighbourhoods with each other option.
fn check_options(rows: &[Row]) {
    check(rows, Ranking { holdout: Holdout::Last(3), ..Ranking::default() });
    check(rows, Ranking { repeats: true, ..with_ks(5, 4) });
    check(rows, Ranking { rankers: vec![TrendKnn(30)], cuts: vec![Cut::Rai(90)], ..with_ks(0, 0) });
    for applies_to in ["training", "query"] {
        let cuts = vec![Cut::Age(120), Cut::Age(30)];
        check(rows, Ranking { applies_to, cuts, half_lives: Vec::new(), ..with_ks(20, 12) });
    }
}

#[test]
fn dense_data_with_long_histories_is_exact() {
    let mut rows = Events { users: 1_100, items: 330, longest: 200, repeats: 5 }.rows(1);
    let long = Events { users: 25, items: 700, longest: 1_500, repeats: 5 }.rows(2);
    rows.extend(long.into_iter().map(|row| Row { user: row.user + "-long", ..row }));
    check_options(&rows);
}

#[test]
fn sparse_data_with_thousands_of_items_is_exact() {
    check_options(&Events { users: 2_200, items: 4_000, longest: 25, repeats: 5 }.rows(3));
}

/// Each training history has one time, so an age limit keeps all of it or nothing. The search then has
/// a single zone, in which candidates still hold for different settings.
#[test]
fn a_large_grid_that_only_empties_histories_is_exact() {
    let items = |user: i64| [user % 100, 100 + user % 103];
    let training = |user: i64| items(user).map(|item| event(user, item, user % 199));
    let later = (0..5_000).step_by(9).map(|user| event(user, items(user + 700)[1], 300));
    let rows = Vec::from_iter((0..5_000).flat_map(training).chain(later));
    let (cuts, half_lives) = ((1..=17).map(|tens| Cut::Age(10 * tens)).collect(), Vec::new());
    let holdout = Holdout::Windows(vec![Opening::Day(250)], None);
    let (rankers, applies_to) = (vec![UserKnn(10)], "training");
    check(&rows, Ranking { rankers, cuts, half_lives, holdout, applies_to, ..Ranking::default() });
}

#[test]
fn an_item_that_everybody_has_is_exact() {
    let events = Events { users: 1_100, items: 1_500, longest: 16, repeats: 5 };
    let mut rows = events.rows(4);
    rows.extend((0..events.users as i64).map(|n| event(format!("u{n}"), "home", n * 7 % DAYS)));
    check_options(&rows);
}

#[test]
fn tens_of_thousands_of_users_and_items_are_exact() {
    let events = Events { users: 24_000, items: 60_000, longest: 8, repeats: 5 };
    let mut rows = events.rows(12);
    // Nearly everybody has this item before the window opens, and it is relevant to the others.
    let day = |user| if user % 300 == 0 { DAYS } else { 0 };
    rows.extend((0..events.users).map(|user| event(format!("u{user}"), "home", day(user))));
    let holdout = Holdout::Windows(vec![Opening::Day(DAYS - 2)], None);
    check(&rows, Ranking { holdout, cuts: vec![Cut::Rai(90)], ..with_ks(10, 5) });
}

#[test]
fn more_than_a_few_bots_that_have_all_popular_items_are_exact() {
    let mut rows = Events { users: 300, items: 1_300, longest: 30, repeats: 5 }.rows(13);
    for bot in 0..10 {
        let items = (0..1_300 + 10 * bot).filter(|item| item % 400 != 390 + bot);
        rows.extend(items.map(|item| event(format!("bot{bot}"), item, item * (bot + 1) % 3 * 50)));
        rows.extend([390 + bot, 1_385].map(|item| event(format!("bot{bot}"), item, DAYS)));
    }
    let holdout = Holdout::Windows(vec![Opening::Day(250)], None);
    check(&rows, Ranking { holdout, top: 100, ..Ranking::default() });
}

#[test]
fn a_bot_with_thousands_of_items_is_exact() {
    let mut rows = Events { users: 400, items: 300, longest: 30, repeats: 5 }.rows(5);
    // The bot pauses once, and is a case in every window.
    let day = |item: i64| Some(item * 37 % DAYS).filter(|day| !(100..130).contains(day));
    rows.extend((0..2_500).filter_map(|item| Some(event("bot", item, day(item)?))));
    check_options(&rows);
}

#[test]
fn ties_among_many_identical_users_are_exact() {
    let originals = Events { users: 6, items: 30, longest: 60, repeats: 5 }.rows(6);
    let mut rows = Vec::new();
    for copy in 0..220 {
        let rename = |row: &Row| Row { user: format!("{copy}{}", row.user), ..row.clone() };
        rows.extend(originals.iter().map(rename));
        // Each copy has a rare item too, so that it matters which of the equals are neighbours.
        for user in 0..6 {
            rows.push(event(format!("{copy}u{user}"), format!("x{}", copy % 23), 300));
            rows.push(event(format!("{copy}u{user}"), format!("x{}", copy % 7), 399));
        }
    }
    check_options(&rows);
}

#[test]
fn a_log_of_mostly_repeats_and_one_event_users_is_exact() {
    let mut rows = Events { users: 200, items: 40, longest: 200, repeats: 90 }.rows(7);
    rows.extend((0..1_500).map(|n| event(format!("once{n}"), n * n % 47, n % DAYS)));
    check_options(&rows);
}

#[test]
fn grids_of_any_size_are_exact() {
    for (settings, users) in [(3, 700), (11, 700), (40, 250), (300, 60)] {
        let rows = Events { users, items: 70, longest: 50, repeats: 10 }.rows(8);
        let days = (1..settings).map(|step| step * 300 / settings);
        // Ages change many users at each step, and intervals few.
        let cut = if settings == 40 { Cut::Age } else { Cut::Rai };
        let rankers = vec![UserKnn(8), ItemKnn(6), Popular];
        let grid = Ranking { rankers, cuts: days.map(cut).collect(), ..Ranking::default() };
        check(&rows, Ranking { holdout: one_window(), ..grid });
    }
}

#[test]
fn a_grid_of_half_lives_is_exact_despite_stray_times() {
    let mut rows = Events { users: 400, ..Events::SMALL }.rows(9);
    rows.extend([event("u1", 1, 2_000), event("u2", 5, 3_000), event("u2", 6, 3_001)]);
    let days = (1..=30).map(|step| HalfLife::Days(step * step));
    let half_lives = days.chain([1, 5, 50, 99].map(HalfLife::Percent)).collect();
    let rankers = vec![UserKnn(15), ItemKnn(10), Popular];
    let fades = Ranking { rankers, half_lives, cuts: Vec::new(), ..Ranking::default() };
    check(&rows, Ranking { holdout: Holdout::Last(1), ..fades });
}

#[test]
fn rolling_windows_with_validation_and_controls_are_exact() {
    let rows = Events { users: 500, ..Events::SMALL }.rows(10);
    let cuts = vec![Cut::Rai(60), Cut::Rai(9), Cut::Last(4), Cut::Control(60), Cut::Control(9)];
    let half_lives = vec![HalfLife::Percent(20), HalfLife::Days(9)];
    check(&rows, Ranking { cuts, half_lives, validate: true, ..Ranking::default() });
}

#[test]
fn windows_without_users_or_cases_are_exact() {
    let holdout = Holdout::Windows([-9, 200, 200, 5_000].map(Opening::Day).into(), None);
    check(&Events::SMALL.rows(11), Ranking { holdout, ..Ranking::default() });
}
