//! Reports of a holdout by time with several windows, one of which has no case.

use raisweep_analysis::ResultTable;
use raisweep_common::{Census, Moments, Paired, Plan, Scores, ScoresAtK, SettingScores};
use raisweep_report::Report;
use serde_json::{Value, json};

const DAY: i64 = 86_400_000;
/// 1 January 2020.
const START: i64 = 18_262 * DAY;

/// The scores of `users` users with a case each, on which `rai=60d` lowers the error from 1 to 0.8.
fn scores(users: u64) -> Scores {
    let mut settings =
        [100, 60].map(|ratings_kept| SettingScores { ratings_kept, ..Default::default() });
    for change in [-0.1, -0.3].into_iter().cycle().take(users as usize) {
        settings[0].errors += Moments::of(1.0);
        settings[1].errors += Moments::of(1.0 + change);
        settings[1].cut += Paired { cases: 1, users: Moments::of(change) };
    }
    let census = Census { users, ratings: 10 * users, tests: users, ..Census::default() };
    let by_k = vec![ScoresAtK {
        by_pause: Default::default(),
        by_series: vec![settings.into()],
        lists: Vec::new(),
    }];
    Scores { census, by_k }
}

/// A `report.json` of 100 users and 1,000 ratings, with a window of `length` for each of `tested`.
fn stored(tested: &[u64], length: i64) -> Value {
    let mut plan = Plan::default();
    plan.set("rai", "60d").unwrap();
    plan.set("holdout", "after:2020-01-01").unwrap();
    let (mut all, mut windows) = (scores(0), Vec::new());
    for (&users, at) in tested.iter().zip(0..) {
        let own = scores(users);
        all.merge(&own);
        windows.push(json!({
            "start": START + at * length,
            "end": (at + 1 < tested.len() as i64).then_some(START + (at + 1) * length),
            "census": own.census,
            "tables": ResultTable::all(&plan, &own, None),
        }));
    }
    let summary = json!({
        "users": 100, "items": 50, "ratings": 1_000, "superseded": 0, "oldest": 0,
        "newest": 2 * START, "scale": { "lowest": 1_000_000, "step": 1_000_000, "levels": 5 },
    });
    let dataset = json!({
        "name": "films", "file": "films.csv", "reading": [], "hash": "0", "version": "0.1.0",
        "plan": plan, "summary": summary, "census": all.census,
        "tables": ResultTable::all(&plan, &all, None), "windows": windows,
    });
    json!({ "format": "raisweep-report", "version": 1, "datasets": [dataset] })
}

fn open(stored: &Value) -> Result<Report, String> {
    Report::from_stored(stored.to_string().as_bytes())
}

fn document(report: &Report) -> Value {
    serde_json::from_str(&report.to_json()).unwrap()
}

#[test]
fn each_window_has_rows_after_those_of_all_windows() {
    let report = open(&stored(&[100, 0, 80], 30 * DAY)).unwrap();
    let csv = String::from_utf8(report.to_csv()).unwrap();
    let last_cells = Vec::from_iter(csv.lines().filter_map(|line| line.rsplit(',').next()));
    assert_eq!(last_cells, ["window", "all", "all", "1", "1", "2", "2", "3", "3"]);

    let document = document(&report);
    let empty = &document["results"][5];
    assert_eq!(json!([empty["window"], empty["tests"], empty["coverage"]]), json!(["2", 0, null]));
    let last = json!({
        "dataset": "films", "window": "3", "start": "2020-03-01", "end": null,
        "users": 80, "tests": 80,
    });
    assert_eq!(document["windows"][2], last);
    let verdict = &document["verdicts"][0];
    assert_eq!([&verdict["users_share"], &verdict["ratings_share"]], [0.9, 0.9]);
}

#[test]
fn the_table_of_windows_fits_a_terminal_and_is_on_the_page() {
    for (length, line) in [
        (30 * DAY, "3 2020-03-01 the end 80 100.0% 1.0000 -0.2000 <.001 better"),
        (1_001, "3 2020-01-01T00:00:02.002Z 80 100.0% 1.0000 -0.2000 better"),
    ] {
        let report = open(&stored(&[100, 0, 80], length)).unwrap();
        let text = report.to_string();
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        assert!(words.contains("rai=60d in each window") && words.contains(line), "{text}");
        assert!(words.contains("on average, a window tests 90.0% of the users"), "{text}");
        assert!(
            text.lines().all(|line| line.len() <= 80 || line.starts_with("  raisweep "))
                && !text.contains("NaN"),
            "{text}"
        );
        let files = report.files();
        assert!(files.iter().any(|file| file.path == "tables/films-k-all-windows.md"));
        assert!(files.iter().all(|file| !file.text.contains("NaN")));
    }
}

#[test]
fn a_lone_window_adds_only_its_dates_to_the_json() {
    let mut report = open(&stored(&[80], DAY)).unwrap();
    let shown = |report: &Report| (report.to_string(), report.files(), report.to_csv());
    assert_eq!(document(&report)["windows"][0]["start"], "2020-01-01");
    let with_window = shown(&report);
    report.datasets[0].windows.clear();
    assert!(shown(&report) == with_window);
    assert_eq!(document(&report).get("windows"), None);
}

#[test]
fn windows_that_no_sweep_gives_are_refused() {
    for (pointer, value) in [
        ("/1/start", json!(0)),
        ("/0/end", Value::Null),
        ("/0/census/tests", json!(u64::MAX)),
        ("/1/tables", json!([])),
        ("/1/tables/0/rows", json!([])),
        ("/1/tables/0/k", json!({ "best": 5 })),
        ("/1/tables/0/rows/1/no_history", json!(1)),
    ] {
        let mut stored = stored(&[100, 0, 80], DAY);
        *stored["datasets"][0]["windows"].pointer_mut(pointer).unwrap() = value;
        assert!(open(&stored).unwrap_err().contains("no sweep gives"), "{pointer}");
    }
}
