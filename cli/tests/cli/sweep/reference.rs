//! The binary against an independent implementation in Python, and its results on real data.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::generators::ratings::{self, BINARY, DAY, HALF_STARS, HUNDREDTHS, Row, STARS, Shape};
use crate::generators::side_files::write_side_files;
use crate::harness::outside::{assert_agree, path_in, reference, stdout_of};
use crate::sandbox::{Record, Sandbox, records};

/// What the reference keeps of a file at an interval in days: each pair's newest `user,item,rating`.
const PRUNE: &str = "import sys; from reference import *
kept = prune(load(sys.argv[1]), float(sys.argv[2]) * DAY)
kept[['user', 'item', 'rating']].to_csv(sys.stdout, index=False, float_format='%g')";

fn check_pruning(sandbox: &Sandbox, reading: &str) {
    // The reference reads only one layout. This keeps all rows.
    sandbox.run(&format!("import data {reading} --out data.store"));
    sandbox.run("prune data.store --rai 1000y --out whole.csv");
    let kept_by_script = |file, days| {
        let mut script = Command::new("python3");
        script.args(["-B", "-c", PRUNE, file, days]).env("PYTHONPATH", reference("tools"));
        let csv = stdout_of(script.current_dir(sandbox.path("")));
        let cells = |row: Record| ["user", "item", "rating"].map(|column| row[column].clone());
        BTreeSet::from_iter(records(&csv).into_iter().map(cells))
    };
    for days in ["60", "3"] {
        sandbox.run(&format!("prune data {reading} --rai {days} --out kept --overwrite"));
        sandbox.run(&format!("prune kept {reading} --rai {days} --out again --overwrite"));
        assert!(sandbox.read("again") == sandbox.read("kept"));
        sandbox.run(&format!("import kept {reading} --out kept.store"));
        sandbox.run("prune kept.store --rai 1000y --out kept.csv --overwrite");
        assert!(kept_by_script("kept.csv", "inf") == kept_by_script("whole.csv", days));
    }
}

