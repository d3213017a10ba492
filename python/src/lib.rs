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
    use std::path::PathBuf;

    use pyo3::prelude::*;
    use raisweep::Request;
    use raisweep_engine::{Error, Frame, Location, Report};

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

    /// Returns the indexes in `names` of the user, item, rating and time columns, followed by those
    /// of the columns that `--where` tests. `flags` are the flags of a sweep.
    #[pyfunction]
    fn find_columns(names: Vec<String>, flags: Vec<OsString>) -> PyResult<Vec<usize>> {
        let words = ["sweep".into(), Frame::LABEL.into()].into_iter().chain(flags).collect();
        let Request::Sweep(sweep, _) = Request::parse(words).map_err(raised)? else {
            unreachable!("the words start with `sweep`")
        };
        sweep.data[0]
            .options
            .find_columns(&names)
            .map_err(Error::data(Frame::LABEL.as_ref()))
            .map_err(raised)
    }

    /// Renders a `report.json` as the document that `--json` prints, as text, and as charts. The
    /// advice names each dataset by its entry in `paths`.
    #[pyfunction]
    fn render(stored: &str, paths: Vec<PathBuf>) -> PyResult<(String, String, Vec<String>)> {
        let mut report =
            Report::from_stored(stored.as_bytes()).map_err(Error::Request).map_err(raised)?;
        for (dataset, path) in report.datasets.iter_mut().zip(paths) {
            dataset.location = Some(Location::of(&path));
        }
        Ok((report.to_json(), report.to_string(), report.charts()))
    }
}
