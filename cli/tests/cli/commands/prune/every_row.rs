//! Whatever the layout, the cut, the conditions and the bad rows: each row of the input ends in one
//! output, and the kept ones are the naive cut's.

use fastrand::Rng;

use super::survivors;
use crate::generators::formats::filled;
use crate::generators::ratings::{DAY, Row, STARS, START, Shape};
use crate::oracles::naive_split::Cut;
use crate::sandbox::Sandbox;

struct Layout {
    extension: &'static str,
    header: &'static str,
    /// As [`filled`] takes it, with `<event>` and `<note>`.
    line: &'static str,
    notes: &'static [&'static str],
}

const LAYOUTS: [Layout; 7] = [
    Layout {
        extension: "csv",
        header: "",
        line: "<user>,<item>,<rating>,<seconds>\n",
        notes: &[""],
    },
    Layout {
        extension: "csv",
        header: "user,item,note,event,rating,timestamp\n",
        line: "<user>,<item>,<note>,<event>,<rating>,<seconds>\n",
        notes: &["", "\"a, \"\"b\"\"\nc\"", "5\" disk", "\"C:\\\""],
    },
    Layout {
        extension: "csv",
        header: "Export\r\nevent;date;item;user;rating;note\r\n",
        line: "<event>;%F %T;<item>;<user>;<rating>;<note>\r\n",
        notes: &["ok", "\"said \\\"no\\\"; twice\""],
    },
    Layout {
        extension: "tsv",
        header: "user\titem\tnote\trating\ttime\tevent\n",
        line: "<user>\t<item>\t<note>\t<rating>\t<seconds>000\t<event>\n",
        notes: &["ok", "ok", "\"open", "closed\"", "\"both\""],
    },
    Layout {
        extension: "dat",
        header: "user::item::rating::time::event\n",
        line: "<user>::<item>::<rating>::<seconds>::<event>\n",
        notes: &[""],
    },
    Layout {
        extension: "txt",
        header: "user item rating time event\n",
        line: " <user>  <item>   <rating> <seconds> <event>\n",
        notes: &[""],
    },
    Layout {
        extension: "jsonl",
        header: "",
        line: r#"{"user":"<user>","x":<note>,"item":<item>,"stars":<rating>,"date":"%FT%TZ","event":"<event>"}%n"#,
        notes: &["NaN", "[1, {}]", "\"\\n\""],
    },
];

