//! From a chunk's records to ratings, or to a message that says which value is wrong.

use std::borrow::Cow;
use std::path::Path;

use raisweep_common::{Rating, Timestamp, decimal};

use super::chunks::Chunk;
use super::layout::{ROLES, quoted};
use super::records::{BadQuote, Field, Records};
use super::{Fault, Layout};
use crate::assemble::{Batch, LONGEST_ID, TIME_LIMIT};

/// The earliest and latest time of a file.
#[derive(Debug, Clone, Copy)]
pub struct Extremes(Timestamp, Timestamp);

impl Extremes {
    pub const NONE: Self = Self(Timestamp(i64::MAX), Timestamp(i64::MIN));

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// Refuses a file without rows, or whose times only look like seconds.
    pub fn check(self) -> Result<(), &'static str> {
        let is_date = |time: Timestamp| (19_000_101..=21_001_231).contains(&(time.0 / 1_000));
        match self {
            Self(first, last) if first > last => Err("the file has a header, but no ratings"),
            Self(first, last) if is_date(first) && is_date(last) => {
                Err("the times look like dates (YYYYMMDD); convert them to Unix seconds")
            }
            _ => Ok(()),
        }
    }
}

/// Adds a chunk's rows to the batch.
pub fn parse(
    chunk: &Chunk,
    layout: &Layout,
    path: &Path,
    batch: &mut Batch,
    times: &mut Extremes,
) -> Result<(), Fault> {
    let (mut records, mut fields) = (Records::new(chunk.text(), layout.separator), Vec::new());
    let problem = loop {
        match records.next(&mut fields) {
            Ok(true) => match add_row(&fields, layout, batch) {
                Ok(time) => *times = times.and(Extremes(time, time)),
                Err(problem) => break problem,
            },
            Ok(false) => return Ok(()),
            Err(BadQuote) => {
                let column = fields.len() + 1;
                break format!(
                    ", column {column}: the opening quote has no match at the field's end"
                );
            }
        }
    };
    Err(Fault::on_line(path, chunk.line_at(records.start), &problem))
}

#[inline]
fn add_row(fields: &[Field], layout: &Layout, batch: &mut Batch) -> Result<Timestamp, String> {
    // Spreadsheets pad rows with empty fields. Other surplus means that the fields have shifted.
    let surplus = fields.get(layout.width..);
    if surplus.is_none_or(|surplus| surplus.iter().any(|field| !field.text.is_empty())) {
        return Err(wrong_width(fields, layout));
    }
    let row = layout.columns.map(|column| fields[column]);
    let wrong = |role: usize, problem: &str| {
        let column = layout.columns[role] + 1;
        format!(", column {column} ({}): {} {problem}", ROLES[role], quoted(row[role].text))
    };
    let user = id(row[0]).map_err(|problem| wrong(0, &problem))?;
    let item = id(row[1]).map_err(|problem| wrong(1, &problem))?;
    let rating = Rating::parse(row[2].text)
        .ok_or_else(|| wrong(2, &format!("is not a number between -{0} and {0}", Rating::LIMIT)))?;
    let time = match decimal::fixed::<3>(row[3].text) {
        Some(time) if time.unsigned_abs() < TIME_LIMIT => Timestamp(time),
        Some(_) => return Err(wrong(3, "is too large for Unix seconds; is it in milliseconds?")),
        None => return Err(wrong(3, "is not a time in Unix seconds")),
    };
    batch.push(&user, &item, rating, time);
    Ok(time)
}

#[inline]
fn id(field: Field<'_>) -> Result<Cow<'_, [u8]>, String> {
    match field.text.len() {
        0 => Err("is empty".into()),
        1..=LONGEST_ID => Ok(field.unescaped()),
        _ => Err(format!("is longer than an id may be, {LONGEST_ID} bytes")),
    }
}

#[cold]
fn wrong_width(fields: &[Field], layout: &Layout) -> String {
    let row: Vec<_> = fields.iter().map(|field| field.text).collect();
    let (row, found, width) =
        (quoted(&row.join(layout.separator.text)), fields.len(), layout.width);
    let column = found.min(width) + 1;
    format!(", column {column}: the file has {width} columns, but the row {row} has {found}")
}
