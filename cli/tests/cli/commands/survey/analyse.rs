//! `survey analyse`, on a key of format version 1, which every later release must open.

use serde_json::{Value, json};

use super::{CREATE, SHAPE, each, file_text, fill_in, key, text};
use crate::harness::cells::agree;
use crate::sandbox::Sandbox;

const KEY: &str = include_str!("../../../survey-1/key.json");
const ANSWERS: &str = include_str!("../../../survey-1/simulated.csv");

fn survey(answers: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s/key.json", KEY);
    sandbox.write("s/answers/all.csv", answers);
    sandbox
}

#[test]
fn the_statistics_are_those_of_statsmodels_and_scipy() {
    let analysis = survey(ANSWERS).json("survey analyze s/key.json");
    let (manova, pair) = (&analysis["manova"], &analysis["pairs"][1]);
    assert_eq!(analysis["variants"][0]["merged"], json!(["rai=365d"]));
    assert_eq!(analysis["variants"][2]["rank_shares"], json!([0.9, 0.1, 0.0]));
    assert_eq!((text(&pair["first"]), text(&pair["second"])), ("rai=60d", "full"));
    // From statsmodels's MANOVA on the differences, and scipy.stats.ttest_rel.
    for (ours, theirs) in [
        (&analysis["variants"][2]["mean"], "6.85"),
        (&manova["t_squared"], "14.35362401"),
        (&manova["f"], "6.37938845"),
        (&manova["df1"], "2"),
        (&manova["df2"], "8"),
        (&manova["p"], "0.02205733"),
        (&pair["t"], "3.47804172"),
        (&pair["p_bonferroni"], "0.02087999"),
        (&pair["ci_low"], "0.19577023"),
        (&pair["ci_high"], "2.30422977"),
    ] {
        assert!(agree(&ours.to_string(), theirs), "{ours} is not {theirs}");
    }
}

#[test]
fn faulty_answers_are_named_and_those_who_lack_a_variant_are_left_out() {
    let answers = ANSWERS.replace("u2,i28,6", "u2,i28,11").replace("u2,i114,6", "u2,i114,");
    let answers =
        String::from_iter(answers.split_inclusive('\n').filter(|row| !row.starts_with("u9,")));
    let sandbox = survey(&answers);
    let more = "u1;i40;6\nu4;i72;2\nu3;i23;good\nu3;i999;5\nnobody;i40;5\nu5;i12;\n";
    sandbox.write("late.csv", format!("participant;item;score\n{more}"));
    let line = "survey analyse s s/answers late.csv ./late.csv";

    let analysis = sandbox.json(line);
    let named =
        |one: &Value| ["problem", "participant", "item"].map(|key| text(&one[key])).join(" ");
    let expected = [
        "unknown-participant nobody i40",
        "unknown-item u3 i999",
        "out-of-range u2 i28",
        "out-of-range u3 i23",
        "conflicting u4 i72",
        "repeated u1 i40",
        "missing u2 i114",
    ];
    assert_eq!(Vec::from_iter(each(&analysis["problems"]).map(named)), expected);
    assert_eq!(analysis["left_out"]["no_answers"], json!(["u9"]));
    let means = json!({ "full": 6.5, "rai=90d": 5.0, "rai=60d": 9.0 });
    assert_eq!(analysis["participants"][1]["satisfaction"], means);
    let printed = sandbox.run(line).stdout.replace('\n', " ");
    assert!(printed.contains("u4 on i72 (9 in all.csv; 2 in late.csv)"), "{printed}");

    let lacking =
        survey(&ANSWERS.replace("u2,i114,6", "u2,i114,").replace("u2,i83,5", "u2,i83,-1"));
    let analysis = lacking.json("survey analyse s");
    assert_eq!(analysis["left_out"]["lacks_variant"], json!(["u2"]));
    assert_eq!(each(&analysis["participants"]).len(), 9);
}

#[test]
fn the_manova_is_skipped_with_its_reason() {
    let rows = Vec::from_iter(ANSWERS.split_inclusive('\n'));
    let alike =
        rows[1..].iter().map(|row| row.rsplitn(3, ',').last().unwrap().to_owned() + ",5,\n");
    for (answers, why) in [
        (rows[..4].concat(), "has 1 participant for 2 variants"),
        (rows[..13].concat(), "has 3 participants for 3 variants"),
        (rows[0].to_owned() + &String::from_iter(alike), "no participant scored any variant above"),
    ] {
        let sandbox = survey(&answers);
        let analysis = sandbox.json("survey analyse s --out out");
        assert!(analysis["manova"].is_null() && text(&analysis["manova_skipped"]).contains(why));
        let page = file_text(&sandbox, "out/report.html");
        assert!(page.contains(why) && !page.contains("NaN"), "{page}");
    }
}

