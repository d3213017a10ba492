//! Plan files, and dry runs.

use crate::generators::ratings::Shape;
use crate::sandbox::Sandbox;

const PLAN: &str = r#"
rai = ["60d", 9]
keep_last = "5..20:5"
keep-share = [0.5]
k = ["all", 3]
holdout = "last:2"
controls = true
min-ratings = 3
out = "../planned"

[[data]]
path = "../data.csv"

[[data]]
name = "swapped \"ids\""
path = "../data.csv"
columns = "user=2,item=1"
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.write("plans/a.toml", PLAN);
    sandbox
}

#[test]
fn a_file_and_flags_fill_the_same_plan() {
    let sandbox = sandbox();
    let flags = "--rai 9,60 --keep-last 5,10,15,20 --keep-share 0.5 --holdout last:2 --controls \
                 --min-ratings 3";
    sandbox.run(&format!("sweep data.csv {flags} --k all,3 --out typed"));
    sandbox.run("sweep --plan plans/a.toml");
    let (planned, typed) = (sandbox.read("planned/results.csv"), sandbox.read("typed/results.csv"));
    assert!(planned.starts_with(&typed) && planned.len() > typed.len());
    assert_eq!(
        sandbox.json("sweep --plan plans/a.toml data.csv --k 7 --out other"),
        sandbox.json(&format!("sweep data.csv {flags} --k 7"))
    );
}

#[test]
fn the_plan_that_a_run_writes_repeats_it() {
    let sandbox = sandbox();
    sandbox
        .run("sweep --plan plans/a.toml --validate --seed 5 --scale 0..5.5 --max-age log:1..999:7");
    sandbox.run("sweep --plan planned/plan.toml --out again");
    for file in ["results.csv", "plan.toml"] {
        assert!(sandbox.read(&format!("again/{file}")) == sandbox.read(&format!("planned/{file}")));
    }
    assert!(sandbox.run("sweep --plan again/plan.toml --out again").stderr.contains("Resuming"));
}

#[test]
fn nobodys_plan_is_replaced() {
    let sandbox = sandbox();
    sandbox.write("plans/plan.toml", PLAN);
    sandbox.fails("sweep data.csv --out plans", 2, &["plan.toml", "--overwrite"]);
    sandbox.fails("sweep --plan plans/plan.toml --out plans --overwrite", 2, &["also an input"]);
    assert_eq!(sandbox.read("plans/plan.toml"), PLAN.as_bytes());
}

#[test]
fn a_mistake_in_a_plan_is_named() {
    let sandbox = sandbox();
    for (text, cause) in [
        ("min-rating = 3", "did you mean \"min-ratings\"?"),
        ("keeplast = 3", "did you mean \"keep-last\"?"),
        ("[[data]]\npath = 'a'\ncolums = 'x'", "did you mean \"columns\"?"),
        ("[[data]]\npath = 'a'\nk = 3", "above the first [[data]]"),
        ("[[data]]\nname = 'a'", "needs a path"),
        ("rai = '60x'", "rai: \"60x\" is not an interval"),
        ("validate = 'yes'", "validate: write true or false"),
        ("\nrai = 60d", "line 2"),
    ] {
        sandbox.write("bad.toml", text);
        sandbox.fails("sweep --plan bad.toml", 1, &["bad.toml: ", cause]);
    }
}

#[test]
fn a_dry_run_counts_the_settings_and_tasks_and_writes_nothing() {
    let sandbox = sandbox();
    let line = "sweep --plan plans/a.toml --validate --shards 3";
    let forecast = sandbox.json(&format!("{line} --dry-run"));
    assert!(sandbox.run(&format!("{line} --dry-run")).stdout.contains("last=20, last=15"));
    assert_eq!(sandbox.list(""), ["data.csv", "plans"]);

    let report = sandbox.json(line);
    let settings =
        report["results"].as_array().unwrap().iter().take(10).map(|row| row["setting"].clone());
    assert_eq!(forecast["settings"], settings.collect::<serde_json::Value>());
    let tasks =
        forecast["trials"].as_array().unwrap().iter().map(|trial| trial["tasks"].as_u64().unwrap());
    assert_eq!(sandbox.read_json("planned/run.json")["tasks"], tasks.sum::<u64>());
    assert_eq!(forecast["trials"][0]["tests"], report["results"][0]["tests"]);
}

#[test]
fn the_example_plans_are_valid() {
    let sandbox = sandbox();
    let examples =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/plans")).unwrap();
    let mut settings = Vec::new();
    for example in examples.map(Result::unwrap) {
        sandbox.write("example.toml", std::fs::read(example.path()).unwrap());
        let forecast = sandbox.json("sweep --plan example.toml data.csv --dry-run --holdout last");
        settings.push((example.file_name(), forecast["settings"].as_array().unwrap().len()));
    }
    settings.sort();
    let expected = [("all-cuts.toml", 37), ("large-grid.toml", 1001), ("retention.toml", 11)];
    assert_eq!(settings, expected.map(|(name, count)| (name.into(), count)));
}
