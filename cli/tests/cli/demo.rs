//! The demo finds what was planted, and nothing where nothing was.

use crate::sandbox::Sandbox;

#[test]
fn the_planted_pause_is_found() {
    for seed in 1..=5 {
        let report = Sandbox::new().json(&format!("demo --seed {seed}"));
        assert_eq!(report["verdicts"][0]["recommended"], "rai=60d", "seed {seed}");
    }
}

#[test]
fn validation_finds_it_in_a_large_grid_and_it_beats_its_control() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --out demo");
    let report = sandbox.json("sweep demo/synthetic.csv --rai 1..200:1 --validate --controls");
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
    for seed in 1..=5 {
        let report = Sandbox::new().json(&format!("demo --no-drift --seed {seed}"));
        assert!(report["verdicts"][0]["recommended"].is_null(), "seed {seed}");
        assert!(report["results"][4]["paired"].as_u64() > Some(2_900));
    }
}

#[test]
fn it_is_labelled_synthetic_and_can_be_repeated_from_its_files() {
    let sandbox = Sandbox::new();
    let demo = sandbox.run("demo --out demo");
    assert!(demo.stdout.starts_with("synthetic") && demo.stderr.contains("are synthetic"));
    sandbox.run("demo --out demo");
    sandbox.fails("demo --no-drift --out demo", 2, &["--overwrite"]);
    assert_eq!(sandbox.run("sweep demo/synthetic.csv").stdout, demo.stdout);
}
