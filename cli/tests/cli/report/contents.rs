//! What a report says: on the page, in its figures and tables, and in the terminal.

use crate::generators::ratings::Shape;
use crate::sandbox::{Sandbox, fits_terminal, records};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_data(Shape::SMALL.csv(1));
    sandbox.write("other.csv", Shape::SMALL.csv(2));
    sandbox
}

impl Sandbox {
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The name and text of a report's page, figures and tables.
    pub fn views(&self, out: &str) -> Vec<(String, String)> {
        let within = |folder| {
            let names = self.list(&format!("{out}/{folder}")).into_iter();
            names.map(move |name| format!("{folder}/{name}"))
        };
        let names = within("figures").chain(within("tables")).chain(["report.html".into()]);
        names.map(|name| (name.clone(), self.text(&format!("{out}/{name}")))).collect()
    }

    /// The cells of a Markdown table in `out`, below its headings.
    fn cells(&self, table: &str) -> Vec<Vec<String>> {
        let text = self.text(&format!("out/tables/{table}.md"));
        let cells =
            |line: &str| line.split(" | ").map(|cell| cell.trim_matches('*').into()).collect();
        let lines = text.lines().filter_map(|line| line.strip_circumfix("| ", " |"));
        lines.skip(2).map(cells).collect()
    }
}

fn number(cell: &str) -> f64 {
    cell.replace('−', "-").trim_end_matches('%').parse().unwrap()
}

#[track_caller]
fn assert_fits_a_terminal(text: &str) {
    assert!(fits_terminal(text), "{text}");
}

#[test]
fn the_page_gives_the_verdict_first_and_then_its_grounds() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --out out");
    let page = sandbox.text("out/report.html");
    let mut rest = page.as_str();
    for part in [
        "<h1>Rating test: Pruning helps: use rai=60d.",
        "Ranking test: Pruning helps: use rai=60d.</h1>",
        "What to do",
        "quality against data kept",
        "lists by setting",
        "<tr class=\"named\"><td>rai=60d</td>",
        "Rating test: are",
        "<tr class=\"named\"><td>rai=60d</td>",
        "error, coverage and size after pruning",
        "the users who lost ratings",
        "why predictions are missing",
        "error after a pause",
        "gaps between ratings",
        "How to reproduce it",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in its place")).1;
    }
    assert_eq!(page.matches("<figcaption><b>Figure").count(), sandbox.list("out/figures").len());
    let tables = ["k-all-results", "user-knn-200-groups", "user-knn-200-results"];
    let files = tables.map(|table| ["md", "tex"].map(|kind| format!("synthetic-{table}.{kind}")));
    assert_eq!(sandbox.list("out/tables"), files.concat());
}

#[test]
fn the_command_on_the_page_gives_the_same_bytes_as_one_with_a_full_path() {
    let sandbox = sandbox();
    let flags = "--rai 9,60 --keep-share 0.5 --controls --k all,3 --scale -1..5 --skip-bad-rows";
    sandbox.run(&format!("sweep {} {flags} --out out", sandbox.path("data.csv").display()));
    let page = sandbox.text("out/report.html");
    let command = page.split("<pre>raisweep ").nth(1).unwrap().split('<').next().unwrap();
    sandbox.run(&format!("{command} --threads 1 --shards 2 --out again"));
    assert!(sandbox.views("again") == sandbox.views("out"));
    assert!(sandbox.read("again/report.json") == sandbox.read("out/report.json"));
}

#[test]
fn the_tables_across_datasets_follow_from_the_results() {
    let sandbox = sandbox();
    let printed = sandbox.run("sweep data.csv other.csv --rai 100,30 --keep-last 30,5 --out out");
    let results = records(&sandbox.read("out/results.csv"));
    let value = |dataset: &str, setting: &str, column: &str| {
        let row = results.iter().find(|row| row["dataset"] == dataset && row["setting"] == setting);
        row.unwrap()[column].as_str()
    };
    let scores = |dataset: &str, setting: &str| {
        let ours = |column| number(value(dataset, setting, column));
        let full = |column| number(value(dataset, "full", column));
        [
            1.0 - ours("mae") / full("mae"),
            -ours("delta_mae") / full("mae"),
            ours("coverage") - full("coverage"),
            1.0 - ours("ratings_kept") / full("ratings_kept"),
        ]
    };
    let assert_shows = |cells: &[String], shares: [f64; 4]| {
        for ((cell, share), rounding) in cells.iter().zip(shares).zip([0.01, 0.01, 0.1, 0.1]) {
            assert!((number(cell) - 100.0 * share).abs() <= rounding, "{cells:?}, {shares:?}");
        }
    };

    let (matrix, means) =
        (sandbox.cells("applicability-k-all"), sandbox.cells("mean-reduction-k-all"));
    for (at, setting) in ["rai=100d", "rai=30d", "last=30", "last=5"].into_iter().enumerate() {
        for (place, dataset) in [(1, "data"), (2, "other")] {
            let is_applicable = value(dataset, setting, "applicable") == "true";
            assert_eq!(matrix[at][place].starts_with('+'), is_applicable, "{setting}");
        }
        let (a, b) = (scores("data", setting), scores("other", setting));
        assert_shows(&means[at][1..], std::array::from_fn(|at| f64::midpoint(a[at], b[at])));
    }
    let best = sandbox.cells("best-k-all");
    for dataset in ["data", "other"] {
        let line = best.iter().find(|line| line[0] == dataset && line[1].starts_with("last="));
        let line = line.unwrap();
        assert_shows(&line[2..], scores(dataset, &line[1]));
    }
    for title in ["is applicable", "mean over 2 datasets", "best of each kind", "Overall:"] {
        assert!(printed.stdout.contains(title), "no {title} in {}", printed.stdout);
    }
}

