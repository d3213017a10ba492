//! The drift predictor: it is honest, helps where tastes drift, and has one answer.

use crate::cluster::same_answer::on_cluster;
use crate::generators::ratings::{self, HALF_STARS, STARS, Shape};
use crate::oracles::naive_split::{Holdout, Split};
use crate::sandbox::{Record, Sandbox, records};

const SHAPE: Shape = Shape { users: 900, items: 120, longest: 60, scale: HALF_STARS };

fn of_drift(predictions: &[u8]) -> Vec<Record> {
    records(predictions).into_iter().filter(|row| row["setting"].starts_with("drift")).collect()
}

#[test]
fn it_predicts_every_case_and_changes_no_other_prediction() {
    let sandbox = Sandbox::with_data(Shape { items: 3_000, ..SHAPE }.csv(1));
    let sweep = "sweep data.csv --min-ratings 1 --rai 30 --k 2,all --similarity corated --controls";
    let (without, with) = (sandbox.files(sweep).1, sandbox.files(&format!("{sweep} --drift")).1);
    let others = records(&with).into_iter().filter(|row| !row["setting"].starts_with("drift"));
    assert!(others.eq(records(&without)));
    let rows = of_drift(&with);
    assert!(rows.len() == 4 * SHAPE.users && rows.iter().all(|row| row["reason"].is_empty()));
    // Nor do the other predictors' options change it.
    let plain = of_drift(&sandbox.files("sweep data.csv --min-ratings 1 --drift").1);
    assert!(rows.into_iter().filter(|row| row["k"] == "all").eq(plain));
}

#[test]
fn hidden_ratings_change_no_prediction() {
    let mut rows = Shape { scale: STARS, ..SHAPE }.rows(2);
    let mut seen = std::collections::BTreeSet::new();
    rows.retain(|row| seen.insert((row.user.clone(), row.item.clone())));
    for holdout in [Holdout::Last(1), Holdout::Last(3)] {
        let hidden = Split::new(&rows, holdout, 10).tests;
        let flip = |row: &ratings::Row| ratings::Row {
            rating: if hidden.iter().any(|&test| std::ptr::eq(test, row)) {
                6_000_000 - row.rating
            } else {
                row.rating
            },
            ..row.clone()
        };
        let [before, after] = [rows.clone(), rows.iter().map(flip).collect()].map(|rows| {
            let sweep = format!("sweep data.csv --drift --scale 1..5 {}", holdout.flag());
            of_drift(&Sandbox::with_data(ratings::csv(&rows)).files(&sweep).1)
        });
        let same = |column: &str| before.iter().zip(&after).all(|(a, b)| a[column] == b[column]);
        assert!(same("prediction") && !same("rating"));
    }
}

#[test]
fn it_finds_the_gain_that_is_owed_to_time() {
    // Each user's ratings follow a mood that wanders.
    let (mut rows, mut rng, mut mood) = (SHAPE.rows(3), fastrand::Rng::with_seed(3), 0.0);
    for (row, time) in rows.iter_mut().zip(ratings::START..) {
        mood = 0.9 * mood + rng.f64() - 0.5;
        (row.time, row.rating) =
            (time, (6.0 + 3.0 * mood + rng.f64()).clamp(1.0, 10.0) as i64 * 500_000);
    }
    let report = Sandbox::with_data(ratings::csv(&rows)).json("sweep data.csv --rai full --drift");
    let [drift, untimed] = [1, 2].map(|at| &report["results"][at]);
    assert_eq!(
        [&drift["setting"], &drift["effect"], &untimed["setting"]],
        ["drift", "better", "drift-untimed"]
    );
    assert!(drift["mae"].as_f64().unwrap() < 0.8 * untimed["mae"].as_f64().unwrap());
    let verdict = &report["verdicts"][0];
    assert!(
        verdict["recommended"].is_null()
            && verdict["text"].as_str().unwrap().contains("Without time, the same model")
    );
}

#[test]
fn any_threads_back_end_shards_and_workers_give_the_same_bytes() {
    let sandbox = Sandbox::with_data(SHAPE.csv(4));
    for flags in [
        "--k 5 --validate --similarity centred-cosine",
        "--holdout after:2017-11-01 --min-ratings 3 --shrink 9",
    ] {
        let sweep = format!("sweep data.csv --drift {flags}");
        let local = sandbox.files(&format!("RAISWEEP_SIMD=portable {sweep} --threads 1"));
        on_cluster(&sandbox, &format!("{sweep} --shards 3"), 2);
        assert!(sandbox.written() == local, "{flags}");
    }
}

#[test]
fn constant_ratings_and_single_ones_are_no_trouble() {
    for csv in [
        "a,x,3,1500000000\nb,y,4,1500000000\n",
        "a,x,3,1500000000\na,y,3,1500000001\na,z,4,1500000002\nb,y,3,1500000000\n",
    ] {
        let rows =
            of_drift(&Sandbox::with_data(csv).files("sweep data.csv --min-ratings 1 --drift").1);
        let is_sound = |prediction: &str| ["3", "3.5"].contains(&prediction);
        assert!(
            !rows.is_empty() && rows.iter().all(|row| is_sound(&row["prediction"])),
            "{rows:?}"
        );
    }
}

#[test]
fn the_size_of_the_grid_does_not_weaken_its_test() {
    let sandbox = Sandbox::with_data(SHAPE.csv(5));
    let [small, large] = ["30", "1..200:1"].map(|grid| {
        let (results, _) = sandbox.files(&format!("sweep data.csv --drift --rai {grid}"));
        of_drift(&results)
    });
    assert!(small == large && small.len() == 2);
}
