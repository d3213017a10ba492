//! Converts the engine's errors to Python exceptions with the same messages.

use std::io;

use pyo3::PyErr;
use raisweep_engine::Error;

mod python {
    pyo3::import_exception!(raisweep._errors, ClusterError);
    pyo3::import_exception!(raisweep._errors, DataError);
    pyo3::import_exception!(raisweep._errors, RequestError);
}

/// Returns the Python exception for an error.
pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Request(_) => python::RequestError::new_err(message),
        Error::Data { .. } | Error::Store { .. } => python::DataError::new_err(message),
        Error::Cluster(_) => python::ClusterError::new_err(message),
        Error::Io { cause, .. } => io::Error::new(cause.kind(), message).into(),
        Error::Interrupted => pyo3::exceptions::PyKeyboardInterrupt::new_err(()),
    }
}
