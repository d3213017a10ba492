//! Windows in time, against the naive method run on each window's rows alone.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generators::cuts::cuts;
use crate::generators::ratings::{self, DAY, HALF_STARS, Row, STARS, START, Shape};
use crate::harness::cells::{assert_cells, mean, text};
use crate::oracles::naive::{Model, Options};
use crate::oracles::naive_split::{Cut, Holdout, Opening, Split, windows};
use crate::sandbox::{Record, Sandbox, records};

const MIN_RATINGS: usize = 3;
const K: usize = 4;

/// One case in one setting.
struct Case {
    window: usize,
    user: String,
    item: String,
    prediction: Option<f64>,
    error: Option<f64>,
    full_error: Option<f64>,
}

/// Every window's cases in one setting, and the ratings that the setting keeps in each window.
fn naive(rows: &[Row], windows: &[(i64, i64)], cut: Cut) -> (Vec<Case>, Vec<usize>) {
    let (mut cases, mut kept) = (Vec::new(), Vec::new());
    for (at, &(start, end)) in windows.iter().enumerate() {
        let rows = Vec::from_iter(rows.iter().filter(|row| row.time <= end).cloned());
        let Split { training, tests, bounds } =
            Split::new(&rows, Holdout::After(start), MIN_RATINGS);
        let pruned = cut.apply(&training, &rows, 0);
        let [ours, full] = [&pruned, &training].map(|of| Model::new(of, bounds, Options::USUAL));
        for test in tests {
            let [prediction, full] =
                [&ours, &full].map(|model| model.predict(test, &[K])[0].ok().map(|found| found.0));
            let [error, full_error] =
                [prediction, full].map(|value| Some((value? - test.rating as f64 / 1e6).abs()));
            let (user, item) = (test.user.clone(), test.item.clone());
            cases.push(Case { window: at + 1, user, item, prediction, error, full_error });
        }
        kept.push(pruned.values().flatten().count());
    }
    (cases, kept)
}

/// Checks a row of `results.csv`, in which the unit is a user in a window.
fn assert_row(record: &Record, cases: &[&Case], kept: usize) {
    let mut units: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for case in cases {
        if let Some((ours, full)) = case.error.zip(case.full_error) {
            units.entry((case.window, &case.user)).or_default().push(ours - full);
        }
    }
    let errors = || cases.iter().filter_map(|case| case.error);
    let mut cells = vec![
        ("ratings_kept", kept.to_string()),
        ("tests", cases.len().to_string()),
        ("predicted", errors().count().to_string()),
        ("mae", text(mean(errors()))),
    ];
    if record["setting"] != "full" {
        let delta = mean(units.values().filter_map(|changes| mean(changes.iter().copied())));
        cells.extend([("paired_users", units.len().to_string()), ("delta_mae", text(delta))]);
    }
    assert_cells(record, &cells);
}

fn check(rows: &[Row], openings: &[Opening], horizon: Option<i64>, cuts: &[Cut], shards: u32) {
    let windows = windows(rows, openings, horizon);
    let line = format!(
        "sweep data.csv {} --k {K} --min-ratings {MIN_RATINGS} --shards {shards} \
         {}",
        Cut::flags(cuts),
        Opening::flags(openings, horizon),
    );
    let sandbox = Sandbox::with_data(ratings::csv(rows));
    if naive(rows, &windows, Cut::Full).0.is_empty() {
        return sandbox.fails(&format!("{line} --model pearson"), 1, &["no user"]);
    }
    let (results, predictions) = sandbox.files(&line);
    let (results, predictions) = (records(&results), records(&predictions));
    let numbered = if windows.len() > 1 { windows.len() } else { 0 };
    assert_eq!(results.len(), (1 + cuts.len()) * (1 + numbered));

    for &cut in [Cut::Full].iter().chain(cuts) {
        let (cases, kept) = naive(rows, &windows, cut);
        let is_of_cut = |record: &&Record| record["setting"] == cut.label();
        for record in results.iter().filter(is_of_cut) {
            let window = record["window"].parse::<usize>().ok();
            let own = cases.iter().filter(|case| window.is_none_or(|of| of == case.window));
            let tested = BTreeSet::from_iter(cases.iter().map(|case| case.window));
            let kept = window.map_or(tested.iter().map(|of| kept[of - 1]).sum(), |of| kept[of - 1]);
            assert_row(record, &Vec::from_iter(own), kept);
        }
        let key = |record: &Record| (record["user"].clone(), record["item"].clone());
        let found =
            BTreeMap::from_iter(predictions.iter().filter(is_of_cut).map(|of| (key(of), of)));
        assert_eq!(found.len(), cases.len());
        for Case { window, user, item, prediction, .. } in cases {
            let record = found[&(user, item)];
            assert_cells(record, &[("prediction", text(prediction))]);
            assert_eq!(record.get("window").map_or("1", String::as_str), window.to_string());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Default::default()
    })]

    #[test]
    fn any_windows_are_exact(
        (users, items, seed) in (30..80usize, 10..60usize, any::<u64>()),
        openings in vec(
            prop_oneof![(-5..400i64).prop_map(Opening::Day), (1..100usize).prop_map(Opening::Percent)],
            1..5,
        ),
        horizon in prop::option::of(1..60i64),
        (cuts, shards) in (cuts(), 1..4u32),
    ) {
        let rows = Shape { users, items, longest: 40, scale: HALF_STARS }.rows(seed);
        check(&rows, &openings, horizon, &cuts, shards);
    }
}

