//! A row of results as named cells, which are written as CSV or as JSON.

use std::borrow::Cow;

use raisweep_formats::push_text;
use serde_json::{Value, json};

use crate::number::{briefly, nine_digits};
use crate::{DatasetReport, WindowReport};

/// A column's name, and a row's value in that column.
pub type Cell = (Cow<'static, str>, Value);
pub type Record = Vec<Cell>;

pub fn cell(column: &'static str, value: impl Into<Value>) -> Cell {
    (column.into(), value.into())
}

/// A number with nine significant digits. Every fraction in a record must come from here.
pub fn number(value: Option<f64>) -> Value {
    value.map(nine_digits).into()
}

/// The `window` cell. `window` counts from 1, and is `None` for all windows together.
pub fn window_cell(window: Option<usize>) -> Cell {
    cell("window", window.map_or("all".into(), |number| number.to_string()))
}

/// The number and the limits of a window, as a JSON object.
pub fn window_limits(dataset: &DatasetReport, window: &WindowReport, number: usize) -> Value {
    json!({
        "dataset": dataset.name,
        "window": number.to_string(),
        "start": window.start.to_string(),
        "end": window.end.map(|end| end.to_string()),
    })
}

/// Writes the records under a header, which the first of them gives.
pub fn to_csv(records: impl Iterator<Item = Record>) -> Vec<u8> {
    let mut text = Vec::new();
    for record in records {
        if text.is_empty() {
            text.extend(
                Vec::from_iter(record.iter().map(|(column, _)| &**column)).join(",").bytes(),
            );
            text.push(b'\n');
        }
        for (_, value) in &record {
            match value {
                Value::Null => {}
                Value::String(string) => drop(push_text(&mut text, string.as_bytes())),
                _ if value.is_f64() => {
                    text.extend(value.as_f64().map(briefly).unwrap_or_default().bytes())
                }
                _ => text.extend(value.to_string().bytes()),
            }
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}

/// A list with an object for each record.
pub fn to_json(records: impl Iterator<Item = Record>) -> Value {
    records.map(Value::from_iter).collect()
}
