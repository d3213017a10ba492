//! `ranking.csv` and the JSON.

use serde_json::{Value, json};

use crate::reports::{document, gains, log, ratings, report};

const OPTIONS: &str = "rai=60d,7d half-life=5% controls=true validate=true";

fn cells(row: &Value, columns: &str) -> Value {
    columns.split(' ').map(|column| row.get(column).expect(column).clone()).collect()
}

#[test]
fn the_csv_has_every_setting_for_all_windows_and_then_for_each() {
    let mut dataset = log(OPTIONS, gains);
    dataset.name = "a,b".into();
    let csv = String::from_utf8(report([dataset]).to_ranking_csv()).unwrap();
    let lines = Vec::from_iter(csv.lines());
    assert_eq!(lines.len(), 1 + 4 * 6);
    for (at, start) in [
        (0, "dataset,model,setting,kind,value,window,rows_kept,cases,ndcg,recall,hit_rate,"),
        (1, "\"a,b\",user-knn:200,full,full,,all,2000000,180,0.5,0.25,0.75,,,,,,,10,,"),
        (2, "\"a,b\",user-knn:200,rai=60d,rai,60,all,1000000,180,0.6,0.25,0.75,0.1,"),
        (6, "\"a,b\",user-knn:200,half-life=5%,half-life,5,all,2000000,180,0.7,"),
        (14, "\"a,b\",user-knn:200,rai=60d,rai,60,2,500000,0,,,,,"),
    ] {
        assert!(lines[at].starts_with(start), "{}", lines[at]);
    }
    let commas = lines[0].matches(',').count();
    assert!(lines[1..].iter().all(|line| line.matches(',').count() == commas + 1));
}

#[test]
fn each_further_change_has_columns_of_its_own() {
    let document = document(&report([log(OPTIONS, gains)]));
    let row = &document["ranking"][2];
    assert_eq!(cells(row, "setting delta_ndcg effect"), json!(["rai=7d", 0.05, "better"]));
    for (prefix, cases, delta) in [
        ("cut", 120, 0.0),
        ("short", 60, 0.15),
        ("middling", 60, 0.15),
        ("long", 60, -0.15),
        ("control", 180, 0.05),
        ("validation", 60, 0.05),
    ] {
        let value = |column: &str| row[format!("{prefix}_{column}")].as_f64().unwrap();
        assert_eq!([value("cases"), value("delta_ndcg")], [cases.into(), delta], "{prefix}");
        assert!(value("ci_low") < delta && delta < value("ci_high"), "{prefix}");
    }
}

#[test]
fn each_test_has_its_own_rows_verdicts_and_windows() {
    let both = document(&report([ratings("rai=60d,7d half-life=5%", gains)]));
    assert_eq!(
        cells(&both["ranking_verdicts"][0], "dataset model recommended harmless half_life"),
        json!(["films", "user-knn:200", "rai=60d", "rai=7d", "half-life=5%"])
    );
    assert_eq!(cells(&both["verdicts"][0], "recommended harmless"), json!([null, null]));
    assert_eq!(both["results"].as_array().unwrap().len(), 3);
    let last = json!(["3", "2020-03-01", null, 60]);
    assert_eq!(cells(&both["ranking_windows"][2], "window start end cases"), last);
    let text = "The tests disagree about rai=7d and rai=60d: each is better in the ranking test \
                (user-knn:200), but harmful in the rating test (k=all).";
    assert_eq!(both["disagreements"], json!([{ "dataset": "films", "text": text }]));

    let mut dataset = log("", gains);
    dataset.left_out.push("Why.".into());
    let alone = document(&report([dataset]));
    let left_out = json!([{ "dataset": "clicks", "text": "Why." }]);
    assert_eq!(cells(&alone, "results verdicts left_out"), json!([[], [], left_out]));
}
