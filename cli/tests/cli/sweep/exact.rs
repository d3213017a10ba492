//! The binary against the naive method, on generated data.

use std::collections::{BTreeMap, HashMap};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generators::cuts::cuts;
use crate::generators::ratings::{
    self, BINARY, CONTINUOUS, DAY, HALF_STARS, HUNDREDTHS, Row, STARS, START, Shape,
};
use crate::harness::cells::{assert_cells, mean, text};
use crate::oracles::naive::{Model, Options};
use crate::oracles::naive_split::{Cut, Histories, Holdout, Split};
use crate::sandbox::{Record, Sandbox, records};

const ALL: usize = usize::MAX;

/// Each case's absolute error, or the reason for none.
type Errors = Vec<Result<f64, &'static str>>;

/// Checks a comparison's columns, over the cases of the users who count.
fn assert_change(
    record: &Record,
    prefix: &str,
    tests: &[&Row],
    pair: [&Errors; 2],
    counts: impl Fn(&str) -> bool,
) {
    let mut by_user: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for ((test, ours), theirs) in tests.iter().zip(pair[0]).zip(pair[1]) {
        if let (Ok(ours), Ok(theirs), true) = (ours, theirs, counts(&test.user)) {
            by_user.entry(&test.user).or_default().push(ours - theirs);
        }
    }
    let delta = mean(by_user.values().filter_map(|changes| mean(changes.iter().copied())));
    let paired = by_user.values().flatten().count().to_string();
    assert_cells(
        record,
        &[(&format!("{prefix}paired"), paired), (&format!("{prefix}delta_mae"), text(delta))],
    );
}

fn assert_scores(record: &Record, errors: &Errors, kept: &Histories) {
    let predicted = || errors.iter().flatten().copied();
    let missing = |reason| errors.iter().filter(|error| **error == Err(reason)).count().to_string();
    assert_cells(
        record,
        &[
            ("ratings_kept", kept.values().flatten().count().to_string()),
            ("tests", errors.len().to_string()),
            ("predicted", predicted().count().to_string()),
            ("mae", text(mean(predicted()))),
            ("rmse", text(mean(predicted().map(|error| error * error)).map(f64::sqrt))),
            ("no_history", missing("no-history")),
            ("unseen_item", missing("unseen-item")),
            ("no_neighbour", missing("no-neighbour")),
        ],
    );
}

#[derive(Debug, Clone)]
struct Sweep {
    cuts: Vec<Cut>,
    floor: usize,
    holdout: Holdout,
    min_ratings: usize,
    ks: Vec<usize>,
    options: Options,
    shards: u32,
}

fn k_name(k: &usize) -> String {
    if *k == ALL { "all".into() } else { k.to_string() }
}

impl Sweep {
    fn of_intervals(days: impl IntoIterator<Item = i64>, ks: &[usize], is_global: bool) -> Self {
        let (cuts, options) =
            (days.into_iter().map(Cut::Rai).collect(), Options { is_global, ..Options::USUAL });
        Self {
            cuts,
            floor: 0,
            holdout: Holdout::Last(1),
            min_ratings: 2,
            ks: ks.into(),
            options,
            shards: 1,
        }
    }

    fn flags(&self) -> String {
        let Self { cuts, floor, holdout, min_ratings, ks, options, shards } = self;
        format!(
            "{} --keep-at-least {floor} {} --min-ratings {min_ratings} --k {} {} --shards {shards}",
            Cut::flags(cuts),
            holdout.flag(),
            ks.iter().map(k_name).collect::<Vec<_>>().join(","),
            options.flags(),
        )
    }