/// A flag, and the rows that it reads, by their event too.
type Condition = (&'static str, fn(&Row, &str) -> bool);

const CONDITIONS: [Condition; 5] = [
    ("", |_, _| true),
    ("--where rating>1", |row, _| row.rating > 1_000_000),
    ("--where event=buy,cart", |_, event| event != "view"),
    ("--where event!=cart --where rating<=4", |row, event| {
        event != "cart" && row.rating <= 4_000_000
    }),
    ("--where time>2017-07-15T02:40", |row, _| row.time > START + DAY),
];

fn any_cut(rng: &mut Rng) -> Cut {
    let kinds = [Cut::Rai, Cut::Window, Cut::Age, Cut::Factor, Cut::Last, Cut::Share];
    let kind = rng.usize(..kinds.len());
    kinds[kind](rng.i64(1..[60, 200, 300, 40, 12, 10][kind]))
}

#[test]
fn kept_and_dropped_are_the_input_and_the_kept_rows_are_the_naive_cuts() {
    let sandbox = Sandbox::new();
    let (mut kept_rows, mut dropped_rows) = (0, 0);
    for seed in 0..280 {
        let rng = &mut Rng::with_seed(seed);
        let (layout, (conditions, is_read)) =
            (&LAYOUTS[seed as usize % LAYOUTS.len()], rng.choice(CONDITIONS).unwrap());
        if conditions.contains("event") && !layout.line.contains("<event>") {
            continue;
        }
        // With few items, most rows are repeats.
        let shape = Shape {
            users: 25,
            items: rng.choice([3, 10, 200]).unwrap(),
            longest: 80,
            scale: STARS,
        };
        let mut rows = shape.rows(seed);
        rng.shuffle(&mut rows);
        let has_bad_rows = rng.bool();

        // Each record's text, with its row if it is to be judged.
        let mut records = Vec::new();
        for row in rows {
            let event = rng.choice(["view", "cart", "buy"]).unwrap();
            let line = layout
                .line
                .replace("<event>", event)
                .replace("<note>", rng.choice(layout.notes).unwrap());
            let spoiled = match rng.usize(..30) {
                _ if !has_bad_rows => None,
                _ if records.is_empty() => {
                    (layout.extension == "csv").then(|| "<user>,<item>\n".into())
                }
                0 => Some(line.replace("<rating>", "x")),
                1 => Some(line.replace("<user>", "NULL")),
                2 if layout.extension != "tsv" => Some("half a row\n".into()),
                _ => None,
            };
            let text = filled("", spoiled.as_ref().unwrap_or(&line), std::slice::from_ref(&row));
            records.push((text, Some(row).filter(|row| spoiled.is_none() && is_read(row, event))));
        }
        let judged = Vec::from_iter(records.iter().filter_map(|(_, row)| row.clone()));
        let (cut, floor, min_ratings) =
            (any_cut(rng), rng.choice([0, 0, 1, 4]).unwrap(), rng.usize(1..4));
        let mut survives = survivors(&judged, cut, floor, min_ratings).into_iter();
        let (kept, dropped): (Vec<_>, Vec<_>) =
            records.iter().partition(|(_, row)| row.is_none() || survives.next().unwrap());
        let file = |records: &[&(String, _)]| {
            layout.header.to_owned() + &records.iter().map(|(text, _)| &**text).collect::<String>()
        };

        let (extension, skip) =
            (layout.extension, if has_bad_rows { "--skip-bad-rows" } else { "" });
        sandbox.write(&format!("all.{extension}"), file(&Vec::from_iter(&records)));
        let line = format!(
            "prune all.{extension} {} --keep-at-least {floor} --min-ratings {min_ratings} {conditions} \
             {skip} --out kept.{extension} --dropped old.{extension} --overwrite",
            Cut::flags(&[cut])
        );
        let report = sandbox.json(&line);
        assert!(
            sandbox.read(&format!("kept.{extension}")) == file(&kept).as_bytes(),
            "{seed}: {line}"
        );
        assert!(
            sandbox.read(&format!("old.{extension}")) == file(&dropped).as_bytes(),
            "{seed}: {line}"
        );
        assert_eq!([&report["rows_after"], &report["rows_dropped"]], [kept.len(), dropped.len()]);
        (kept_rows, dropped_rows) = (kept_rows + kept.len(), dropped_rows + dropped.len());
    }
    assert!(kept_rows > 10_000 && dropped_rows > 10_000, "{kept_rows} {dropped_rows}");
}

#[test]
fn a_store_is_cut_as_its_file_is() {
    let sandbox =
        Sandbox::with_data(Shape { users: 80, items: 6, longest: 60, scale: STARS }.csv(3));
    sandbox.run("import data.csv --out data.store");
    for flags in ["--rai 9", "--keep-last 2", "--window 30 --keep-at-least 2 --where rating>2"] {
        let [file, store] = ["data.csv", "data.store"].map(|input| {
            let printed = sandbox.run(&format!("prune {input} {flags} --out -")).stdout;
            let mut lines = Vec::from_iter(printed.lines().map(String::from));
            lines.sort();
            lines
        });
        assert!(file == store && file.len() > 100, "{flags}");
    }
}

#[test]
fn broken_rows_above_a_part_are_no_title() {
    let sandbox = Sandbox::new();
    let second = "00\nann,dune,,\nv,a,4,1500000000\n";
    sandbox.write("parts/part-0.csv", "My ratings, 2017\nu,a,4,1500000000\n");
    sandbox.write("parts/part-1.csv", second);
    sandbox.fails("inspect parts", 1, &["part-1.csv", "line 1"]);
    let kept = sandbox.run("prune parts --rai 60 --skip-bad-rows --out -").stdout;
    assert_eq!(kept.as_bytes(), [&sandbox.read("parts/part-0.csv"), second.as_bytes()].concat());
    sandbox.write("parts/part-1.csv", "v,Big Fish\nv,The Fly,4,1500000000\n");
    sandbox.fails("inspect parts", 1, &["part-1.csv", "line 1"]);
}

#[test]
fn a_bad_row_of_the_netflix_prize_stays_under_its_movie() {
    let sandbox = Sandbox::with_data("1:\nu,3,2001-01-01\noops\n2:\nu,4,2005-01-01\n");
    let kept = sandbox.run("prune data.csv --rai 60 --skip-bad-rows --out -").stdout;
    assert_eq!(kept, "1:\noops\n2:\nu,4,2005-01-01\n");
}
