//! How the advice is decided and worded, and that nothing unproven is called safe.

use raisweep_analysis::Effect;
use raisweep_common::Ranker;
use raisweep_report::{DatasetReport, Location, Report, Saving};

use crate::reports::{
    Changes, assert_has, document, gains, log, page, plan, ranking, ratings, report, screen,
};

const NOTHING: Changes = |_| [0.0; 3];
const LOSSES: Changes = |_| [-0.1; 3];
/// No change on average, but a loss for the users who lose rows.
const DILUTED: Changes = |_| [0.2, -0.1, -0.1];

fn text(dataset: &DatasetReport) -> String {
    dataset.advice().paragraphs.join(" ")
}

/// Each command's name and flags, without its data and outputs.
fn commands(dataset: &DatasetReport) -> Vec<String> {
    let shortened = |line: &str| {
        let words = line.split(' ').take_while(|&word| word != "--out" && word != "--all");
        let words = Vec::from_iter(words);
        [&words[1..2], &words[3..]].concat().join(" ")
    };
    dataset.advice().commands.iter().map(|command| shortened(&command.line)).collect()
}

fn prunes(dataset: &DatasetReport) -> Vec<String> {
    commands(dataset).into_iter().filter(|line| line.starts_with("prune")).collect()
}

/// Ratings whose two tests have changes of their own.
fn both(options: &str, in_ndcg: Changes, in_mae: Changes) -> DatasetReport {
    DatasetReport { ranking: log(options, in_ndcg).ranking, ..ratings(options, in_mae) }
}

#[test]
fn cutting_and_fading_are_alternatives_and_the_commands_carry_the_plan() {
    let dataset = log("rai=60d,7d half-life=5%,10% keep-at-least=3 repeats=true top=5", gains);
    let answer = "Fade old events, or cut with rai=60d if you must store less.";
    assert_eq!(dataset.advice().paragraphs[0], answer);
    assert_has(&text(&dataset), &["tested apart, so choose one", "120 of the 180 tested cases"]);
    let expected = [
        "prune --rai 60d --keep-at-least 3 --min-ratings 1",
        "recommend --model user-knn:200 --half-life 5% --repeats --top 5",
    ];
    assert_eq!(commands(&dataset), expected);
    assert_has(&dataset.advice().commands[1].lead_in, &["with half-life=5%:"]);
}

#[test]
fn a_cut_comes_with_what_the_other_test_found() {
    let cases: [(Changes, &str); 2] = [
        (gains, "But this cut is harmful for predicted ratings (k=all)."),
        (NOTHING, "But this cut is undecided, so not known to be safe, for predicted ratings"),
    ];
    for (in_mae, finding) in cases {
        let dataset = both("rai=60d", gains, in_mae);
        let answer = "If you recommend lists of items, cut with rai=60d. If you predict ratings, \
                      keep everything. If the same data serves both, keep everything.";
        assert_has(&text(&dataset), &[answer, finding]);
        assert_eq!(prunes(&dataset), ["prune --rai 60d --min-ratings 1"]);
    }
    let dataset = both("rai=60d", LOSSES, LOSSES);
    assert_has(&text(&dataset), &["But this cut is harmful for lists from user-knn:200."]);
    assert_eq!(prunes(&dataset), ["prune --rai 60d --min-ratings 10"]);
}

#[test]
fn a_cut_that_both_tests_choose_gets_one_command() {
    let dataset = both("rai=60d", gains, LOSSES);
    assert_eq!(dataset.advice().paragraphs[0], "Cut with rai=60d.");
    assert_has(&text(&dataset), &["fewer than 10 ratings, whom the rating test left out"]);
    assert_eq!(prunes(&dataset), ["prune --rai 60d --min-ratings 1"]);
}

#[test]
fn the_best_model_decides_and_the_others_are_heard() {
    let mut dataset =
        log("rai=60d,7d", |setting| [if setting == "rai=7d" { 0.05 } else { -0.1 }; 3]);
    let changes: Changes = |setting| [if setting == "rai=60d" { 0.1 } else { -0.1 }; 3];
    dataset.ranking.push(ranking(&plan("rai=60d,7d"), Ranker::ITEM_KNN, [0.5; 3], changes));
    let parts = [
        "item-knn:100, which scored highest of 2 models",
        "Cut with rai=60d. That cut doesn't suit every model",
        "harmful for lists from user-knn:200",
        "for that model alone: rai=7d for lists from user-knn:200.",
    ];
    assert_has(&text(&dataset), &parts);
    let expected = [
        "prune --rai 60d --min-ratings 1",
        "recommend --model item-knn:100 --rai 60d --applies-to both --half-life none --top 10",
    ];
    assert_eq!(commands(&dataset), expected);
}

#[test]
fn where_nothing_is_shown_the_advice_says_whether_more_data_could_settle_it() {
    // The interval reaches 0.0147 from 0, and the tolerance is 0.005: (0.0147 / 0.005)^2 is 8.7.
    let cases: [(Changes, &str); 4] = [
        (NOTHING, "about 9 times as many cases"),
        (|_| [-0.0049; 3], "would need over 100 times as many cases"),
        (|_| [-0.01; 3], "could settle rai=60d, but the estimates point to a loss"),
        (LOSSES, "more data is unlikely to change that"),
    ];
    for (changes, outlook) in cases {
        let dataset = log("rai=60d half-life=5%", changes);
        assert_has(&text(&dataset), &["Keep everything.", outlook, "No half-life was shown"]);
        assert_eq!(
            commands(&dataset),
            ["recommend --model user-knn:200 --half-life none --top 10"]
        );
    }
}

