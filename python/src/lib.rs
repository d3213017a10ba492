//! `raisweep._native`: the engine's commands, for the Python package.
//!
//! Keywords arrive as a command line's words, so their names, defaults and messages are the command
//! line's. `_native.pyi` describes each function as Python sees it.

mod call;
mod caller;
mod errors;
mod filter;
mod scratch;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use raisweep_engine::{Error, Frame, ReadOptions, Report};

    #[pymodule_export]
    use crate::call::Call;
    use crate::errors::raised;
    #[pymodule_export]
    use crate::filter::filter_column;
    #[pymodule_export]
    use crate::scratch::Scratch;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const TABLE: &str = Frame::LABEL;

    /// Runs the `raisweep` command, and returns its exit code.
    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| raisweep::main(words))
    }

    /// The places of the user, the item, the rating and the time among a table's columns.
    #[pyfunction]
    fn find_columns(names: Vec<String>, columns: Option<&str>) -> PyResult<Vec<usize>> {
        let mut options = ReadOptions::default();
        let chosen = columns.map_or(Ok(()), |text| options.set("columns", text));
        chosen.map_err(|problem| raised(Error::Request(format!("--columns: {problem}"))))?;
        options.find_columns(&names).map_err(Error::data(Frame::LABEL.as_ref())).map_err(raised)
    }

    /// A `report.json` as the document of `--json`, as text, and as charts.
    #[pyfunction]
    fn render(stored: &str) -> PyResult<(String, String, Vec<String>)> {
        let report =
            Report::from_stored(stored.as_bytes()).map_err(Error::Request).map_err(raised)?;
        Ok((report.to_json(), report.to_string(), report.charts()))
    }
}
