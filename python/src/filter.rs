//! A filter for columns of any Arrow type. PyArrow's own has no kernel for views or for run ends.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{ArrowError, DataType};
use arrow_select::filter::filter;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3_arrow::{PyArray, PyChunkedArray};

/// The values of `column` at which `kept` is true, as a PyArrow column of the same type.
#[pyfunction]
pub fn filter_column(
    py: Python<'_>,
    column: PyChunkedArray,
    kept: PyArray,
) -> PyResult<Bound<'_, PyAny>> {
    let ((chunks, field), mut start) = (column.into_inner(), 0);
    let length: usize = chunks.iter().map(|chunk| chunk.len()).sum();
    let kept = kept.array().as_boolean_opt().filter(|kept| kept.len() == length);
    let kept = kept.ok_or_else(|| PyValueError::new_err("give a boolean for each value"))?;
    let filter_chunk = |chunk: &ArrayRef| {
        let kept = kept.slice(start, chunk.len());
        start += chunk.len();
        without_unused_text(filter(chunk, &kept)?)
    };
    let chunks = py.detach(|| chunks.iter().map(filter_chunk).collect::<Result<_, _>>());
    let chunks = chunks.map_err(|error| PyValueError::new_err(error.to_string()))?;
    PyChunkedArray::try_new(chunks, field)?.into_pyarrow(py)
}

/// A filtered view shares its text with the original, so an Arrow file of the kept rows would hold
/// the dropped rows' text too. This copies the text that is still in use, at any depth.
fn without_unused_text(values: ArrayRef) -> Result<ArrayRef, ArrowError> {
    Ok(match values.data_type() {
        DataType::Utf8View => Arc::new(values.as_string_view().gc()),
        DataType::BinaryView => Arc::new(values.as_binary_view().gc()),
        _ => {
            let data = values.to_data();
            let children = data.child_data().iter().map(|child| {
                without_unused_text(make_array(child.clone())).map(|child| child.to_data())
            });
            let children = children.collect::<Result<_, _>>()?;
            make_array(data.into_builder().child_data(children).build()?)
        }
    })
}
