//! Rows as the bytes of a file: any text layout, Parquet, or an archive.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};
use parquet::arrow::ArrowWriter;
use zip::write::SimpleFileOptions;

use crate::generators::ratings::{DAY, HALF_STARS, Row, Shape};

/// Rows that every layout can hold, because their times are whole days and their items numbers.
pub fn rows() -> Vec<Row> {
    let rows = Shape { users: 300, items: 90, longest: 40, scale: HALF_STARS }.rows(1);
    rows.into_iter().map(|row| Row { time: row.time / DAY * DAY, ..row }).collect()
}

/// Fills `<user>`, `<item>`, `<rating>`, `<seconds>` and any `%` field of the time, for each row.
pub fn filled(header: &str, line: &str, rows: &[Row]) -> String {
    let fill = |row: &Row| {
        let time = jiff::Timestamp::from_second(row.time).unwrap();
        (time.strftime(line).to_string().replace("<seconds>", &row.time.to_string()))
            .replace("<rating>", &(row.rating as f64 / 1e6).to_string())
            .replace("<item>", &row.item)
            .replace("<user>", &row.user)
    };
    header.to_owned() + &rows.iter().map(fill).collect::<String>()
}

pub fn netflix(rows: &[Row]) -> String {
    let of_movie =
        |rows: &[Row]| filled(&format!("{}:\n", rows[0].item), "<user>,<rating>,%F\n", rows);
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| a.item.cmp(&b.item));
    rows.chunk_by(|a, b| a.item == b.item).map(of_movie).collect()
}

/// The columns `Timestamp`, `note`, `item_id`, `rating` and `user_id`, cast to these types.
pub fn parquet(rows: &[Row], [user, item, rating, time]: [DataType; 4]) -> Vec<u8> {
    let texts = |text: fn(&Row) -> &str| StringArray::from_iter_values(rows.iter().map(text));
    let seconds = Int64Array::from_iter_values(rows.iter().map(|row| row.time));
    let times = cast(&seconds, &DataType::Timestamp(TimeUnit::Second, None)).unwrap();
    let ratings = Float64Array::from_iter_values(rows.iter().map(|row| row.rating as f64 / 1e6));
    let columns: [(_, ArrayRef); 5] = [
        ("Timestamp", cast(&times, &time).unwrap()),
        ("note", Arc::new(texts(|_| "fine, \"really\""))),
        ("item_id", cast(&texts(|row| &row.item), &item).unwrap()),
        ("rating", cast(&ratings, &rating).unwrap()),
        ("user_id", cast(&texts(|row| &row.user), &user).unwrap()),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

pub const PLAIN_TYPES: [DataType; 4] =
    [DataType::Utf8, DataType::Int64, DataType::Float64, DataType::Int64];

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}
