//! The keys and values in a Parquet file's footer. pandas, Arrow and Spark each keep a schema of
//! their own there, which must list any column that the copy adds.

use std::collections::HashMap;

use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::{Value, json};

use super::pandas::{PANDAS, json_of};
use super::schema::{Column, FileSchema, JoinedSchema};

const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";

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
        // Spark would show only the columns that its entry lists. Without the entry, Spark takes
        // the file's schema.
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
