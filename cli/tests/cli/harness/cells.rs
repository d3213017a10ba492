//! Expected values, and their comparison with the cells of a CSV row.

use crate::sandbox::Record;

/// Whether two CSV cells are numbers within 1e-6 of each other, or else the same text.
pub fn agree(ours: &str, theirs: &str) -> bool {
    match (ours.parse::<f64>(), theirs.parse::<f64>()) {
        (Ok(ours), Ok(theirs)) => (ours - theirs).abs() <= 1e-6,
        _ => ours == theirs,
    }
}

pub fn text(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0, 0.0), |(count, sum), value| (count + 1, sum + value));
    (count > 0).then(|| sum / f64::from(count))
}

#[track_caller]
pub fn assert_cells(record: &Record, cells: &[(&str, String)]) {
    for (column, expected) in cells {
        assert!(agree(&record[*column], expected), "{column} should be {expected:?} in {record:?}");
    }
}
