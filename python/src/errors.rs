//! The command line's failures as Python's exceptions, in the same words.

use std::io;

use pyo3::PyErr;
use raisweep_engine::Error;

mod python {
    pyo3::import_exception!(raisweep._errors, ClusterError);
    pyo3::import_exception!(raisweep._errors, DataError);
    pyo3::import_exception!(raisweep._errors, RequestError);
}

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

/// From the flag parser's message, without its advice on usage.
pub fn misspelled(message: &str) -> PyErr {
    let is_advice = |part: &&str| part.starts_with("Usage:") || part.starts_with("For more");
    let parts = message.trim_start_matches("error: ").split("\n\n");
    let parts = parts.take_while(|part| !is_advice(part)).filter(|part| !part.contains("to pass"));
    python::RequestError::new_err(Vec::from_iter(parts).join("\n"))
}
