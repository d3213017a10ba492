//! `inspect` on data small enough to count by hand.

use serde_json::{Value, json};

use crate::generators::ratings::Shape;
use crate::sandbox::Sandbox;

#[test]
fn every_figure_has_its_value() {
    let sandbox = Sandbox::with_data(
        "u,a,1,2020-01-01 00:00\nu,b,2,2020-03-01 00:00\nu,c,2.5,2020-03-01 00:30\n\
         v,a,5,2018-01-01 00:00\nv,a,4,2019-01-01 00:00\nv,b,4,2020-06-01 00:00\n\
         v,c,4,2020-06-01 00:00\nv,d,4,2020-06-01 00:00\nw,d,3,2020-06-01 00:00\n",
    );
    let report = sandbox.json("inspect data.csv --rai 60d,59d,1min");
    let column = |table: &str, key: &str| -> Value {
        report[table].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
    };
    let expected = json!({
        "users": 3, "items": 4, "ratings": 8, "density": 0.666666667,
        "ratings_per_user": { "mean": 2.66666667, "median": 3.0, "min": 1, "max": 4 },
        "scale": { "min": 1.0, "max": 4.0, "step": 0.5 },
        "repeated_rows": 1, "tied_ratings": 3, "users_tied_at_last": 1, "bulk_entry": false,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&report[key], value));
    assert_eq!(column("gaps", "count"), json!([2, 0, 1, 0, 0, 0, 1, 1, 1]));
    assert_eq!(column("pruning", "ratings_removed"), json!([1, 2, 3]));
    assert_eq!(column("pruning", "users_cut"), json!([1, 2, 2]));
    assert_eq!(column("pruning", "users_cut_to_one_rating"), json!([0, 0, 1]));
}

#[test]
fn it_says_when_times_look_like_bulk_entry() {
    for (gap, is_bulk) in [(5, true), (5_000, false)] {
        let row = |n: u32| format!("u,{n},4,{}\n", 1_600_000_000 + n * gap);
        let sandbox = Sandbox::with_data((0..20).map(row).collect::<String>());
        assert_eq!(sandbox.run("inspect data.csv").stdout.contains("bulk entry"), is_bulk);
    }
}

#[test]
fn its_tables_fit_a_terminal() {
    let printed = Sandbox::with_data(Shape::SMALL.csv(1)).run("inspect data.csv").stdout;
    assert!(
        printed.contains("rai=60d") && printed.lines().all(|line| line.len() <= 80),
        "{printed}"
    );
}