#[test]
fn a_harmless_cut_is_advised_only_if_it_is_not_shown_to_harm_those_who_lose_rows() {
    let spared = log("rai=60d tolerance=10%", NOTHING);
    assert_has(&text(&spared), &["only if you need the space", "120 of the 180 tested cases"]);
    assert_eq!(prunes(&spared).len(), 1);

    let open = log("rai=60d tolerance=3.2%", NOTHING);
    assert_has(&text(&open), &["so a loss for them is not ruled out"]);

    let mut untestable = spared.clone();
    let comparison = untestable.ranking[0].table.rows[1].comparison.as_mut().unwrap();
    (comparison.change.test, comparison.on_cut_users.test) = (None, None);
    assert_has(&text(&untestable), &["to rule out a loss", "too few of them change for a test"]);

    let harmed = log("rai=60d,7d tolerance=10%", DILUTED);
    assert_eq!(harmed.ranking[0].table.rows[2].effect(), Some(Effect::Harmless));
    assert_has(&text(&harmed), &["Keep everything.", "only on average", "so it harms them"]);
    assert_eq!(prunes(&harmed), [""; 0]);

    let milder: Changes = |setting| if setting == "rai=7d" { DILUTED(setting) } else { [0.0; 3] };
    assert_eq!(prunes(&log("rai=60d,7d tolerance=10%", milder)), prunes(&spared));
}

#[test]
fn a_cut_of_one_side_licenses_no_deletion() {
    for side in ["training", "query"] {
        let dataset = log(&format!("rai=60d applies-to={side}"), gains);
        assert_has(&text(&dataset), &["Keep everything.", "no test of deleting rows"]);
        let lists = "recommend --model user-knn:200 --rai 60d --applies-to";
        assert_eq!(commands(&dataset), [format!("{lists} {side} --half-life none --top 10")]);
    }
    let dataset = both("rai=60d applies-to=training", gains, LOSSES);
    assert_has(&text(&dataset), &["But this cut is untested for lists from user-knn:200."]);
}

#[test]
fn with_validation_only_the_chosen_cut_is_advised() {
    let mut dataset = log("rai=60d,3d validate=true", gains);
    assert_eq!(prunes(&dataset), ["prune --rai 60d --min-ratings 1"]);
    let table = &mut dataset.ranking[0].table;
    table.chosen = Some(table.rows[2].setting);
    assert_has(&text(&dataset), &["Keep everything.", "Validation chose rai=3d, which was not"]);
    assert_eq!(prunes(&dataset), [""; 0]);
}

#[test]
fn a_cut_that_removes_nothing_is_no_advice() {
    let mut in_test = log("rai=60d tolerance=10%", NOTHING);
    let mut in_all = in_test.clone();
    let rows = &mut in_test.ranking[0].table.rows;
    rows[1].ratings_kept = rows[0].ratings_kept;
    let rule = in_all.advised_rules()[0];
    in_all.savings = vec![Saving {
        rule,
        as_of: None,
        rows: 9,
        rows_dropped: 0,
        users_cut: 0,
        users_emptied: 0,
    }];
    for (dataset, why) in [(in_test, "try harsher ones"), (in_all, "that removes nothing")] {
        assert_has(&text(&dataset), &["Keep everything.", why]);
        assert_eq!(prunes(&dataset), [""; 0]);
    }
}

#[test]
fn only_the_owner_sees_the_folder() {
    let location = Some(Location::of("private/clicks.csv".as_ref()));
    let report = report([DatasetReport { location, ..log("", gains) }]);
    for own in [screen(&report), document(&report)["advice"].to_string()] {
        assert_has(&own, &["raisweep prune private/clicks.csv "]);
    }
    assert!(!page(&report).contains("private/") && !report.to_stored().contains("private"));
}

#[test]
fn a_stored_report_without_savings_gives_advice() {
    let report = Report::from_stored(include_bytes!("version-2.json")).unwrap();
    assert_has(&text(&report.datasets[0]), &["cut with rai=60d", "give prune --dry-run"]);
    assert_eq!(prunes(&report.datasets[0]), ["prune --rai 60d --min-ratings 1"]);
}

#[test]
fn a_rise_in_error_that_is_not_significant_is_not_called_absent() {
    let mut dataset = ratings("rai=60d,7d", |_| [0.015; 3]);
    let row = &mut dataset.tables[0].rows[2];
    assert_eq!(row.effect(), Some(Effect::Undecided));
    (row.predicted, row.comparison.as_mut().unwrap().effect) = (60, Effect::Harmful);
    let parts = [
        "For 1 setting, the harm shown is a loss of coverage; MAE may be higher too.",
        "For 1 of the cuts, neither a gain nor a loss is ruled out.",
    ];
    assert_has(document(&report([dataset]))["verdicts"][0]["text"].as_str().unwrap(), &parts);
}

#[test]
fn only_a_sweep_that_named_no_model_advises_the_default_one_and_only_with_a_half_life() {
    let noisy: Changes = |_| [-0.2, 0.003, 0.2];
    for (changes, flags, lead_in) in [
        (gains as Changes, "trend-knn:500 --half-life 5%", "which this sweep didn't test"),
        (noisy, "trend-knn:500 --half-life 5%", "may help but wasn't shown to"),
        (LOSSES, "user-knn:200 --half-life none", "from the unpruned data:"),
    ] {
        let mut dataset = log("half-life=5%", changes);
        dataset.ranking[0].is_default_model = true;
        assert_eq!(commands(&dataset), [format!("recommend --model {flags} --top 10")]);
        assert_has(&dataset.advice().commands[0].lead_in, &[lead_in]);
    }
}
