//! Arrow's values as text, so that one set of rules reads every format.

use std::fmt::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use arrow_select::nullif::nullif;
use arrow_select::take::take;
use raisweep_common::store::Names;

/// A dictionary's values are what counts.
fn value_type(of: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = of { values } else { of }
}

pub fn is_time(of: &DataType) -> bool {
    matches!(value_type(of), DataType::Timestamp(..) | DataType::Date32 | DataType::Date64)
}

/// Without any dictionary, which may be far longer than the batch.
pub fn unpacked(values: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match values.as_any_dictionary_opt() {
        Some(dictionary) => take(dictionary.values(), dictionary.keys(), None),
        None => Ok(values.clone()),
    }
}

pub fn nan_as_null(values: ArrayRef) -> Result<ArrayRef, ArrowError> {
    if !values.data_type().is_floating() {
        return Ok(values);
    }
    let floats = cast(&values, &DataType::Float64)?;
    nullif(&values, &BooleanArray::from_unary(floats.as_primitive::<Float64Type>(), f64::is_nan))
}

/// Since 1970. A time zone only says how to show a time, so it is left as it is.
pub fn milliseconds(times: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let zone = if let DataType::Timestamp(_, zone) = value_type(times.data_type()) {
        zone.clone()
    } else {
        None
    };
    cast(&cast(times, &DataType::Timestamp(TimeUnit::Millisecond, zone))?, &DataType::Int64)
}

/// A missing value is empty.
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
            let (values, mut digits) = (cast(values, &DataType::Int64)?, itoa::Buffer::new());
            for value in values.as_primitive::<Int64Type>() {
                cells.push(value.map_or("", |value| digits.format(value)).as_bytes());
            }
            return Ok(cells);
        }
        // Showing a named zone would take a database of zones.
        DataType::Timestamp(unit, Some(_)) => {
            cast(values, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        _ => values.clone(),
    };
    let (shown, mut text) =
        (ArrayFormatter::try_new(&values, &FormatOptions::default())?, String::new());
    for at in 0..values.len() {
        text.clear();
        write!(text, "{}", shown.value(at))
            .map_err(|error| ArrowError::CastError(error.to_string()))?;
        cells.push(text.as_bytes());
    }
    Ok(cells)
}