fn rows() -> Vec<Row> {
    Shape { users: 400, items: 80, longest: 50, scale: STARS }.rows(12)
}

#[test]
fn windows_without_users_or_cases_and_equal_instants_are_exact() {
    let openings = [-9, 100, 100, 5_000].map(Opening::Day);
    check(&rows(), &openings, None, &[Cut::Rai(30), Cut::Age(90), Cut::Control(30)], 2);
}

#[test]
fn a_window_without_cases_makes_no_cut_look_harmless() {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    let verdicts = |more: &str| {
        let holdout = format!("after:{}{more}", START + 100 * DAY);
        sandbox.json(&format!("sweep data.csv --max-age 150d --holdout {holdout}"))["verdicts"]
            .take()
    };
    let (alone, with_empty) = (verdicts(""), verdicts(",2040-01-01"));
    assert!(alone[0]["text"].as_str().unwrap().starts_with("No setting removes any rating"));
    assert!(!with_empty[0]["text"].as_str().unwrap().contains("windows"));
    for key in ["harmless", "users_share", "ratings_share"] {
        assert_eq!(alone[0][key], with_empty[0][key]);
    }
}

#[test]
fn no_row_after_a_windows_end_changes_anything_in_it() {
    let [first, second, third] = [60, 120, 180].map(|day| START + day * DAY);
    let line = format!(
        "sweep data.csv --rai 60,9 --keep-share 0.5 --max-age 50 --rai-factor 2 --controls --drift \
         --validate --k all,4 --min-ratings 3 --holdout after:{first},{second},{third}"
    );
    let early_windows = |rows: Vec<Row>| {
        let (results, predictions) = Sandbox::with_data(ratings::csv(&rows)).files(&line);
        let all = [records(&results), records(&predictions)].concat();
        Vec::from_iter(all.into_iter().filter(|record| ["1", "2"].contains(&&*record["window"])))
    };
    let expected = early_windows(rows());
    assert!(expected.len() > 10_000);

    // Later rows get a finer and wider scale, new ids that sort first, and repeats of early pairs.
    let (early, late): (Vec<_>, Vec<_>) = rows().into_iter().partition(|row| row.time <= third);
    let other = |row: &Row| Row { rating: 7_500_000 - row.rating / 10, ..row.clone() };
    let renamed =
        |row: &Row| Row { user: format!("!{}", row.user), item: "!".into(), ..other(row) };
    let repeated = early.iter().step_by(3).map(|row| Row { time: third + 1, ..other(row) });
    let changed = late.iter().map(other).chain(late.iter().map(renamed)).chain(repeated);
    assert!(early_windows(early.iter().cloned().chain(changed).collect()) == expected);
    assert!(early_windows(early) == expected);
}

#[test]
fn each_window_is_corrected_as_a_sweep_of_its_own() {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    let [first, second] = [90, 150].map(|day| START + day * DAY);
    let results = |holdout: String, window: &str| {
        let mut all =
            records(&sandbox.files(&format!("sweep data.csv --min-ratings 3 {holdout}")).0);
        all.retain_mut(|record| record.remove("window").unwrap() == window);
        all
    };
    let both = format!("--holdout after:{first},{second}");
    let alone = results(format!("--holdout after:{first} --horizon 60d"), "all");
    assert!(alone.iter().any(|record| record["p"] != record["p_holm"]));
    assert_eq!(results(both.clone(), "1"), alone);
    assert_eq!(results(both, "2"), results(format!("--holdout after:{second}"), "all"));
}

#[test]
fn an_age_is_tested_in_rolling_windows_unless_last_is_named() {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    let sweep = |flags: &str| {
        sandbox.json(&format!("sweep data.csv --model pearson --max-age 90d {flags}"))
    };
    let rolling = sweep("");
    assert_eq!(rolling["windows"].as_array().unwrap().len(), 4);
    assert_eq!(rolling, sweep("--holdout after:80%,85%,90%,95%"));

    let last = sweep("--holdout last --out run");
    assert_ne!(last, rolling);
    assert!(String::from_utf8(sandbox.read("run/report.html")).unwrap().contains("--holdout last"));
    assert_eq!(sandbox.json("sweep --plan run/plan.toml"), last);
    assert_eq!(sweep("--out run"), last);
    let resumed = sandbox.run("sweep data.csv --model pearson --max-age 90d --out run").stderr;
    assert!(
        resumed.contains("Keeping --holdout last") && resumed.contains("Resuming"),
        "{resumed}"
    );
    assert_eq!(sweep("--out run --overwrite"), rolling);
}

#[test]
fn windows_that_cannot_be_tested_say_why() {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    for (flags, code, cause) in [
        ("--horizon 30d", 2, "needs --holdout rolling"),
        ("--holdout rolling --horizon 0", 2, "above zero"),
        ("--holdout after:80,90", 2, "after:80%"),
        ("--holdout after:50%,100%", 2, "below 100%"),
        ("--holdout after:2018-01-01T00:00:01 --horizon 1s", 1, "a longer --horizon"),
        ("--max-age 1y --min-ratings 999", 1, "With --max-age the holdout is rolling"),
        ("--holdout after:2000-01-01,50% --validate", 1, "open the first window later"),
    ] {
        sandbox.fails(&format!("sweep data.csv --model pearson {flags}"), code, &[cause]);
    }
}
