//! A wrong command line gets one message and a non-zero exit.

use crate::generators::ratings::Shape;
use crate::generators::side_files::write_side_files;
use crate::sandbox::Sandbox;

#[test]
fn a_bad_flag_is_named() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    for (flags, parts) in [
        ("--rai 60x", ["--rai", "\"60x\" is not an interval"]),
        ("--rai -5d", ["--rai", "between 0 and"]),
        ("--rai 1s..1y:1s", ["--rai", "the limit is 20000"]),
        ("--keep-share 50", ["--keep-share", "to 1"]),
        ("--keep-last 5 --controls", ["--controls", "needs --rai"]),
        ("--holdout after:yesterday", ["--holdout", "after:2015-01-31"]),
        ("--k 0", ["--k", "a number from 1"]),
        ("--k -3", ["--k", "a number from 1"]),
        ("--k 5,5", ["--k", "5 twice"]),
        ("--neighbours nearby", ["--neighbours", "`raters` or `global`"]),
        ("--min-ratings 0", ["--min-ratings", "from 1"]),
        ("--scale 5..1", ["--scale", "as in 1..5"]),
        ("--tolerance much", ["--tolerance", "as in 1%"]),
        ("--shards 257", ["--shards", "at most 256"]),
        ("--threads 99999", ["--threads", "at most 1024"]),
        ("--predictions p.csv.gz", ["--predictions", ".parquet"]),
        ("--columns user=1,user=2", ["--columns", "named twice"]),
        ("--time-unit years", ["--time-unit", "s, ms, us, ns or d"]),
        ("--predictions data.csv --overwrite", ["data.csv", "also an input"]),
        ("--min-rating 3", ["--min-rating", "--min-ratings"]),
        ("./data.csv", ["two datasets", "NAME=PATH"]),
    ] {
        sandbox.fails(&format!("sweep data.csv {flags}"), 2, &parts);
    }
    sandbox.fails("RAISWEEP_SIMD=mmx sweep data.csv", 2, &["RAISWEEP_SIMD", "portable"]);
    assert_eq!(sandbox.list(""), ["data.csv"]);
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_data_is_read() {
    let sandbox = Sandbox::with_data("not ratings");
    for (path, code, cause) in [
        ("out/../out/results.csv", 2, "another name"),
        ("out", 1, "not a regular file"),
        ("new/", 1, "not a regular file"),
        ("/dev/stdout", 1, "not a regular file"),
    ] {
        sandbox.fails(&format!("sweep data.csv --out out --predictions {path}"), code, &[cause]);
    }
}

#[test]
fn data_that_is_missing_or_does_not_suit_is_named() {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.fails("sweep data.csv absent.csv", 1, &["cannot read absent.csv"]);
    sandbox.fails("sweep data.csv --min-ratings 500", 1, &["data.csv", "lower --min-ratings"]);
    sandbox.fails("sweep data.csv --scale 2..5", 1, &["data.csv", "from 1 to 5", "--scale 2..5"]);
    sandbox.write("fine.csv", "u,a,0,1\nu,b,0.000001,2\nu,c,16,3\n");
    sandbox.fails(
        "sweep fine.csv --rai 1..300:1 --time-unit s",
        1,
        &["fine.csv", "allows 255 settings"],
    );
}

#[test]
fn the_examples_in_the_help_run() {
    let sandbox = Sandbox::new();
    for file in ["ratings.csv", "ml/ratings.csv", "2023.csv", "2024.csv"] {
        sandbox.write(file, Shape::SMALL.csv(1));
    }
    sandbox.run("import ratings.csv --out games.store");
    write_side_files(&sandbox, Shape::SMALL, 1);
    sandbox.write("movies.csv", sandbox.read("kinds.csv"));
    for command in [
        "",
        "demo",
        "sweep",
        "report",
        "import",
        "inspect",
        "prune",
        "recommend",
        "explain",
        "survey",
    ] {
        let help = sandbox.run(&format!("{command} --help")).stdout;
        let examples: Vec<_> =
            help.lines().filter_map(|line| line.strip_prefix("  raisweep ")).collect();
        assert!(examples.len() >= 3, "{help}");
        for example in examples {
            example
                .split("  ")
                .next()
                .unwrap()
                .split(" && raisweep ")
                .for_each(|line| drop(sandbox.run(line)));
        }
    }
}
