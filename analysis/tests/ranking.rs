//! The ranking test's corrections, effects and verdict.

use raisweep_analysis::{Effect, ResultTable, Row};
use raisweep_common::{
    Census, ListScores, Metric, Moments, Paired, Plan, Ranker, Scores, ScoresAtK, SettingScores,
};

const CASES: usize = 1_000;

/// A setting's rows kept, and the mean and the spread of its changes in NDCG.
type Outcome = (i64, f64, f64);

/// The plan of `popular` with these intervals in days, and as many half-lives.
fn plan(cuts: usize, half_lives: usize) -> Plan {
    let grid = |count: usize, none: &str| match count {
        0 => none.into(),
        _ => format!("1..{count}:1"),
    };
    let mut plan = Plan::default();
    plan.set("rai", &grid(cuts, "full")).unwrap();
    plan.set("half-life", &grid(half_lives, "none")).unwrap();
    plan.for_ranker(Ranker::Popular)
}

/// Scores of cases with long histories, on each of which `full` has the NDCG `baseline`.
fn scores(baseline: f64, cuts: &[Outcome], half_lives: &[Outcome]) -> Scores {
    let setting = |&(ratings_kept, mean, spread): &Outcome| {
        let mut own = SettingScores { ratings_kept, ..SettingScores::default() };
        let mut lists = ListScores::default();
        for change in [mean - spread, mean + spread].into_iter().cycle().take(CASES) {
            own.errors += Moments::of(baseline + change);
            own.cut += Paired { cases: 1, users: Moments::of(change) };
            lists.recall += Moments::of(0.25);
            lists.hit_rate += Moments::of(f64::from(change > 0.0));
        }
        lists.by_length.2.changes = own.cut;
        (own, lists)
    };
    let series = |of: &[Outcome]| [(100, 0.0, 0.0)].iter().chain(of).map(setting).unzip();
    let (by_series, lists) = [cuts, half_lives].map(series).into_iter().unzip();
    let by_k = vec![ScoresAtK { by_pause: Default::default(), by_series, lists }];
    Scores { census: Census { tests: CASES as u64, ..Census::default() }, by_k }
}

fn table(cuts: &[Outcome], half_lives: &[Outcome]) -> ResultTable {
    let plan = plan(cuts.len(), half_lives.len());
    ResultTable::all(&plan, &scores(0.5, cuts, half_lives), None).remove(0)
}

/// The labels of the recommended cut, the harmless cut and the half-life.
fn named(table: &ResultTable) -> [String; 3] {
    let verdict = table.verdict();
    let label = |row: Option<&Row>| row.map_or("none".into(), |row| row.setting.to_string());
    [verdict.recommended, verdict.harmless, verdict.half_life].map(label)
}

#[test]
fn recall_and_hit_rate_have_sums_of_their_own() {
    let table = table(&[(90, 0.1, 0.2)], &[]);
    let scores = Metric::NDCG.with_secondary().map(|metric| table.rows[1].score(metric));
    assert_eq!(Vec::from_iter(scores), [0.6, 0.25, 0.5].map(Some));
    assert_eq!(Vec::from_iter(table.rows[1].by_length.iter().map(|of| of.paired)), [0, 0, 1_000]);
}

#[test]
fn a_rise_is_a_gain_and_a_tolerance_in_rating_points_is_ignored() {
    let cuts = [(90, 0.1, 0.1), (80, -0.002, 0.01), (70, -0.002, 0.2), (60, -0.1, 0.1)];
    for (tolerance, expected) in [
        ("1%", ["better", "harmless", "undecided", "harmful"]),
        ("0.5", ["better", "harmless", "undecided", "harmful"]),
        ("0.1%", ["better", "harmful", "undecided", "harmful"]),
        ("25%", ["better", "harmless", "harmless", "harmless"]),
    ] {
        let mut plan = plan(cuts.len(), 0);
        plan.set("tolerance", tolerance).unwrap();
        let table = ResultTable::all(&plan, &scores(0.5, &cuts, &[]), None).remove(0);
        let effects = table.cuts().filter_map(Row::effect).map(|effect| effect.to_string());
        assert_eq!(Vec::from_iter(effects), expected, "{tolerance}");
    }
}

#[test]
fn nothing_is_harmless_where_the_full_history_has_no_hit() {
    let tables = ResultTable::all(&plan(1, 0), &scores(0.0, &[(90, 0.0, 0.0)], &[]), None);
    assert_eq!(tables[0].rows[1].effect(), Some(Effect::Undecided));
}

#[test]
fn equal_cuts_count_once_and_half_lives_each_count_apart_from_them() {
    let (cut, harsher, fade) = ((90, 0.02, 0.3), (80, 0.02, 0.3), (100, 0.02, 0.3));
    let table = table(&[cut, cut, cut, harsher], &[fade; 3]);
    for (row, factor) in table.rows[1..].iter().zip([2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0]) {
        for test in [row.change().unwrap().test.unwrap(), row.by_length[2].test.unwrap()] {
            assert_eq!(test.p_holm, factor * test.p, "{}", row.setting);
        }
    }
    assert_eq!(table.rows.len(), 8);
}

#[test]
fn the_harmless_cut_may_be_a_better_one() {
    let table = table(&[(90, 0.0, 0.0), (80, 0.2, 0.1), (70, 0.1, 0.1), (60, -0.1, 0.1)], &[]);
    assert_eq!(named(&table), ["rai=3d", "rai=2d", "none"]);
}

#[test]
fn ties_go_to_the_mildest_and_a_half_life_is_never_the_harmless_cut() {
    let (cut, fade) = ((80, 0.1, 0.1), (100, 0.3, 0.1));
    let both = table(&[(100, 0.0, 0.0), cut, cut], &[(100, 0.2, 0.1), fade, fade]);
    assert_eq!(named(&both), ["rai=2d", "rai=2d", "half-life=2d"]);
    assert_eq!(named(&table(&[], &[fade])), ["none", "none", "half-life=1d"]);
}

#[test]
fn validation_chooses_a_cut_and_a_half_life_and_each_is_tested_alone() {
    // A change of 0.02 has p = .035, which Holm's correction doubles.
    let cuts = [(90, 0.3, 0.1), (80, 0.02, 0.3), (70, 0.0, 0.1)];
    let test = scores(0.5, &cuts, &[(100, 0.02, 0.3), (100, 0.3, 0.1), (100, 0.0, 0.1)]);
    let inner_cuts = [(90, -0.1, 0.1), (80, -0.01, 0.4), (70, -0.2, 0.1)];
    let inner = scores(0.5, &inner_cuts, &[(100, 0.2, 0.1), (100, 0.1, 0.1), (100, 0.0, 0.1)]);
    let table = ResultTable::all(&plan(3, 3), &test, Some(&inner)).remove(0);
    assert_eq!(named(&table), ["rai=2d", "rai=2d", "half-life=3d"]);
    assert_eq!([2, 4].map(|at| table.rows[at].change().unwrap().shown()), [None; 2]);
}
