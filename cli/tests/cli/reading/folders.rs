//! A folder gives all of its dataset, and says what it leaves out.

use std::os::unix::fs::symlink;

use crate::generators::formats::{PLAIN_TYPES, filled, parquet, rows, zipped};
use crate::generators::ratings::{self, Row};
use crate::reading::layouts::Clean;

/// Deals the rows out to Parquet files of these names.
fn deal(clean: &Clean, names: &[&str]) {
    for (name, rows) in names.iter().zip(rows().chunks(rows().len().div_ceil(names.len()))) {
        clean.0.write(name, parquet(rows, PLAIN_TYPES));
    }
}

#[test]
fn every_part_is_read_whatever_it_is_called_and_wherever_it_lies() {
    let clean = Clean::new();
    let random = "0f8e2a61-7c3b-4d5e-9a10-b2c4d6e8f012.parquet";
    deal(
        &clean,
        &["duck/y=1/data_0.parquet", &format!("duck/y=1/{random}"), "duck/y=2/data_0.parquet"],
    );
    deal(&clean, &["flat/data_0.parquet", &format!("flat/{random}")]);
    deal(&clean, &["polars/y=1/00000000.parquet", "polars/y=2/00000000.parquet"]);
    deal(&clean, &["deep/part-0.parquet", "deep/1/2/3/4/5/6/7/8/part-1.parquet"]);
    deal(&clean, &["links/y=1/part-0.parquet", "elsewhere/part-0.parquet"]);
    for (target, link) in
        [("../elsewhere", "links/y=2"), ("y=1", "links/latest"), ("..", "links/y=1/up")]
    {
        symlink(target, clean.0.path(link)).unwrap();
    }
    ["duck", "flat", "polars", "deep", "links"]
        .into_iter()
        .for_each(|folder| clean.assert_imports(folder));

    clean.0.write(&format!("deep/{}part-2.parquet", "a/".repeat(40)), "");
    clean.0.fails("inspect deep", 1, &["32 folders deep"]);
}

#[test]
fn a_file_that_is_left_out_is_named() {
    let clean = Clean::new();
    deal(&clean, &["parts/part-0.parquet", "parts/late.parquet", "parts/_more/part-1.parquet"]);
    for name in ["_SUCCESS", ".part-0.parquet.crc", "README.md", "movies.csv"] {
        clean.0.write(&format!("parts/{name}"), "");
    }
    let warning = clean.0.run("inspect parts --quiet").stderr;
    assert!(
        warning.contains("are not read: \"_more/part-1.parquet\", \"late.parquet\"."),
        "{warning}"
    );
    assert!(clean.0.run("inspect parts").stderr.contains("not needed are \"movies.csv\"\n"));
}

#[test]
fn a_table_with_dead_files_is_refused() {
    let clean = Clean::new();
    for (table, marker, inner, format) in [
        ("delta", "_delta_log/0.json", "y=1", "Delta Lake"),
        ("iceberg", "metadata/v1.metadata.json", "data/y=1", "Iceberg"),
        ("hudi", ".hoodie/hoodie.properties", "y=1", "Hudi"),
    ] {
        let part = format!("{table}/{inner}/part-0.parquet");
        deal(&clean, &[&part]);
        clean.0.write(&format!("{table}/{marker}"), "{}");
        clean.0.write(
            "table.zip",
            zipped(&[(marker, b"{}"), ("part-0.parquet", &clean.0.read(&part))]),
        );
        for path in [table, &format!("{table}/{inner}"), "table.zip"] {
            clean.0.fails(&format!("inspect {path}"), 1, &[format, "export the table"]);
        }
        clean.assert_imports(&part);
    }
}

#[test]
fn a_partition_may_hold_the_time_or_meet_a_condition() {
    let (clean, mut rows) = (Clean::new(), rows());
    rows.sort_by_key(|row| row.time);
    for (folder, header, line) in [
        ("csv", "user,item,rating\n", "<user>,<item>,<rating>\n"),
        ("bare", "", "<user>,<item>,<rating>\n"),
        ("json", "", r#"{"user":"<user>","item":<item>,"rating":<rating>}%n"#),
    ] {
        for day in rows.chunk_by(|a, b| a.time == b.time) {
            let name = filled("", &format!("{folder}/date=%F 00%%3A00/part-0"), &day[..1]);
            clean.0.write(&name, filled(header, line, day));
        }
        clean.assert_imports(folder);
    }
    let stranger = Row { user: "stranger".into(), ..rows[0].clone() };
    deal(&clean, &["shop/event=buy/part-0.parquet", "shop/event=cart/part-0.parquet"]);
    clean.0.write("shop/event=view/part-0.csv", ratings::csv(&[stranger]));
    clean.assert_imports("shop --where event!=view");
}
