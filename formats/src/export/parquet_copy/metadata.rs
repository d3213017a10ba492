//! The keys and values in a Parquet file's footer. pandas, Arrow and Spark each keep a schema of
//! their own there, which must list any column that the copy adds.

use std::collections::HashMap;

use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};

use super::schema::{Column, FileSchema, JoinedSchema};

const PANDAS: &str = "pandas";
const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";

/// A pandas index of evenly spaced integers, which is stored as its ends alone. Once rows are
/// missing, only a column can hold it.
pub struct RangeIndex {
    pub name: String,
    pub start: i64,
    pub step: i64,
}

impl RangeIndex {
    /// That of a file of so many rows. One without a name only counts the rows, and isn't kept.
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

fn json_of(entry: &KeyValue) -> Option<Value> {
    serde_json::from_str(entry.value.as_ref()?).ok().filter(Value::is_object)
}

/// The output's metadata: that of the first file that has all its stored columns, or else of the
/// first.
pub fn of(files: &[FileSchema], joined: &JoinedSchema) -> Option<Vec<KeyValue>> {
    let has_all = |file: &&FileSchema| {
        let types = |column: &Column| (column.stored.clone(), column.described.data_type().clone());
        file.columns.iter().map(types).eq(joined.columns.iter().map(types))
    };
    let whole = files.iter().find(has_all);
    let mut metadata = whole.or(files.first())?.metadata.clone();
    if whole.is_none() {
        // Spark would show only the columns that this lists. Without it, it takes the file's.
        metadata.retain(|entry| entry.key != SPARK);
    }
    if whole.is_none() || joined.added().next().is_some() {
        metadata.iter_mut().for_each(|entry| add_columns(entry, joined));
        let others = metadata.iter().filter(|entry| entry.key != ARROW_SCHEMA_META_KEY);
        let others = others.filter_map(|entry| Some((entry.key.clone(), entry.value.clone()?)));
        let described = joined.columns.iter().map(|column| Field::clone(&column.described));
        let fields = Vec::from_iter(described.chain(joined.added()));
        let schema = Schema::new(fields).with_metadata(HashMap::<_, _>::from_iter(others));
        for entry in metadata.iter_mut().filter(|entry| entry.key == ARROW_SCHEMA_META_KEY) {
            entry.value = Some(encode_arrow_schema(&schema));
        }
    }
    Some(metadata).filter(|metadata| !metadata.is_empty())
}

/// Lists the added columns in an entry, if it is pandas' or Spark's schema.
fn add_columns(entry: &mut KeyValue, joined: &JoinedSchema) {
    let Some(mut schema) = json_of(entry) else { return };
    let (list, added) = match (&*entry.key, &joined.index) {
        (PANDAS, Some(name)) => {
            schema["index_columns"] = json!([name]);
            let column = json!({
                "name": name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64", "metadata": null,
            });
            ("columns", vec![column])
        }
        (SPARK, _) => ("fields", joined.added().map(spark_field).collect()),
        _ => return,
    };
    if let Some(list) = schema[list].as_array_mut() {
        list.extend(added);
        entry.value = Some(schema.to_string());
    }
}

fn spark_field(field: Field) -> Value {
    let name = match field.data_type() {
        DataType::Int64 => "long",
        DataType::Date32 => "date",
        DataType::Utf8 => "string",
        _ => "binary",
    };
    json!({ "name": field.name(), "type": name, "nullable": true, "metadata": {} })
}
