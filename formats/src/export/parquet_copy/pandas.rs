//! What pandas keeps in a Parquet file's footer.

use parquet::file::metadata::KeyValue;
use serde_json::Value;

/// The key of pandas' entry in the footer.
pub const PANDAS: &str = "pandas";

/// A pandas index of evenly spaced integers, which is stored as its ends alone. Once rows are
/// missing, only a column can hold it.
pub struct RangeIndex {
    pub name: String,
    pub start: i64,
    pub step: i64,
}

impl RangeIndex {
    /// The range index in the `metadata` of a file with this many `rows`. An index without a name
    /// only counts the rows, and is ignored.
    pub fn named_in(metadata: &[KeyValue], rows: i64) -> Option<Self> {
        let pandas = json_of(metadata.iter().find(|entry| entry.key == PANDAS)?)?;
        let [index] = &pandas["index_columns"].as_array()?[..] else { return None };
        let [start, stop, step] = ["start", "stop", "step"].map(|key| index[key].as_i64());
        let (name, start, step) = (index["name"].as_str()?.into(), start?, step?);
        let length =
            stop?.checked_sub(start)?.checked_add(step - step.signum())?.checked_div(step)?;
        (length == rows).then_some(Self { name, start, step })
    }
}

/// A footer entry's value, if it is a JSON object.
pub fn json_of(entry: &KeyValue) -> Option<Value> {
    serde_json::from_str(entry.value.as_ref()?).ok().filter(Value::is_object)
}
