//! What a ranked model's verdict and refusals tell the user to do.

use crate::sandbox::Sandbox;

/// A log with one event a day for 1,000 days. Everybody has item `a` at first, and later mostly `b`.
fn news() -> Sandbox {
    let item = |day: u32| if day < 600 { 'a' } else { ['b', 'b', 'b', 'c'][day as usize % 4] };
    let row = |day| format!("u{},{},{}\n", day % 23, item(day), 1_500_000_000 + day * 86_400);
    Sandbox::with_data("user,item,timestamp\n".to_owned() + &String::from_iter((0..1000).map(row)))
}

fn verdict(sandbox: &Sandbox, flags: &str) -> String {
    let report = sandbox.json(&format!("sweep data.csv --model popular --top 1 --repeats {flags}"));
    report["ranking_verdicts"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_recommended_percentage_is_also_given_in_days() {
    // The 99.9% point of 802 training rows is the last, and the 90% point is the 722nd.
    let text = verdict(&news(), "--half-life 10% --holdout after:80.2% --horizon 20d");
    assert!(text.contains("that half-life is 80.0 days"), "{text}");
}

#[test]
fn a_cut_of_one_side_is_not_called_a_cut_of_the_training_rows() {
    let sandbox = news();
    let text = verdict(&sandbox, "--keep-last 1 --applies-to query");
    assert!(text.contains("tests nothing") && !text.contains("removes"), "{text}");
    let text = verdict(&sandbox, "--keep-last 1 --applies-to training --horizon 20d");
    assert!(text.contains("though not from the queries"), "{text}");
}

#[test]
fn a_log_without_cases_says_what_would_give_some() {
    let sandbox = Sandbox::with_data("user,item,timestamp\na,x,1500000000\nb,y,1500000000\n");
    sandbox.fails("sweep data.csv", 1, &["have one time"]);
    let row = |day: u32| format!("u{},x,{}\n", day % 3, 1_500_000_000 + day * 86_400);
    sandbox.write(
        "data.csv",
        "user,item,timestamp\n".to_owned() + &String::from_iter((0..40).map(row)),
    );
    sandbox.fails("sweep data.csv", 1, &["add --repeats"]);
    sandbox.run("sweep data.csv --repeats");
}
