//! The demo finds what was planted, and nothing where nothing was.

use crate::sandbox::Sandbox;

#[test]
fn the_planted_pause_is_found() {
    for seed in 1..=3 {
        let report = Sandbox::new().json(&format!("demo --seed {seed}"));
        assert_eq!(report["verdicts"][0]["recommended"], "rai=60d", "seed {seed}");
        assert_eq!(report["ranking_verdicts"][0]["recommended"], "rai=60d", "seed {seed}");
    }
}

#[test]
fn the_log_is_the_same_rows_without_ratings_and_gets_only_the_ranking_test() {
    let sandbox = Sandbox::new();
    let (log, ratings) = (sandbox.json("demo --log --out log"), sandbox.json("demo"));
    assert!(sandbox.text("log/synthetic.csv").starts_with("user,item,timestamp\n"));
    assert_eq!(log["ranking_verdicts"][0]["recommended"], "rai=60d");
    assert_eq!(log["ranking"], ratings["ranking"]);
    assert!(log["verdicts"][0].is_null());
    sandbox.fails("demo --log --social", 2, &["--log", "--social"]);
}

#[test]
fn validation_finds_it_in_a_large_grid_and_it_beats_its_control() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --out demo");
    let flags = "--model pearson --rai 1..200:1 --validate --controls";
    let report = sandbox.json(&format!("sweep demo/synthetic.csv {flags}"));
    let verdict = &report["verdicts"][0];
    let row = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["setting"] == verdict["recommended"])
        .unwrap();
    assert!((48.0..=66.0).contains(&row["value"].as_f64().unwrap()), "{verdict}");
    assert!(verdict["text"].as_str().unwrap().contains("the pause matters"), "{verdict}");
}

#[test]
fn without_drift_nothing_is_recommended() {
    for seed in 1..=3 {
        let report = Sandbox::new().json(&format!("demo --no-drift --seed {seed}"));
        assert!(report["verdicts"][0]["recommended"].is_null(), "seed {seed}");
        assert!(report["results"][4]["paired"].as_u64() > Some(2_900));
        let ranked = &report["ranking_verdicts"][0];
        assert_eq!(ranked["model"], "user-knn:200");
        assert!(ranked["recommended"].is_null() && ranked["half_life"].is_null(), "{ranked}");
    }
}

#[test]
fn it_is_labelled_synthetic_and_can_be_repeated_from_its_files() {
    let sandbox = Sandbox::new();
    let demo = sandbox.run("demo --out demo");
    assert!(demo.stdout.contains("\nsynthetic, ") && demo.stderr.contains("are synthetic"));
    sandbox.run("demo --out demo");
    sandbox.fails("demo --no-drift --out demo", 2, &["--overwrite"]);
    assert_eq!(sandbox.run("sweep demo/synthetic.csv").stdout, demo.stdout);
}

#[test]
fn the_social_demo_finds_the_pause_and_explains_its_first_item() {
    let tour = Sandbox::new().json("demo --social");
    assert_eq!(tour["sweep"]["verdicts"][0]["recommended"], "rai=60d");
    assert_eq!(tour["analysis"]["pairs"][0]["first"], "rai=60d");
    let first = &tour["recommend"]["recommendations"][0]["item"];
    assert!(first.is_string() && tour["explain"].to_string().contains(&first.to_string()));

    let tour = Sandbox::new().json("demo --social --no-drift");
    assert!(tour["sweep"]["verdicts"][0]["recommended"].is_null());
    assert!(tour["analysis"]["verdict"].as_str().unwrap().starts_with("No variant"));
}

#[test]
fn the_social_demo_labels_its_answers_simulated_everywhere() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("demo --social --out demo").stdout;
    assert!(printed.contains("nobody\nwas surveyed") && printed.contains("(simulated answers)"));
    assert_eq!(sandbox.json("survey analyse demo/survey")["simulated"], true);
    let mut files = vec!["analysis/report.html".to_owned(), "analysis/analysis.json".into()];
    for folder in ["answers", "analysis/figures", "analysis/tables"] {
        let names = sandbox.list(&format!("demo/survey/{folder}"));
        files.extend(names.iter().map(|name| format!("{folder}/{name}")));
    }
    assert!(files.len() > 30);
    for file in files {
        let text = String::from_utf8(sandbox.read(&format!("demo/survey/{file}"))).unwrap();
        assert!(text.contains(",simulated\n") || text.contains("(simulated answers)"), "{file}");
    }
}

#[test]
fn the_social_demo_replaces_its_own_survey_but_no_real_one() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("demo --social --out demo").stdout;
    assert_eq!(sandbox.run("demo --social --out demo").stdout, printed);
    sandbox.remove("demo/survey");
    sandbox.run("survey create demo/synthetic.csv --user u1 --rai 60 --out demo/survey");
    sandbox.fails("demo --social --out demo --overwrite", 2, &["key.json", "replaces nothing"]);
}
