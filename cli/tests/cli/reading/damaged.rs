//! A damaged Parquet file gives one error: no panic's text, and no huge allocation.

use std::process::Command;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{
    EnabledStatistics, WriterProperties, WriterPropertiesBuilder, WriterVersion,
};

use crate::sandbox::Sandbox;

/// As a varint, about two thousand million; with a sign, half of that.
const HUGE: [u8; 5] = [0xfe, 0xff, 0xff, 0xff, 0x07];

fn parquet(rows: i64, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let names = |name: fn(i64) -> String| -> ArrayRef {
        Arc::new(StringArray::from_iter_values((0..rows).map(name)))
    };
    let numbers = |number: fn(i64) -> i64| -> ArrayRef {
        Arc::new(Int64Array::from_iter_values((0..rows).map(number)))
    };
    let batch = RecordBatch::try_from_iter_with_nullable([
        ("user", names(|row| format!("user {}", row / 7)), true),
        ("item", names(|row| format!("item {}", row * row)), false),
        ("rating", numbers(|row| 1 + row % 5), true),
        ("timestamp", numbers(|row| 1_600_000_000 + row), false),
    ])
    .unwrap();
    let properties = properties.set_statistics_enabled(EnabledStatistics::None).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

/// The same rows as [`parquet`] writes, as text.
fn csv(rows: i64) -> String {
    let line = |row: i64| {
        format!("user {},item {},{},{}\n", row / 7, row * row, 1 + row % 5, 1_600_000_000 + row)
    };
    "user,item,rating,timestamp\n".to_owned() + &String::from_iter((0..rows).map(line))
}

/// Dictionaries, and both delta codings of text in both versions of pages.
fn codings() -> [WriterPropertiesBuilder; 3] {
    let deltas = |version| {
        WriterProperties::builder()
            .set_writer_version(version)
            .set_dictionary_enabled(false)
            .set_column_encoding("user".into(), Encoding::DELTA_BYTE_ARRAY)
            .set_column_encoding("item".into(), Encoding::DELTA_LENGTH_BYTE_ARRAY)
    };
    [
        WriterProperties::builder().set_compression(Compression::SNAPPY),
        deltas(WriterVersion::PARQUET_1_0),
        deltas(WriterVersion::PARQUET_2_0),
    ]
}

#[test]
fn sound_pages_of_every_coding_are_read() {
    let sandbox = Sandbox::new();
    for coding in codings() {
        for rows in [1, 2, 33, 129, 130, 3000] {
            sandbox.write("data.parquet", parquet(rows, coding.clone()));
            sandbox.write("data.csv", csv(rows));
            for form in ["csv", "parquet"] {
                sandbox.run(&format!("import data.{form} --out {form}.store"));
            }
            assert!(sandbox.read("parquet.store") == sandbox.read("csv.store"), "{rows} rows");
            assert_eq!(sandbox.json("inspect data.parquet")["ratings"], rows);
        }
    }
}

#[test]
fn a_huge_number_anywhere_in_the_pages_gives_at_most_one_error() {
    let sandbox = Sandbox::new();
    for good in codings().map(|coding| parquet(3, coding)) {
        let footer = u32::from_le_bytes(*good[..good.len() - 4].last_chunk().unwrap());
        for at in 4..good.len() - 8 - footer as usize {
            // Bytes are dropped a little further on, so that the columns start where they did.
            let bad = [&good[..at], &HUGE, &good[at + 1..at + 20], &good[at + 24..]].concat();
            sandbox.write("data.parquet", bad);
            let output = Command::new("sh")
                .args(["-c", "ulimit -d 500000 && exec \"$0\" inspect --quiet --threads 1 \"$1\""])
                .arg(env!("CARGO_BIN_EXE_raisweep"))
                .arg(sandbox.path("data.parquet"))
                .output()
                .unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            let is_refused = output.status.code() == Some(1) && stderr.starts_with("error: ");
            assert!(output.status.success() || is_refused, "byte {at}: {stderr}");
            assert!(!stderr.contains("panicked"), "byte {at}: {stderr}");
        }
    }
}