fn check_expected(name: &str, ratings: &Path, reading: &str) {
    let sandbox = Sandbox::new();
    symlink(ratings, sandbox.path("data")).unwrap();
    check_pruning(&sandbox, reading);
    let expected = |file: &str| reference(&format!("expected/{name}.{file}"));
    for (table, flags) in
        [("k-all", ""), ("k-20", "--k 20"), ("k-200-global", "--k 200 --neighbours global")]
    {
        let (results, predictions) = sandbox.files(&format!("sweep data {reading} {flags}"));
        assert_agree(&results, &fs::read(expected(&format!("{table}.csv"))).unwrap());
        if table == "k-all" {
            assert_agree(
                &predictions,
                &stdout_of(Command::new("gzip").arg("-dc").arg(expected("predictions.csv.gz"))),
            );
        }
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn real_data_gives_the_expected_results() {
    for name in ["videogames", "ml-latest-small", "movietweetings"] {
        check_expected(name, &reference(&format!("data/{name}")), "");
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn ciaodvd_gives_the_expected_results_once_its_columns_are_named() {
    let (sandbox, folder) = (Sandbox::new(), reference("data/ciaodvd"));
    let columns = "--columns user=1,item=2,rating=5,time=6";
    symlink(&folder, sandbox.path("data")).unwrap();
    sandbox.fails("sweep data", 1, &[columns]);
    check_expected("ciaodvd", &folder, columns);
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn amazons_layouts_need_no_flags() {
    for (file, reading) in [
        ("amazon-2014-resaved.csv", "(user=1, item=2, rating=3, time=4), times in Unix seconds"),
        ("amazon-2018.csv", "(user=2, item=1, rating=3, time=4), times in Unix seconds"),
        (
            "amazon-2023.csv.gz",
            "item=parent_asin, rating=rating, time=timestamp), times in Unix milliseconds",
        ),
    ] {
        let sandbox = Sandbox::new();
        symlink(reference(&format!("data/layouts/{file}")), sandbox.path("data")).unwrap();
        let said = sandbox.run("inspect data").stderr;
        assert!(said.contains(reading), "{said}");
        check_pruning(&sandbox, "");
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE and RAISWEEP_ML_100K"]
fn movielens_100k_gives_the_expected_results() {
    check_expected("ml-100k", &path_in("RAISWEEP_ML_100K"), "");
}

/// For each setting, from the predictions: the users' mean changes, and SciPy's test of them.
const STATISTICS: &str = "import sys, numpy, pandas; from scipy import stats
cases = pandas.read_parquet('p.parquet')
errors = cases.assign(error=(cases.prediction - cases.rating).abs()).pivot(index=['user', 'item'], columns='setting', values='error')
def test(ours, theirs, prefix):
    changes = (errors[ours] - errors[theirs]).dropna().round(9).groupby('user').mean()
    result = stats.ttest_1samp(changes, 0)
    values = [changes.mean(), *result.confidence_interval(), result.pvalue]
    return {prefix + key: value for key, value in zip(['delta_mae', 'ci_low', 'ci_high', 'p'], values)}
def holm(p):
    ranked = p.dropna().sort_values()
    return (ranked * numpy.arange(len(ranked), 0, -1)).cummax().clip(upper=1)
def row(setting):
    twin = test(setting, setting.replace('rai', 'control'), 'control_') if 'rai' in setting else {}
    return {'setting': setting, **(test(setting, 'full', '') if setting != 'full' else {}), **twin}
rows = pandas.DataFrame(map(row, errors))
rows.assign(p_holm=holm(rows.p), control_p_holm=holm(rows.control_p)).to_csv(sys.stdout, index=False)";

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn scipy_agrees_on_every_cut_and_holdout() {
    let sandbox = Sandbox::new();
    symlink(reference("data/ml-latest-small"), sandbox.path("data")).unwrap();
    for holdout in ["last", "last:5", "after:2016-01-01"] {
        sandbox.run(&format!(
            "sweep data --model pearson --rai 90,3 --keep-last 50 --keep-share 0.5 --window 30 \
             --max-age 9y --rai-factor 2 --controls --holdout {holdout} --out out --overwrite \
             --predictions p.parquet"
        ));
        let theirs = stdout_of(
            Command::new("python3").args(["-c", STATISTICS]).current_dir(sandbox.path("")),
        );
        assert_agree(&sandbox.read("out/results.csv"), &theirs);
    }
}

fn check_script(rows: &[Row]) {
    let sandbox = Sandbox::with_data(ratings::csv(rows));
    for flags in ["", "--k 5 --min-overlap 2", "--k 12 --neighbours global"] {
        let flags = format!("--rai 100,36,4 --min-ratings 3 {flags}");
        let (results, predictions) = sandbox.files(&format!("sweep data.csv {flags}"));
        let mut script = Command::new("python3");
        script.arg(reference("tools/reference.py")).current_dir(sandbox.path(""));
        script.args(["data.csv", "--predictions", "theirs.csv"]).args(flags.split_whitespace());
        assert_agree(&results, &stdout_of(&mut script));
        assert_agree(&predictions, &sandbox.read("theirs.csv"));
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_script_agrees_on_odd_scales_and_constant_raters() {
    for scale in [HUNDREDTHS, BINARY, (3_300_000, 100_000, 3), HALF_STARS] {
        check_script(&Shape { users: 250, items: 120, longest: 90, scale }.rows(5));
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_script_agrees_on_histories_of_70_000_ratings() {
    for scale @ (lowest, step, values) in [STARS, HUNDREDTHS] {
        let mut rows = Shape { users: 150, items: 100, longest: 80, scale }.rows(6);
        let mut rng = fastrand::Rng::with_seed(6);
        for user in ["long", "longer"] {
            // Each ends on another of the popular items, which is hidden.
            rows.extend((0..70_000).map(|n| Row {
                user: user.into(),
                item: ((69_999 - n + user.len() as i64) % 70_000).to_string(),
                rating: lowest + step * if rng.bool() { n % values } else { rng.i64(0..values) },
                time: 1_000_000_000 + n * 60 + n / 30_000 * 50 * DAY,
            }));
        }
        check_script(&rows);
    }
}

/// The predictions for `whole.csv` and `messages.csv`, with the keywords given.
const SOCIAL: &str = "import sys, pandas; from reference import load; from social_reference import sweep
read = lambda name: pandas.read_csv(name, dtype={key: str for key in ['sender', 'receiver', 'message', 'user', 'item']})
cases = sweep(load('whole.csv'), read('messages.csv'), [100, 36, 4], **eval(f'dict({sys.argv[1]})'))
cases.drop(columns='ratings_kept').to_csv(sys.stdout, index=False)";

fn check_social(sandbox: &Sandbox, flags: &str, keywords: &str) -> Vec<Record> {
    let (results, predictions) = sandbox.files(&format!("sweep whole.csv --rai 100,36,4 {flags}"));
    let mut script = Command::new("python3");
    script.args(["-B", "-c", SOCIAL, keywords]).env("PYTHONPATH", reference("tools"));
    assert_agree(&predictions, &stdout_of(script.current_dir(sandbox.path(""))));
    records(&results)
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_social_script_agrees_on_times_messages_counts_and_categories() {
    let (sandbox, shape) =
        (Sandbox::new(), Shape { users: 250, items: 40, longest: 70, scale: HALF_STARS });
    sandbox.write("whole.csv", shape.csv(7));
    write_side_files(&sandbox, shape, 7);
    for (flags, keywords) in [
        ("", ""),
        (
            "--min-influence 0.05 --influencers 3 --social-window 40",
            "threshold=0.05, influencers=3, window_days=40",
        ),
        (
            "--categories kinds.csv --influencers-per-category 2",
            "categories=read('kinds.csv'), per_category=2",
        ),
        (
            "--categories kinds.csv --interests likes.csv",
            "categories=read('kinds.csv'), interests=read('likes.csv')",
        ),
    ] {
        let flags = format!("--social messages.csv --min-ratings 3 {flags}");
        let results = check_social(&sandbox, &flags, &format!("min_ratings=3, {keywords}"));
        assert!(results[0]["predicted"].parse::<u32>().unwrap() > 20);
    }
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn ciaodvds_trust_list_predicts_30_cases() {
    let (sandbox, folder) = (Sandbox::new(), reference("data/ciaodvd"));
    symlink(&folder, sandbox.path("data")).unwrap();
    sandbox.run("import data --columns user=1,item=2,rating=5,time=6 --out data.store");
    sandbox.run("prune data.store --rai 1000y --out whole.csv");
    sandbox.write(
        "messages.csv",
        [b"sender,receiver,count\n", &sandbox.read("data/trusts.txt")[..]].concat(),
    );
    let full =
        &check_social(&sandbox, "--social data/trusts.txt --min-influence 0", "threshold=0")[0];
    assert_eq!([&full["predicted"], &full["tests"], &full["mae"][..5]], ["30", "1132", "0.825"]);
}

#[test]
#[ignore = "needs RAISWEEP_REFERENCE"]
fn the_drift_predictor_agrees_with_dense_matrices() {
    for (scale, items) in [(STARS, 60), (HALF_STARS, 900), (BINARY, 60)] {
        let sandbox = Sandbox::with_data(Shape { users: 400, items, longest: 70, scale }.csv(8));
        let (_, predictions) = sandbox.files("sweep data.csv --rai full --min-ratings 3 --drift");
        let lines = str::from_utf8(&predictions).unwrap().split_inclusive('\n');
        let ours = String::from_iter(lines.filter(|line| !line.contains(",full,")));
        let mut script = Command::new("python3");
        script
            .args(["-B", "-c", include_str!("../oracles/drift.py")])
            .env("PYTHONPATH", reference("tools"));
        assert_agree(ours.as_bytes(), &stdout_of(script.current_dir(sandbox.path(""))));
    }
}
