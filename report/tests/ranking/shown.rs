//! The terminal's text and the page.

use raisweep_common::Ranker;

use crate::reports::{
    assert_has, document, gains, log, page, plan, ranking, ratings, report, screen,
};

#[test]
fn changes_are_percentages_and_a_loss_for_a_few_is_named() {
    let text = screen(&report([log("rai=60d,7d half-life=5%", gains)]));
    assert_has(
        &text,
        &[
            "rai=60d 50.0% 0.6000 +20.0% +17.1%..+22.9% <.001 better",
            "window 1 (2020-01-01) 120 0.5000 +20.0%* +10.0%* +40.0%* window 2 (2020-01-31) 0 w",
            "long: 20 or more 60 0.5000 +20.0%* -30.0%* +40.0%*",
            "Pruning helps (rai=60d), and so does fading old events (half-life=5%).",
            "raises NDCG by 20.0% and removes 50.0% of the training rows",
            "But rai=7d lowers NDCG for long histories (-30.0%).",
            "180 cases, each a user who came back in one of 2 windows",
            "a window tests 30.0% of the users",
        ],
    );
    assert!(
        !text.replace("--min-ratings", "").contains("rating") && !text.contains("Overall"),
        "{text}"
    );
}

#[test]
fn each_group_is_measured_against_its_own_ndcg() {
    let mut dataset = log("", gains);
    dataset.ranking = vec![ranking(&plan("rai=60d,7d"), Ranker::Popular, [0.2, 0.25, 0.75], gains)];
    let report = report([dataset]);
    assert_has(
        &screen(&report),
        &[
            "all cases 180 0.4000 +25.0%* +12.5%*",
            "short: under 5 items 60 0.2000 +50.0%* +75.0%*",
            "middling: 5 to 19 60 0.2500 +40.0%* +60.0%*",
            "long: 20 or more 60 0.7500 +13.3%* -20.0%*",
            "users who lost rows +20.0%*",
            "But rai=7d lowers NDCG for long histories (-20.0%).",
        ],
    );
    let csv = String::from_utf8(report.to_ranking_csv()).unwrap();
    let lines = Vec::from_iter(csv.lines());
    let columns = ",cut_full_ndcg,short_full_ndcg,middling_full_ndcg,long_full_ndcg";
    assert!(lines[0].ends_with(columns) && lines[2].ends_with(",0.5,0.2,0.25,0.75"), "{csv}");
    assert_eq!(document(&report)["ranking"][1]["short_full_ndcg"], 0.2);
}

#[test]
fn a_change_that_is_not_significant_is_left_open() {
    let text = screen(&report([log("rai=60d,7d half-life=5%", |_| [0.0; 3])]));
    assert_has(
        &text,
        &[
            "No setting was shown to beat the full history. For every cut tried, neither a gain \
             nor a loss is ruled out. For the one half-life tried, neither",
            "group cases NDCG rai=60d half-life=5%",
        ],
    );
}

#[test]
fn half_lives_alone_say_nothing_of_cuts() {
    let text = screen(&report([log("half-life=5%,30d", gains)]));
    assert_has(&text, &["Fading old events helps: use half-life=5%. Fading with"]);
    assert!(!text.contains("No cut was shown") && !text.contains("lost rows"), "{text}");
}

#[test]
fn without_a_hit_there_is_no_percentage() {
    let mut dataset = log("", gains);
    dataset.ranking = vec![ranking(&plan("rai=60d"), Ranker::Popular, [0.0; 3], gains)];
    let parts = ["0.1000 +0.1000 +0.0853..+0.1147", "raises NDCG by 0.1000", "No list from the"];
    assert_has(&screen(&report([dataset])), &parts);
}