    fn check(&self, rows: &[Row]) {
        let (results, predictions) = Sandbox::with_data(ratings::csv(rows))
            .files(&format!("sweep data.csv {}", self.flags()));
        let key = |r: &Record| {
            (
                r["setting"].clone(),
                r["k"].clone(),
                r.get("user").map(|user| [user.clone(), r["item"].clone()]),
            )
        };
        let all = [records(&results), records(&predictions)].concat();
        let mut unchecked: HashMap<_, _> = all.iter().map(|record| (key(record), record)).collect();
        assert_eq!(unchecked.len(), all.len());

        let Split { training, tests, bounds } = &Split::new(rows, self.holdout, self.min_ratings);
        let mut earlier: HashMap<(String, usize), (&Record, Errors)> = HashMap::new();
        for cut in [Cut::Full].iter().chain(&self.cuts) {
            let kept = cut.apply(training, rows, self.floor);
            let (model, mut errors) =
                (Model::new(&kept, *bounds, self.options), vec![Errors::new(); self.ks.len()]);
            for test in tests {
                let (rating, case) =
                    (test.rating as f64 / 1e6, [test.user.clone(), test.item.clone()]);
                for ((k, outcome), errors) in
                    self.ks.iter().zip(model.predict(test, &self.ks)).zip(&mut errors)
                {
                    assert_cells(
                        unchecked.remove(&(cut.label(), k_name(k), Some(case.clone()))).unwrap(),
                        &[
                            ("rating", rating.to_string()),
                            ("prediction", text(outcome.ok().map(|found| found.0))),
                            ("neighbours", outcome.map_or(0, |found| found.1).to_string()),
                            ("reason", outcome.err().unwrap_or_default().into()),
                        ],
                    );
                    errors.push(outcome.map(|found| (found.0 - rating).abs()));
                }
            }
            for (&k, errors) in self.ks.iter().zip(errors) {
                let record = unchecked.remove(&(cut.label(), k_name(&k), None)).unwrap();
                assert_scores(record, &errors, &kept);
                if let Some((_, full)) = earlier.get(&("full".into(), k)) {
                    assert_change(record, "", tests, [&errors, full], |_| true);
                    assert_change(record, "cut_", tests, [&errors, full], |user| {
                        kept[user].len() < training[user].len()
                    });
                }
                if let Cut::Control(days) = *cut {
                    let (twin, theirs) = &earlier[&(Cut::Rai(days).label(), k)];
                    assert_change(twin, "control_", tests, [theirs, &errors], |_| true);
                }
                earlier.insert((cut.label(), k), (record, errors));
            }
        }
        assert!(unchecked.is_empty(), "{unchecked:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Default::default()
    })]

    #[test]
    fn any_small_sweep_is_exact(
        (users, items, longest) in
            (30..100usize, prop_oneof![4..40usize, 100..600usize], 10..50usize),
        scale in prop::sample::select(&[STARS, HALF_STARS, BINARY, HUNDREDTHS, CONTINUOUS][..]),
        seed: u64,
        (cuts, floor) in (cuts(), prop_oneof![Just(0), 1..8usize]),
        holdout in prop_oneof![
            (1..4usize).prop_map(Holdout::Last),
            (60..130i64).prop_map(|days| Holdout::After(START + days * DAY)),
        ],
        ks in prop::sample::subsequence(&[1, ALL, 3, 20][..], 1..=4),
        (is_global, min_ratings, min_overlap) in (any::<bool>(), 1..4usize, 1..4usize),
        similarity in prop::sample::select(&["paper", "paper", "corated", "centred-cosine"][..]),
        (shards, shrink) in
            (prop_oneof![Just(1), 2..6u32], prop_oneof![2 => Just(0), 1 => 1..30u32]),
    ) {
        let options = Options { is_global, min_overlap, similarity, shrink };
        let sweep = Sweep { cuts, floor, holdout, min_ratings, ks, options, shards };
        sweep.check(&Shape { users, items, longest, scale }.rows(seed));
    }
}

#[test]
fn many_panels_and_blocks_are_exact() {
    for (items, is_global) in [(60, false), (60, true), (3_000, true)] {
        let rows = Shape { users: 1_000, items, longest: 40, scale: STARS }.rows(7);
        Sweep::of_intervals([60, 9], &[ALL, 2, 15], is_global).check(&rows);
    }
}

#[test]
fn many_blocks_of_users_with_several_cases_are_exact() {
    let rows = Shape { users: 500, items: 60, longest: 40, scale: STARS }.rows(9);
    for (holdout, is_global) in
        [(Holdout::Last(4), true), (Holdout::After(START + 150 * DAY), false)]
    {
        let cuts = vec![Cut::Rai(30), Cut::Age(400), Cut::Age(90), Cut::Control(30)];
        Sweep { cuts, holdout, ..Sweep::of_intervals([], &[ALL, 5], is_global) }.check(&rows);
    }
}

#[test]
fn a_few_ratings_off_the_scale_are_exact() {
    let rows = Shape { users: 400, items: 40, longest: 50, scale: STARS }.rows(10);
    let rows = ratings::with_strays(rows, 400);
    for (is_global, similarity, shrink, shards) in
        [(false, "paper", 0, 1), (true, "corated", 0, 2), (true, "centred-cosine", 7, 1)]
    {
        let options = Options { is_global, similarity, shrink, ..Options::USUAL };
        Sweep { options, shards, ..Sweep::of_intervals([60, 9], &[ALL, 4], is_global) }
            .check(&rows);
    }
}

#[test]
fn a_grid_of_many_settings_is_exact() {
    for (items, is_global) in [(30, false), (30, true), (300, true)] {
        let rows = Shape { users: 150, items, longest: 30, scale: HALF_STARS }.rows(8);
        Sweep::of_intervals(1..=125, &[ALL, 1, 4], is_global).check(&rows);
    }
}
