//! The binary against the naive method, on generated data.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generate::{self, BINARY, CONTINUOUS, DAY, HALF_STARS, HUNDREDTHS, STARS, Shape};
use crate::naive::{Model, Options};
use crate::sandbox::{Record, Sandbox, agree, records};

const ALL: usize = usize::MAX;

fn text(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0, 0.0), |(count, sum), value| (count + 1, sum + value));
    (count > 0).then(|| sum / f64::from(count))
}

#[track_caller]
fn assert_cells(record: &Record, cells: &[(&str, String)]) {
    for (column, expected) in cells {
        assert!(agree(&record[*column], expected), "{column} should be {expected:?} in {record:?}");
    }
}

fn check(shape: Shape, seed: u64, days: &[i64], ks: &[usize], options: Options, shards: u32) {
    let rows = shape.rows(seed);
    let k_name = |k: &usize| if *k == ALL { "all".into() } else { k.to_string() };
    let (results, predictions) = Sandbox::with_data(generate::csv(&rows)).files(&format!(
        "sweep data.csv --rai {} --k {} --neighbours {} --min-ratings {} --min-overlap {} --shards {shards}",
        days.iter().map(i64::to_string).collect::<Vec<_>>().join(","),
        ks.iter().map(k_name).collect::<Vec<_>>().join(","),
        if options.is_global { "global" } else { "raters" },
        options.min_ratings,
        options.min_overlap,
    ));
    let key = |r: &Record| (r["setting"].clone(), r["k"].clone(), r.get("user").cloned());
    let all = records(&results).into_iter().chain(records(&predictions));
    let mut unchecked: HashMap<_, _> = all.map(|record| (key(&record), record)).collect();

    let mut baseline = None;
    let settings = days.iter().map(|days| (format!("rai={days}d"), days * DAY));
    for (setting, interval) in [("full".into(), i64::MAX)].into_iter().chain(settings) {
        let model = Model::new(&rows, interval, options);
        let mut errors = vec![Vec::new(); ks.len()];
        for (&user, (hidden, _)) in &model.users {
            let rating = hidden.rating as f64 / 1e6;
            for ((k, outcome), errors) in ks.iter().zip(model.predict(user, ks)).zip(&mut errors) {
                let record = unchecked.remove(&(setting.clone(), k_name(k), Some(user.into())));
                assert_cells(
                    &record.unwrap(),
                    &[
                        ("item", hidden.item.clone()),
                        ("rating", rating.to_string()),
                        ("prediction", text(outcome.ok().map(|found| found.0))),
                        ("neighbours", outcome.map_or(0, |found| found.1).to_string()),
                        ("reason", outcome.err().unwrap_or_default().into()),
                    ],
                );
                errors.push(outcome.ok().map(|found| (found.0 - rating).abs()));
            }
        }
        let baseline = baseline.get_or_insert(errors.clone());
        for ((k, errors), baseline) in ks.iter().zip(&errors).zip(baseline) {
            let record = unchecked.remove(&(setting.clone(), k_name(k), None)).unwrap();
            let predicted = || errors.iter().flatten().copied();
            let changes = || errors.iter().zip(&*baseline).filter_map(|(a, b)| Some((*a)? - (*b)?));
            let kept: usize = model.users.values().map(|(_, ratings)| ratings.len()).sum();
            assert_cells(
                &record,
                &[
                    ("ratings_kept", kept.to_string()),
                    ("tests", errors.len().to_string()),
                    ("predicted", predicted().count().to_string()),
                    ("mae", text(mean(predicted()))),
                    ("rmse", text(mean(predicted().map(|error| error * error)).map(f64::sqrt))),
                ],
            );
            if setting != "full" {
                assert_cells(
                    &record,
                    &[
                        ("paired", changes().count().to_string()),
                        ("delta_mae", text(mean(changes()))),
                    ],
                );
            }
        }
    }
    assert!(unchecked.is_empty(), "{unchecked:?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 80, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..Default::default()
    })]

    #[test]
    fn any_small_sweep_is_exact(
        (users, items, longest) in (30..130usize, prop_oneof![4..40usize, 100..600usize], 10..60usize),
        scale in prop::sample::select(&[STARS, HALF_STARS, BINARY, HUNDREDTHS, CONTINUOUS][..]),
        seed: u64,
        days in prop::collection::btree_set(1..125i64, 1..6),
        ks in prop::sample::subsequence(&[1, ALL, 3, 20][..], 1..=4),
        (is_global, min_ratings, min_overlap) in (any::<bool>(), 1..5usize, 1..4usize),
        shards in prop_oneof![Just(1), 2..6u32],
    ) {
        let options = Options { is_global, min_ratings, min_overlap };
        check(Shape { users, items, longest, scale }, seed, &Vec::from_iter(days), &ks, options, shards);
    }
}

#[test]
fn many_panels_and_blocks_are_exact() {
    for (items, is_global) in [(60, false), (60, true), (3_000, true)] {
        let options = Options { is_global, min_ratings: 2, min_overlap: 1 };
        let shape = Shape { users: 1_000, items, longest: 40, scale: STARS };
        check(shape, 7, &[60, 9], &[ALL, 2, 15], options, 1);
    }
}

#[test]
fn a_grid_of_many_settings_is_exact() {
    for (items, is_global) in [(30, false), (30, true), (300, true)] {
        let options = Options { is_global, min_ratings: 2, min_overlap: 1 };
        let shape = Shape { users: 150, items, longest: 30, scale: HALF_STARS };
        check(shape, 8, &Vec::from_iter(1..=125), &[ALL, 1, 4], options, 1);
    }
}
