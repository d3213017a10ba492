//! The page: its order, its definitions, and what its figures and tables hold.

use raisweep_common::Ranker;
use raisweep_report::{DatasetReport, Report};

use crate::reports::{assert_has, gains, log, page, plan, ranking, ratings, report};

fn file(report: &Report, path: &str) -> String {
    report.files().into_iter().find(|file| file.path == path).expect(path).text
}

/// The height of each ring that marks a named point, less that of its panel's full history.
fn heights_of_named(svg: &str) -> Vec<f64> {
    let number = |text: &str, end| text.split(end).next().unwrap().parse::<f64>().unwrap();
    let height = |panel: &str| {
        let (before, _) = panel.split_once(r##"stroke="#1a1a1a" stroke-width="0.9""##)?;
        let level = number(before.rsplit_once("M50 ")?.1, 'H');
        Some(level - number(panel.split_once(" cy=\"")?.1, '"'))
    };
    svg.split("↑ better").skip(1).filter_map(height).collect()
}

#[test]
fn the_advice_and_one_figure_come_first_and_then_the_ranking_figures() {
    let report = report([ratings("rai=60d,7d half-life=5%", gains)]);
    let (page, advice) = (page(&report), report.datasets[0].advice());
    let mut rest = page.as_str();
    for part in [
        &advice.paragraphs[0],
        &advice.commands[0].line,
        "Figure 1. films: quality against data kept",
        "Figure 2. films: lists by setting, dropping",
        "Figure 3. films: lists by setting, fading",
        "Figure 4. films: lists by window",
        "Figure 5. films: lists by length of history",
        "Table 1. films, user-knn:200",
        "Figure 6. films, k=all: error",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in its place")).1;
    }
}

#[test]
fn up_is_better_in_both_tests() {
    // The cut raises both scores, which is a gain in NDCG and a loss in MAE.
    let svg = file(&report([ratings("rai=60d", gains)]), "figures/films-trade-off.svg");
    assert_has(&svg, &["rai=60d: better", "rai=60d: harmful"]);
    let heights = heights_of_named(&svg);
    assert!(matches!(heights[..], [lists, error] if lists > 0.0 && error < 0.0), "{heights:?}");
}

#[test]
fn the_effects_are_defined_with_each_tolerance() {
    let alone = page(&report([ratings("rai=60d tolerance=0.02", gains)]));
    let terms = ["better", "harmless", "harmful", "undecided"].map(|of| format!("<dt>{of}</dt>"));
    assert_has(&alone, &terms.each_ref().map(String::as_str));
    assert_has(&alone, &["1% of the full history's NDCG (0.0050), and 0.02 rating points of MAE"]);
    let both = report([log("rai=60d tolerance=5%", gains), ratings("rai=60d", gains)]);
    assert_has(&page(&both), &["5% of the full history's NDCG on clicks; 1% of"]);
}

#[test]
fn a_harmful_row_says_why() {
    let worse = report([log("rai=60d", |_| [-0.1; 3])]);
    assert_has(&file(&worse, "tables/clicks-user-knn-200-results.md"), &["harmful | worse lists"]);
    for (setting, predicted, why) in [
        (1, 120, "more error"),
        (1, 60, "lost coverage, more error"),
        (2, 60, "lost coverage, maybe more error"),
        (3, 60, "lost coverage"),
    ] {
        let mut dataset = ratings("rai=60d,30d,7d", |setting| match setting {
            "rai=60d" => [0.1; 3],
            "rai=30d" => [0.001; 3],
            _ => [-0.001; 3],
        });
        let row = &mut dataset.tables[0].rows[setting];
        row.predicted = predicted;
        row.comparison.as_mut().unwrap().effect = raisweep_analysis::Effect::Harmful;
        let table = file(&report([dataset]), "tables/films-k-all-results.md");
        let line = table.lines().filter(|line| line.starts_with("| rai=")).nth(setting - 1);
        assert!(line.unwrap().ends_with(&format!("| harmful | {why} |")), "{table}");
    }
}

#[test]
fn a_group_of_few_cases_is_marked() {
    let report = report([log("rai=60d", gains)]);
    let mut few = report.clone();
    let row = &mut few.datasets[0].ranking[0].table.rows[1];
    (row.by_length[0].users, row.by_length[0].delta) = (3, Some(50.0));
    let [usual, few] = [report, few].map(|of| file(&of, "figures/clicks-lists-lengths.svg"));
    assert!(!usual.contains("hollow") && !usual.contains("beyond"), "{usual}");
    assert_has(&few, &["hollow: under 50 users", "beyond the axis", ">+20%<"]);
}

#[test]
fn many_datasets_are_drawn_and_tabled_in_parts() {
    let dataset = |at: usize| DatasetReport { name: format!("d{at}"), ..ratings("rai=60d", gains) };
    let report = report::<13>(std::array::from_fn(dataset));
    let figures = ["rai", "rai-2"]
        .map(|end| file(&report, &format!("figures/mean-reduction-k-all-{end}.svg")));
    for at in 0..13 {
        assert_has(&figures[at / 8], &[&format!(">d{at}</text>")]);
    }
    assert_has(&page(&report), &[">d7</th></tr>", ">d12</th></tr>"]);
}

#[test]
fn a_callers_models_keep_their_names_as_text() {
    let mut dataset = log("", gains);
    let long = "W".repeat(300);
    dataset.ranking = Vec::from_iter(["<b>\u{1b}", "模型", &long].map(|name| {
        let mut report = ranking(&plan("rai=60d"), Ranker::Popular, [0.5; 3], gains);
        report.plan.external_name = Some(name.into());
        report
    }));
    let report = report([dataset]);
    let figure = file(&report, "figures/clicks-trade-off.svg");
    assert_has(&figure, &["Lists from &lt;b&gt;?", "Lists from 模型", "..WWW"]);
    for file in report.files() {
        assert!(file.path.len() < 120 && !file.text.contains('\u{1b}'), "{}", file.path);
    }
}
