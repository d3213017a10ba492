//! Arrow's values as text, so that one set of rules reads every format.

use std::fmt::NumBuffer;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Int64Array};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use arrow_select::take::take;
use raisweep_common::store::Names;

/// A column's type, or for a dictionary, the type of its values.
pub fn value_type(of: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = of { values } else { of }
}

pub fn is_time(of: &DataType) -> bool {
    matches!(value_type(of), DataType::Timestamp(..) | DataType::Date32 | DataType::Date64)
}

/// The values with any dictionary resolved, since a dictionary may be far longer than the batch.
pub fn unpacked(values: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match values.as_any_dictionary_opt() {
        Some(dictionary) => take(dictionary.values(), dictionary.keys(), None),
        None => Ok(values.clone()),
    }
}

/// Float ids as text, with `47.0` as `47`, since pandas turns a column of integers into floats if
/// it has a gap.
pub fn float_ids_as_text(ids: &ArrayRef) -> Result<Names, ArrowError> {
    let (floats, shown, mut cells) =
        (cast(ids, &DataType::Float64)?, as_text(ids)?, Names::default());
    for (id, at) in floats.as_primitive::<Float64Type>().iter().zip(0..) {
        match id {
            Some(id) if id == id as i64 as f64 => {
                cells.push((id as i64).format_into(&mut NumBuffer::new()).as_bytes())
            }
            _ => cells.push(shown.get(at)),
        }
    }
    Ok(cells)
}

pub fn is_list_of_text(of: &DataType) -> bool {
    matches!(of, DataType::List(item) | DataType::LargeList(item) if value_type(item.data_type()).is_string())
}

/// Each cell as a JSON list, for a column that [is a list of text](is_list_of_text).
fn lists_as_json(lists: &ArrayRef) -> Result<Names, ArrowError> {
    let lists = cast(lists, &DataType::new_large_list(DataType::LargeUtf8, true))?;
    let mut cells = Names::default();
    for list in lists.as_list::<i64>().iter() {
        let json = list.map(|list| serde_json::Value::from_iter(list.as_string::<i64>().iter()));
        cells.push(json.map(|json| json.to_string()).unwrap_or_default().as_bytes());
    }
    Ok(cells)
}

/// Times in nanoseconds since 1970, if their type is finer than milliseconds. A time that 64 bits
/// can't hold is null.
pub fn nanoseconds(times: &ArrayRef) -> Option<Int64Array> {
    let factor = match value_type(times.data_type()) {
        DataType::Timestamp(TimeUnit::Microsecond, _) => 1_000,
        DataType::Timestamp(TimeUnit::Nanosecond, _) => 1,
        _ => return None,
    };
    let numbers = cast(&unpacked(times).ok()?, &DataType::Int64).ok()?;
    Some(numbers.as_primitive::<Int64Type>().unary_opt(|number| number.checked_mul(factor)))
}

/// Times in milliseconds since 1970. A time zone only says how to show a time, so it changes no
/// value.
pub fn milliseconds(times: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let zone = if let DataType::Timestamp(_, zone) = value_type(times.data_type()) {
        zone.clone()
    } else {
        None
    };
    cast(&cast(times, &DataType::Timestamp(TimeUnit::Millisecond, zone))?, &DataType::Int64)
}

/// Each value as text. A missing value is empty.
pub fn as_text(values: &ArrayRef) -> Result<Names, ArrowError> {
    let mut cells = Names::default();
    let values = match value_type(values.data_type()) {
        DataType::Utf8
        | DataType::LargeUtf8
        | DataType::Utf8View
        | DataType::Binary
        | DataType::LargeBinary
        | DataType::BinaryView => {
            let values = cast(values, &DataType::LargeBinary)?;
            values
                .as_binary::<i64>()
                .iter()
                .for_each(|value| cells.push(value.unwrap_or_default()));
            return Ok(cells);
        }
        DataType::Int8
        | DataType::Int16
        | DataType::Int32
        | DataType::Int64
        | DataType::UInt8
        | DataType::UInt16
        | DataType::UInt32 => {
            let (values, mut digits) = (cast(values, &DataType::Int64)?, NumBuffer::new());
            for value in values.as_primitive::<Int64Type>() {
                cells.push(value.map_or("", |value| value.format_into(&mut digits)).as_bytes());
            }
            return Ok(cells);
        }
        // Showing a named zone would take a database of zones.
        DataType::Timestamp(unit, Some(_)) => {
            cast(values, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        of if is_list_of_text(of) => return lists_as_json(values),
        _ => values.clone(),
    };
    let (shown, mut text) =
        (ArrayFormatter::try_new(&values, &FormatOptions::default())?, String::new());
    for at in 0..values.len() {
        text.clear();
        shown.value(at).write(&mut text)?;
        cells.push(text.as_bytes());
    }
    Ok(cells)
}
