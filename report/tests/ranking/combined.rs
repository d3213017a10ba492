//! Reports of several runs or models, each with either test or both.

use raisweep_common::Ranker;
use serde_json::json;

use crate::reports::{assert_has, document, gains, log, plan, ranking, ratings, report, screen};

#[test]
fn several_models_are_counted_and_listed() {
    let mut dataset = log("", gains);
    let changes = |setting: &str| if setting == "half-life=5%" { [0.1; 3] } else { [0.0; 3] };
    dataset.ranking.push(ranking(&plan(""), Ranker::Popular, [0.5; 3], changes));
    let parts = [
        "clicks popular none none 5% +20.0%",
        "Overall: Pruning was shown to help with 1 of the 2 models. \
         Fading old events helps with both models.",
    ];
    assert_has(&screen(&report([dataset])), &parts);
}

#[test]
fn each_test_counts_only_its_own_runs() {
    let report = report([ratings("rai=60d", gains), log("rai=60d,7d", gains)]);
    let text = "Rating test, on films: No setting was shown to beat the full history. Ranking test: \
                Pruning helps on both datasets.";
    let caveats = ["Not in the rating test: clicks."];
    assert_eq!(
        document(&report)["overall"],
        json!({
            "comparable": true, "same_data": [], "differing": [], "caveats": caveats, "text": text,
        })
    );
    assert_has(&screen(&report), &[text, caveats[0], "films: The tests disagree about rai=60d"]);
}

#[test]
fn runs_without_a_common_test_model_or_method_are_not_comparable() {
    let (mut unranked, mut popular) = (ratings("", gains), ratings("", gains));
    unranked.ranking.clear();
    popular.ranking = vec![ranking(&plan(""), Ranker::Popular, [0.5; 3], gains)];
    for (other, differing, caveat) in [
        (unranked, "test", "Not in the ranking test: films."),
        (popular, "model", "clicks has model=user-knn:200; films has model=popular."),
        (ratings("top=5", gains), "top", "clicks has top=10; films has top=5."),
    ] {
        let report = report([log("", gains), other]);
        let overall = &document(&report)["overall"];
        assert_eq!(
            json!([overall["comparable"], overall["differing"]]),
            json!([false, [differing]])
        );
        assert_has(&screen(&report), &[caveat]);
    }
}