#[test]
fn large_grids_are_sampled_but_keep_their_best() {
    let options = "rai=1..500:1 half-life=1..200:1,5% controls=true validate=true";
    let report = report([log(options, gains)]);
    let parts = [
        "of the 702 settings; ranking.csv and --json have all.",
        "half-life=200d",
        "half-life=1d",
        "Validation chose rai=60d out of 500; on the untouched cases it changes NDCG by +20.0%",
        "Validation chose half-life=5% out of 201",
        "It also beats its control by 20.0%",
    ];
    assert_has(&screen(&report), &parts);
    assert!(report.to_string().lines().count() < 120, "{report}");
}

#[test]
fn both_tests_are_named_and_so_is_a_cut_that_they_disagree_about() {
    let report = report([ratings("rai=60d", gains)]);
    let disagreement = "The tests disagree about rai=60d: it is better in the ranking test \
                        (user-knn:200), but harmful in the rating test (k=all).";
    let parts = [
        "Rating test: are",
        "Ranking test: do",
        "Rating test: No setting was shown to beat the full history.",
        "Ranking test: Pruning helps: use rai=60d.",
        disagreement,
    ];
    assert_has(&screen(&report), &parts);
    assert_has(&page(&report), &parts);
}

#[test]
fn a_cut_that_only_the_rating_test_names_can_be_disagreed_about_but_an_undecided_one_cannot() {
    let text = screen(&report([ratings("rai=60d", |_| [-0.1; 3])]));
    assert_has(&text, &["better in the rating test (k=all), but harmful in the ranking test"]);
    let mut dataset = ratings("rai=60d", |_| [0.0; 3]);
    dataset.ranking = log("rai=60d", gains).ranking;
    assert!(!screen(&report([dataset])).contains("disagree"));
}

#[test]
fn a_logs_page_has_the_ranking_tables_and_says_what_was_left_out() {
    let mut dataset = log("rai=60d", gains);
    dataset.left_out.push("The <b>other</b> test was left out.".into());
    let report = report([dataset]);
    let paths = Vec::from_iter(report.files().into_iter().map(|file| file.path));
    let tables = ["results.md", "results.tex", "groups.md", "groups.tex"];
    assert_eq!(paths[4..8], tables.map(|end| format!("tables/clicks-user-knn-200-{end}")));
    let page = page(&report);
    let parts = ["<h1>Pruning helps: use rai=60d.</h1>", "The &lt;b&gt;other", ">hit rate</th>"];
    assert_has(&page, &parts);
    assert!(!page.contains("MAE") && !page.contains(" ratings"), "{page}");
    assert_has(&screen(&report), &["The <b>other</b> test was left out."]);
}

#[test]
fn the_pages_command_gives_each_test_its_plan_again() {
    for options in [
        "",
        "half-life=5%",
        "half-life=none",
        "holdout=last",
        "holdout=rolling horizon=30d repeats=true",
        "max-age=30d",
        "min-ratings=10",
        "min-ratings=1",
        "keep-last=5 k=20 top=5 applies-to=query",
    ] {
        let both = ratings(options, gains);
        for (dataset, model) in
            [(both, "pearson,user-knn:200"), (log(options, gains), "user-knn:200")]
        {
            let report = report([dataset]);
            let page = page(&report);
            let command = page.split("<pre>").nth(1).unwrap().split("</pre>").next().unwrap();
            let option = |flag: &str| match flag.split_once(' ') {
                Some((key, text)) => format!("{key}={text} "),
                None => format!("{flag}=true "),
            };
            let again = plan(&String::from_iter(command.split(" --").skip(1).map(option)));
            let dataset = &report.datasets[0];
            assert!(command.ends_with(&format!(" --model {model}")), "{command}");
            let ranking = again.for_ranker(Ranker::USER_KNN);
            assert_eq!(ranking.entries(), dataset.ranking[0].plan.entries(), "{command}");
            if dataset.has_rating_test() {
                assert_eq!(again.for_rating_test().entries(), dataset.plan.entries(), "{command}");
            }
        }
    }
}
