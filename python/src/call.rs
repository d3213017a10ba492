//! One command, from its words and tables to its result.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use raisweep::Request;
use raisweep_engine::{Comparison, Round};

use crate::arrow::{Batch, frame};
use crate::caller;
use crate::errors::{misspelled, raised};

/// A command that has been understood, and can be run.
#[pyclass(frozen, module = "raisweep._native")]
pub struct Call {
    request: Request,
    is_quiet: bool,
}

#[pymethods]
impl Call {
    /// `datasets` has any name and any table for each dataset among the words.
    #[new]
    fn new(
        words: Vec<OsString>,
        datasets: Vec<(Option<String>, Option<Bound<PyAny>>)>,
        quiet: bool,
    ) -> PyResult<Self> {
        let parsed = Request::parse(words).map_err(|error| misspelled(&error.to_string()))?;
        let mut request = parsed.map_err(raised)?;
        for (at, (name, table)) in datasets.into_iter().enumerate() {
            let frame = table.as_ref().map(frame).transpose()?;
            let data = match &mut request {
                Request::Sweep(sweep, _) => &mut sweep.data[at],
                Request::Prune(prune) => &mut prune.data,
                Request::Inspect(inspect) => &mut inspect.data,
                Request::Recommend(recommend) => &mut recommend.data,
                Request::Import(import) => {
                    import.frame = frame;
                    break;
                }
                Request::Report(_) => break,
            };
            data.frame = frame;
            name.into_iter().for_each(|name| data.name = name);
        }
        Ok(Self { request, is_quiet: quiet })
    }

    /// For `sweep`: each dataset's name and path.
    fn sources(&self) -> PyResult<Vec<(String, PathBuf)>> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        Ok(sweep.data.iter().map(|data| (data.name.clone(), data.path.clone())).collect())
    }

    /// Returns a sweep's `report.json`, the JSON of `prune` and `inspect`, or else nothing.
    fn run(&self, py: Python) -> PyResult<String> {
        caller::run(py, self.is_quiet, |monitor, _| match &self.request {
            Request::Sweep(sweep, None) => Ok(sweep.run(monitor)?.to_stored()),
            Request::Sweep(sweep, Some(part)) => sweep.run_part(*part, monitor).map(nothing),
            Request::Prune(prune) => Ok(prune.run(monitor)?.to_json()),
            Request::Inspect(inspect) => Ok(inspect.run(monitor)?.to_json()),
            Request::Recommend(recommend) => recommend.run(monitor).map(nothing),
            Request::Import(import) => import.run(monitor).map(nothing),
            Request::Report(rebuild) => rebuild.run(monitor).map(nothing),
        })
    }

    /// For `prune`: whether each row is `kept`.
    fn mask(&self, py: Python) -> PyResult<Batch> {
        let Request::Prune(prune) = &self.request else { return Err(only_for("prune")) };
        caller::run(py, self.is_quiet, |monitor, _| {
            let kept: ArrayRef = Arc::new(BooleanArray::from(prune.mask(monitor)?));
            Ok(Batch(RecordBatch::try_from_iter([("kept", kept)]).expect("it has one column")))
        })
    }

    /// For `recommend`: the lists.
    fn lists(&self, py: Python) -> PyResult<Batch> {
        let Request::Recommend(lists) = &self.request else { return Err(only_for("recommend")) };
        caller::run(py, self.is_quiet, |monitor, _| {
            let lists = lists.run(monitor)?;
            monitor.note(lists.summary());
            lists.rows.to_batch().map(Batch)
        })
    }

    /// For `sweep`: its `report.json` and predictions, where `model(dataset, train, test)` predicts.
    fn compare(&self, py: Python, name: &str, model: Py<PyAny>) -> PyResult<(String, Vec<Batch>)> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        let model = Arc::new(model);
        caller::run(py, self.is_quiet, |monitor, caller| {
            let predict = |Round { dataset, train, test, .. }| {
                let (model, arguments) = (Arc::clone(&model), (dataset, Batch(train), Batch(test)));
                caller.ask(move |py| model.bind(py).call1(arguments)?.extract())
            };
            let Comparison { report, predictions } = sweep.compare(name, predict, monitor)?;
            Ok((report.to_stored(), predictions.into_iter().map(Batch).collect()))
        })
    }
}

fn nothing<T>(_: T) -> String {
    String::new()
}

fn only_for(command: &str) -> PyErr {
    PyTypeError::new_err(format!("this is only for {command}"))
}