#[test]
fn a_huge_grid_is_summed_up() {
    let sandbox = sandbox();
    let printed = sandbox.run(
        "sweep data.csv --model pearson --rai log:1h..1000d:20000 --controls --validate --out out",
    );
    assert_fits_a_terminal(&printed.stdout);
    assert!(printed.stdout.lines().count() < 80, "{}", printed.stdout);
    let chart = printed.stdout.lines().filter(|line| line.contains(" |") && line.contains('*'));
    assert!(chart.count() > 1 && printed.stdout.contains("of the 20,001 settings"));
    let stored = sandbox.json("report out");
    let chosen = stored["verdicts"][0]["chosen"].as_str().unwrap();
    assert!(sandbox.cells("data-k-all-results").iter().any(|line| line[0] == chosen));
    let page = sandbox.text("out/report.html");
    assert!(page.contains("This lists 2,00") && page.len() < 900_000, "{}", page.len());
}

#[test]
fn a_hundred_values_of_k_get_a_line_each() {
    let sandbox = sandbox();
    let ks = Vec::from_iter((1..=100).map(|k| k.to_string())).join(",");
    let printed = sandbox.run(&format!("sweep data.csv --model pearson --k {ks} --out out"));
    assert_eq!(
        (sandbox.cells("verdicts").len(), printed.stdout.matches("Verdict:").count()),
        (100, 6)
    );
    assert!(sandbox.read("out/report.html").len() < 300_000);
}

#[test]
fn many_long_names_fit_a_terminal() {
    let sandbox = sandbox();
    let data = Vec::from_iter((0..7).map(|at| format!("{}{at}=data.csv", "long".repeat(30))));
    let line = format!("sweep {} --rai paper --max-age 100 --controls", data.join(" "));
    assert_fits_a_terminal(&sandbox.run(&line).stdout);
}

#[test]
fn with_nothing_to_show_it_shows_no_nonsense() {
    let sandbox = sandbox();
    sandbox.write("lone.csv", "u,a,3,1600000000\nv,b,4,1600000000\n");
    for (flags, headline) in [
        ("lone.csv --rai 0,5 --keep-last 1 --controls", "predicts none of the cases"),
        ("lone.csv data.csv --rai 1..99:1", "either of the two datasets"),
        ("data.csv --rai full", "nothing to compare"),
    ] {
        let printed = sandbox.run(&format!("sweep {flags} --min-ratings 1 --out out --overwrite"));
        assert!(sandbox.text("out/report.html").contains(headline), "{flags}");
        for (name, text) in
            sandbox.views("out").into_iter().chain([("stdout".into(), printed.stdout)])
        {
            assert!(!text.contains("NaN") && !text.contains("inf"), "{flags}: {name}");
        }
    }
}

#[test]
fn names_stay_text() {
    let sandbox = sandbox();
    let names = ["<script>", "50%_a&b", "50#_a$b", r#"[a|b\{c}"~^"#, "../\x1b*x*"];
    let data = Vec::from_iter(names.map(|name| format!("{name}=data.csv")));
    let printed = sandbox.run(&format!("sweep {} --out out", data.join(" ")));
    assert!(printed.stdout.contains("50%_a&b") && !printed.stdout.contains('\x1b'));

    let markup = ["&lt;script&gt;", "50%_a&amp;b", r"[a|b\{c}&quot;~^", "../?*x*"];
    let markdown =
        ["&lt;script&gt;", r"50%\_a&amp;b", r"50#\_a\$b", r#"\[a\|b\\\{c\}"\~^"#, r"../?\*x\*"];
    let latex = [
        r"\textless{}script\textgreater{}",
        r"50\%\_a\&b",
        r"50\#\_a\$b",
        r"{[}a\textbar{}b\textbackslash{}\{c\}\texttt{\char34}\textasciitilde{}\textasciicircum{}",
    ];
    for (file, escaped) in [
        ("report.html", &markup[..]),
        ("figures/mean-reduction-k-all-rai.svg", &markup),
        ("tables/verdicts.md", &markdown),
        ("tables/applicability-k-all.tex", &latex),
    ] {
        let text = sandbox.text(&format!("out/{file}"));
        assert!(escaped.iter().all(|name| text.contains(name)), "{text}");
    }
    let views = sandbox.views("out");
    for (name, text) in &views {
        assert!(!["<script", "a&b", "\x1b"].iter().any(|raw| text.contains(raw)), "{name}");
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "/-.".contains(c)), "{name}");
    }
    let own_tables =
        views.iter().filter(|(name, _)| name.contains("-results") && name.ends_with(".tex"));
    assert_eq!(own_tables.count(), 2 * names.len(), "one for each test");
}
