//! The engine's scratch folders, as a context manager.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use raisweep_engine as engine;

use crate::errors::raised;

/// A private folder for a `with` block. If the process is killed, a later run removes it.
#[pyclass(module = "raisweep._native")]
pub struct Scratch(Option<engine::Scratch>);

#[pymethods]
impl Scratch {
    /// Makes the folder in `parent`.
    #[new]
    fn new(parent: PathBuf) -> PyResult<Self> {
        Ok(Self(Some(engine::Scratch::create_in(&parent).map_err(raised)?)))
    }

    fn __enter__(&self) -> PyResult<PathBuf> {
        let folder = self.0.as_ref().map(|scratch| scratch.path().to_owned());
        folder.ok_or_else(|| PyValueError::new_err("the folder has been removed"))
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&mut self, _exception: Bound<PyTuple>) {
        self.0 = None;
    }
}