#[test]
fn a_key_or_answers_that_cannot_be_used_get_a_clear_error() {
    let sandbox = survey(ANSWERS);
    for (key, cause) in [
        (KEY[..KEY.len() / 2].into(), "damaged"),
        (KEY.replace("\"version\":1", "\"version\":2"), "upgrade raisweep"),
        (KEY.replace("[2,3]", "[2,4]"), "no survey has such lists"),
        (KEY.replace("\"u2\"", "\"u1\""), "no survey has such lists"),
        (KEY.replace("\"seed\"", "\"id\":\"7\",\"seed\""), "id is malformed"),
        (ANSWERS.into(), "not a survey's key"),
    ] {
        sandbox.write("bad.json", key);
        sandbox.fails("survey analyse bad.json s/answers", 1, &["bad.json", cause]);
    }
    sandbox.fails("survey analyse .", 1, &["the survey's key", "key.json"]);
    for (rows, cause) in [("u1,i40,\nu1,i63\n", "no score"), ("u1,i40,4\nu1,i63,4,5\n", "has 4\n")]
    {
        sandbox.write("s/answers/all.csv", format!("participant,item,score\n{rows}"));
        sandbox.fails("survey analyse s", 1, &[cause]);
    }
    sandbox.remove("s/answers/all.csv");
    sandbox.fails("survey analyse s", 1, &["s/answers", "no .csv file"]);
}

#[test]
fn another_surveys_answers_are_refused_and_those_without_an_id_count() {
    let sandbox = Sandbox::with_data(SHAPE.csv(1));
    let [own, other] = [("s", 1), ("other", 2)].map(|(out, seed)| {
        let created = sandbox.json(&format!("{CREATE} --all --rai 60 --seed {seed} --out {out}"));
        assert_eq!(created["survey"], key(&sandbox, out)["id"]);
        text(&created["survey"]).to_owned()
    });
    let mut scores = (0..=10).cycle();
    fill_in(&sandbox, || scores.next().unwrap().to_string());
    let (analysis, files) = (sandbox.json("survey analyse s"), sandbox.list("s/answers"));
    assert_eq!(analysis["survey"], own);
    sandbox.fails("survey analyse other s/answers --out out", 1, &[&own, &other, &files[0]]);
    assert!(!sandbox.path("out").exists());
    sandbox.write("old.json", KEY);
    sandbox.fails("survey analyse old.json s/answers", 1, &["has no id", &own]);

    let last = format!("s/answers/{}", files.last().unwrap());
    let sheet = file_text(&sandbox, &last);
    sandbox.write(&last, sheet.replacen(&own, &other, 1));
    sandbox.fails("survey analyse s", 1, &[files.last().unwrap(), &other]);
    let no_column = sheet.replace("survey,", "").replace(&format!("{own},"), "");
    for without_id in [no_column, sheet.replace(&own, ""), sheet.replace(&own, "spring")] {
        sandbox.write(&last, without_id);
        assert_eq!(sandbox.json("survey analyse s"), analysis);
    }
}

#[test]
fn the_chart_calls_participants_by_their_ids() {
    let long = "a-long-<id>";
    let answers = ANSWERS.split_inclusive('\n').filter(|row| !row.starts_with("u7,"));
    let sandbox = survey(&String::from_iter(answers).replace("u9,", &format!("{long},")));
    sandbox.write("s/key.json", KEY.replace("\"u9\"", &format!("\"{long}\"")));
    sandbox.run("survey analyse s --out out");
    let chart = file_text(&sandbox, "out/figures/satisfaction.svg");
    let has_label = |id: &str| chart.contains(&format!(">{id}</text>"));
    assert!(has_label("u6") && has_label("u8") && has_label("a-..id&gt;"), "{chart}");
    assert!(!has_label("u7") && !has_label("7"), "{chart}");
    assert!(file_text(&sandbox, "out/report.html").contains("u8; a-long-&lt;id&gt;"));
}

#[test]
fn the_report_replaces_only_its_own_files() {
    let sandbox = survey(ANSWERS);
    sandbox.run("survey analyse s --out out");
    let printed = sandbox.run("survey analyse s --out out --json").stdout;
    assert_eq!(file_text(&sandbox, "out/analysis.json"), printed);
    assert_eq!(sandbox.list("out/figures"), ["lead.svg", "satisfaction.svg"]);

    sandbox.fails("demo --out out", 2, &["a survey's report"]);
    sandbox.write("mine/report.html", "my own");
    sandbox.fails("survey analyse s --out mine", 2, &["report.html", "--overwrite"]);
    sandbox.write("out/analysis.json", KEY);
    sandbox.fails(
        "survey analyse out/analysis.json s/answers --out out --overwrite",
        2,
        &["an input"],
    );
    sandbox.write("data.csv", super::SHAPE.csv(1));
    sandbox.run("sweep data.csv --out sweep");
    sandbox.fails("survey analyse s --out sweep --overwrite", 2, &["a sweep's report"]);
}
