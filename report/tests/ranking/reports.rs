//! Reports of made-up scores, and ways to read them.

use raisweep_common::{
    Census, GroupScores, ListScores, Moments, Paired, Plan, Ranker, Scores, ScoresAtK,
    SettingScores, Timestamp, Treatment, Window,
};
use raisweep_report::{DatasetReport, PooledResults, RankingReport, Report};
use serde_json::{Value, json};

const DAY: i64 = 86_400_000;
/// 1 January 2020.
const START: i64 = 18_262 * DAY;
/// The cases in each window. The second window has none.
const CASES: [u64; 3] = [120, 0, 60];

/// A setting's mean change in score for short, middling and long histories, by the setting's label.
pub type Changes = fn(&str) -> [f64; 3];

/// `rai=60d` gains for all, `rai=7d` gains on the whole but loses for long histories, and
/// `half-life=5%` gains most. Every other setting scatters around 0.
pub fn gains(setting: &str) -> [f64; 3] {
    match setting {
        "rai=60d" => [0.1; 3],
        "rai=7d" => [0.15, 0.15, -0.15],
        "half-life=5%" => [0.2; 3],
        _ => [0.0; 3],
    }
}

pub fn plan(options: &str) -> Plan {
    let mut plan = Plan::default();
    for (key, text) in options.split_whitespace().filter_map(|option| option.split_once('=')) {
        plan.set(key, text).unwrap();
    }
    plan
}

/// Scores in which `full` scores `baselines` on short, middling and long histories. Each cut keeps
/// fewer rows than the one before it, and takes none from the short histories.
fn scores(plan: &Plan, cases: u64, baselines: [f64; 3], changes: Changes) -> Scores {
    let setting = |(at, setting): (usize, Treatment)| {
        let (is_cut, means) = (setting.kind().is_some(), changes(&setting.to_string()));
        let ratings_kept = if is_cut { 1_000_000 / (at as i64 + 1) } else { 1_000_000 };
        let mut own = SettingScores { ratings_kept, ..SettingScores::default() };
        let mut lists = ListScores::default();
        for case in 0..cases as usize {
            let change = if at == 0 { 0.0 } else { means[case % 3] + [-0.1, 0.1][case % 2] };
            let baseline = baselines[case % 3];
            let paired = Paired { cases: 1, users: Moments::of(change) };
            own.errors += Moments::of(baseline + change);
            *(if is_cut && case % 3 > 0 { &mut own.cut } else { &mut own.uncut }) += paired;
            own.control += paired;
            let of_group = GroupScores { baseline: Moments::of(baseline), changes: paired };
            *lists.by_length.group_mut(case % 3) += of_group;
            if is_cut && case % 3 > 0 {
                lists.cut_baseline += of_group.baseline;
            }
            lists.recall += Moments::of(0.25);
            lists.hit_rate += Moments::of(0.75);
        }
        (own, lists)
    };
    let series = plan.series();
    let settings = series.iter().map(|of| of.treatments().enumerate().map(setting).unzip());
    let (by_series, mut lists): (_, Vec<_>) = settings.unzip();
    lists.retain(|_| plan.ranker().is_some());
    let by_k = vec![ScoresAtK { by_pause: Default::default(), by_series, lists }];
    Scores { census: Census { users: cases, tests: cases, ..Census::default() }, by_k }
}

/// A model's results in three windows. `baselines` has the NDCG of `full` for each length of history.
pub fn ranking(
    plan: &Plan,
    ranker: Ranker,
    baselines: [f64; 3],
    changes: Changes,
) -> RankingReport {
    let plan = plan.for_ranker(ranker);
    let scores = CASES.map(|cases| scores(&plan, cases, baselines, changes));
    let limit = |at: i64| Timestamp(START + at * 30 * DAY);
    let window = |at| Window::Between { start: limit(at), end: (at < 2).then(|| limit(at + 1)) };
    let tests = Vec::from_iter((0..).map(window).zip(&scores));
    RankingReport::new(&plan, &tests, plan.validate.then(|| &scores[2]))
}

/// A log with the ranking test of `user-knn`.
pub fn log(options: &str, changes: Changes) -> DatasetReport {
    let summary = json!({
        "users": 300, "items": 50, "ratings": 2_000_000, "superseded": 1_000, "oldest": 0,
        "newest": 2 * START, "scale": null,
    });
    let dataset = json!({
        "name": "clicks", "file": "clicks.csv", "reading": [], "hash": "0", "version": "0.1.0",
        "plan": Plan::default(), "summary": summary, "census": Census::default(), "tables": [],
    });
    DatasetReport {
        ranking: vec![ranking(&plan(options), Ranker::USER_KNN, [0.5; 3], changes)],
        ..serde_json::from_value(dataset).unwrap()
    }
}

/// Ratings with both tests. A change raises the MAE as much as the NDCG, so the tests disagree.
pub fn ratings(options: &str, changes: Changes) -> DatasetReport {
    let mut dataset = log(options, changes);
    let plan = plan(options).for_rating_test();
    let scores = scores(&plan, CASES[0], [1.0; 3], changes);
    let PooledResults { census, tables, .. } =
        PooledResults::new(&plan, &[(Window::Whole, &scores)], None);
    let scale = json!({ "lowest": 1_000_000, "step": 1_000_000, "levels": 5 });
    dataset.summary.scale = serde_json::from_value(scale).unwrap();
    dataset.summary.items = 60;
    let (name, file, hash) = ("films".into(), "films.csv".into(), "1".into());
    DatasetReport { name, file, hash, plan, census, tables, ..dataset }
}

pub fn report<const N: usize>(datasets: [DatasetReport; N]) -> Report {
    Report { datasets: datasets.into() }
}

pub fn document(report: &Report) -> Value {
    serde_json::from_str(&report.to_json()).unwrap()
}

/// The terminal's text on one line, after a check that it fits a terminal.
pub fn screen(report: &Report) -> String {
    let text = report.to_string();
    assert!(
        text.lines().all(|line| line.len() <= 80 || line.starts_with("  raisweep "))
            && !text.contains("NaN"),
        "{text}"
    );
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn page(report: &Report) -> String {
    report.files().pop().unwrap().text
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
}
