//! Tables in and out through Arrow's C stream interface, without a copy.

use std::ffi::CStr;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use raisweep_engine::Frame;

use crate::errors::raised;

const STREAM: &CStr = c"arrow_array_stream";

/// From any object with `__arrow_c_stream__`.
#[expect(unsafe_code, reason = "a C interface has no safe side")]
pub fn frame(table: &Bound<PyAny>) -> PyResult<Frame> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(STREAM))?.cast().as_ptr();
    // SAFETY: a capsule of this name holds an `ArrowArrayStream`, and is alive during the call.
    // That moves the stream out, and leaves a released one for the capsule's destructor.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream) };
    Frame::new(reader.map_err(|error| PyValueError::new_err(error.to_string()))?).map_err(raised)
}

/// Rows for `pyarrow.table`.
#[pyclass(frozen, module = "raisweep._native")]
pub struct Batch(pub RecordBatch);

#[pymethods]
impl Batch {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The interface lets a producer keep its own schema.
        drop(requested_schema);
        let reader = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }
}
