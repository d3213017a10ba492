//! Quotes in delimited text: every convention reads, and a stray one hides no row.

use crate::generators::formats::{filled, rows};
use crate::generators::ratings::Row;
use crate::reading::layouts::Clean;
use crate::sandbox::Sandbox;

const NOTE_LAST: &str = "user,item,rating,time,note\n";
const NOTE_INSIDE: &str = "user,item,note,rating,time\n";

/// The rows under one of the headers, where `note` gives each its text. `|` stands for a comma that
/// stays one when `separator` replaces the others.
fn with_notes(
    header: &str,
    separator: &str,
    rows: &[Row],
    note: impl Fn(usize) -> &'static str,
) -> String {
    let line = |(at, row)| {
        let line = header.replace("time", "<seconds>").replace("note", note(at));
        let line = line
            .replacen("user", "<user>", 1)
            .replacen("item", "<item>", 1)
            .replacen("rating", "<rating>", 1);
        filled("", &line, std::slice::from_ref(row))
    };
    let text = header.to_owned() + &rows.iter().enumerate().map(line).collect::<String>();
    text.replace(',', separator).replace('|', ",")
}

/// Notes that are `ok`, but for these, at these rows.
fn only(notes: &[(usize, &'static str)]) -> impl Fn(usize) -> &'static str {
    |at| notes.iter().find(|note| note.0 == at).map_or("ok", |note| note.1)
}

#[test]
fn valid_rfc_4180_reads() {
    let clean = Clean::new();
    for note in [
        "\"Good.\nmy kids| aged 3| 5| 7| and 9 loved it\nThanks!\"",
        "\"Good.\nsizes| 3| 5| 7| 9 fit\"",
        "\"Good.\nfast| cheap| nice\"",
        "\"See:\nu9|17|4|1500000000|x\nThanks\"",
        "\"C:\\\"",
        "\"a \\\"\"b\\\"\"| c\"",
        "\"\n\n\"",
        "o\0k",
    ] {
        for header in [NOTE_LAST, NOTE_INSIDE] {
            for separator in [",", "\t"] {
                clean.assert_reads(
                    with_notes(header, separator, &rows(), only(&[(0, note), (700, note)])),
                    "",
                );
            }
        }
    }
}

#[test]
fn sparks_backslashes_read_even_if_the_first_comes_late() {
    let notes = [r#""said \"wow\"| twice""#, r#""12\"""#, r#""C:\\| D:\\""#, r#""""#];
    let (clean, long) = (Clean::new(), &*"x".repeat(2_000).leak());
    for note in notes {
        for (first, header) in [(0, NOTE_LAST), (2_000, NOTE_INSIDE)] {
            let note = |at| {
                if at < first {
                    long
                } else if at % 50 == 0 {
                    note
                } else {
                    "ok"
                }
            };
            clean.assert_reads(with_notes(header, ",", &rows(), note), "");
        }
    }
    let sandbox = Sandbox::with_data(with_notes(NOTE_LAST, ",", &rows()[..2], |at| notes[2 * at]));
    sandbox.run("prune data.csv --rai 9y --out a.tsv");
    let text = String::from_utf8(sandbox.read("a.tsv")).unwrap();
    assert!(text.contains(r#""said ""wow"", twice""#) && text.contains(r#""C:\, D:\""#), "{text}");
}

#[test]
fn in_tsv_a_stray_quote_is_text() {
    let clean = Clean::new();
    for closed_at in [11, 17, 1_500, usize::MAX] {
        for header in [NOTE_LAST, NOTE_INSIDE] {
            let notes = [(10, "\"Best one yet"), (closed_at, "it is 12\"")];
            clean.assert_reads(with_notes(header, "\t", &rows(), only(&notes)), "");
        }
    }
    // The chunks end among open quotes.
    let long = &*format!("\"{}", "x".repeat(1_500)).leak();
    clean.assert_reads(
        with_notes(NOTE_LAST, "\t", &rows(), |at| if at % 7 == 6 { "12\"" } else { long }),
        "",
    );
}

#[test]
fn where_quotes_could_mean_two_things_the_user_decides() {
    let (clean, all) = (Clean::new(), rows().len());
    for closed_at in [11, 1_500] {
        let notes = [(10, "\"Best one yet"), (closed_at, "it is 12\"")];
        clean.0.write("two.csv", with_notes(NOTE_INSIDE, ",", &rows(), only(&notes)));
        for flags in ["", "--skip-bad-rows"] {
            let parts = ["line 12, column 3", "--quote none", "--quote double"];
            clean.0.fails(&format!("inspect two.csv {flags}"), 1, &parts);
        }
        clean.assert_imports("two.csv --quote none");
        let report = clean.0.json("prune two.csv --quote double --rai 9y --dry-run");
        assert_eq!(report["rows_before"], all - (closed_at - 10));
    }
}

#[test]
fn a_stray_quote_in_csv_costs_one_line_and_skips_are_counted_in_lines() {
    let all = rows().len();
    for (notes, rows_read, lines) in [
        (&[(10, "\"open")][..], all - 1, 1),
        (&[(10, "\"open"), (900, "a 12\" disk")], all - 1, 1),
        (&[(10, "\"open"), (900, "12\"| really")], all - 2, 2),
        (&[(10, "\"one\ntwo\nthree\"|surplus")], all - 1, 3),
    ] {
        let sandbox = Sandbox::with_data(with_notes(NOTE_INSIDE, ",", &rows(), only(notes)));
        sandbox.fails("inspect data.csv", 1, &["line 12,", "--quote", "--skip-bad-rows"]);
        let report = sandbox.json("inspect data.csv --skip-bad-rows");
        let read = report["ratings"].as_u64().unwrap() + report["repeated_rows"].as_u64().unwrap();
        assert_eq!((read as usize, &report["bad_rows"]), (rows_read, &lines.into()), "{notes:?}");
        let kept = sandbox.run("prune data.csv --skip-bad-rows --rai 9y --out -").stdout;
        assert!(kept.as_bytes() == sandbox.read("data.csv"));
    }
}
