//! Runs one command for Python, given its command-line words and any tables in memory.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::concat::concat_batches;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3_arrow::{PyArray, PyRecordBatchReader, PyTable};
use raisweep::Request;
use raisweep_engine::{Comparison, Data, Frame, Import, RankingQuestion, Rebuild, TrainTest};

use crate::caller;
use crate::errors::raised;

/// A parsed command, ready to run.
#[pyclass(frozen, module = "raisweep._native")]
pub struct Call {
    request: Request,
    is_quiet: bool,
}

#[pymethods]
impl Call {
    /// Parses `words`. `datasets` has an entry for each dataset among the words: its name if it has
    /// one, its table if it is in memory, and whether it is a store from [`Self::import_table`].
    #[new]
    fn new(
        words: Vec<OsString>,
        datasets: Vec<(Option<String>, Option<PyRecordBatchReader>, bool)>,
        quiet: bool,
    ) -> PyResult<Self> {
        let mut request = Request::parse(words).map_err(raised)?;
        for (at, (name, table, is_imported)) in datasets.into_iter().enumerate() {
            let frame = table.map(frame).transpose()?;
            let data = match &mut request {
                Request::Sweep(sweep, _) => &mut sweep.data[at],
                Request::Prune(prune) => &mut prune.data,
                Request::Inspect(inspect) => &mut inspect.data,
                Request::Recommend(recommend) => &mut recommend.data,
                Request::Report(_) => break,
            };
            data.frame = frame;
            if is_imported {
                data.options = data.options.after_import(data.side.paths().next().is_some());
            }
            if let Some(name) = name {
                data.name = name;
            }
        }
        Ok(Self { request, is_quiet: quiet })
    }

    /// For `sweep`: each dataset's name and path.
    fn sources(&self) -> PyResult<Vec<(String, PathBuf)>> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        Ok(sweep.data.iter().map(|data| (data.name.clone(), data.path.clone())).collect())
    }

    /// For `sweep`: imports the table of dataset number `place` into a store at `out`.
    fn import_table(&self, py: Python, place: usize, out: PathBuf) -> PyResult<()> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        let (Data { frame, options, .. }, threads) =
            (sweep.data[place].clone(), sweep.resources.threads);
        let import = Import {
            files: Vec::new(),
            frame,
            options,
            out,
            overwrite: false,
            may_drop_ratings: true,
            threads,
        };
        caller::run(py, true, |monitor, _| import.run(monitor))
    }

    /// For `sweep`: its output folder, which a plan file may have given.
    fn folder(&self) -> PyResult<Option<PathBuf>> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        Ok(sweep.output.folder.clone())
    }

    /// For `sweep`: the absolute paths of the files and folders that it reads.
    fn inputs(&self) -> PyResult<Vec<PathBuf>> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        sweep.input_paths().into_iter().map(|path| Ok(std::path::absolute(path)?)).collect()
    }

    /// For `sweep`: makes a folder that is no more readable than its inputs.
    fn make_folder(&self, folder: PathBuf) -> PyResult<()> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        sweep.privacy().make_folder(&folder).map_err(raised)
    }

    /// For `report`: writes files that are no more readable than the sweep's `inputs`.
    fn save(&self, py: Python, inputs: Vec<PathBuf>) -> PyResult<()> {
        let Request::Report(rebuild) = &self.request else { return Err(only_for("report")) };
        let rebuild = Rebuild { sources: inputs, ..rebuild.clone() };
        caller::run(py, self.is_quiet, |monitor, _| rebuild.run(monitor).map(drop))
    }

    /// Returns a sweep's `report.json`, the JSON of `prune` and `inspect`, or else nothing.
    fn run(&self, py: Python) -> PyResult<String> {
        caller::run(py, self.is_quiet, |monitor, _| match &self.request {
            Request::Sweep(sweep, None) => Ok(sweep.run(monitor)?.to_stored()),
            Request::Sweep(sweep, Some(part)) => sweep.run_part(*part, monitor).map(nothing),
            Request::Prune(prune) => Ok(prune.run(monitor)?.to_json()),
            Request::Inspect(inspect) => Ok(inspect.run(monitor)?.to_json()),
            Request::Recommend(recommend) => recommend.run(monitor).map(nothing),
            Request::Report(rebuild) => rebuild.run(monitor).map(nothing),
        })
    }

    /// For `prune`: whether each row is kept, as a PyArrow array.
    fn mask(&self, py: Python) -> PyResult<Py<PyAny>> {
        let Request::Prune(prune) = &self.request else { return Err(only_for("prune")) };
        let kept = caller::run(py, self.is_quiet, |monitor, _| prune.mask(monitor))?;
        PyArray::from_array_ref(Arc::new(BooleanArray::from(kept)))
            .to_pyarrow(py)
            .map(Bound::unbind)
    }

    /// For `recommend`: the lists.
    fn lists<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Request::Recommend(lists) = &self.request else { return Err(only_for("recommend")) };
        let rows = caller::run(py, self.is_quiet, |monitor, _| {
            let lists = lists.run(monitor)?;
            monitor.note(lists.summary());
            lists.rows.to_batch()
        })?;
        table(py, vec![rows])
    }

    /// For `sweep`: tests a Python model, which is called as `model(dataset, train, test)`. Returns
    /// `report.json` and the predictions.
    fn compare<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        model: Py<PyAny>,
    ) -> PyResult<(String, Bound<'py, PyAny>)> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        let model = Arc::new(model);
        let Comparison { report, predictions, .. } =
            caller::run(py, self.is_quiet, |monitor, caller| {
                let predict = |TrainTest { dataset, train, test, .. }| {
                    let model = Arc::clone(&model);
                    caller.ask(move |py| {
                        let (train, test) = (table(py, vec![train])?, table(py, vec![test])?);
                        model.bind(py).call1((dataset, train, test))?.extract()
                    })
                };
                sweep.compare(name, predict, monitor)
            })?;
        Ok((report.to_stored(), table(py, predictions)?))
    }

    /// For `sweep`: tests ranked Python models, which are called as `rank(dataset, model, train,
    /// users)`. Returns `report.json` and the ranking cases.
    fn compare_ranking<'py>(
        &self,
        py: Python<'py>,
        names: Vec<String>,
        rank: Py<PyAny>,
    ) -> PyResult<(String, Bound<'py, PyAny>)> {
        let Request::Sweep(sweep, _) = &self.request else { return Err(only_for("sweep")) };
        let (names, rank) = (Vec::from_iter(names.iter().map(String::as_str)), Arc::new(rank));
        let Comparison { report, ranking_cases, .. } =
            caller::run(py, self.is_quiet, |monitor, caller| {
                let answer = |RankingQuestion { dataset, model, train, users, .. }| {
                    let rank = Arc::clone(&rank);
                    caller.ask(move |py| {
                        let (train, users) = (table(py, vec![train])?, table(py, vec![users])?);
                        one_batch(rank.bind(py).call1((dataset, model, train, users))?.extract()?)
                    })
                };
                sweep.compare_ranking(&names, answer, monitor)
            })?;
        Ok((report.to_stored(), table(py, ranking_cases)?))
    }
}

fn frame(table: PyRecordBatchReader) -> PyResult<Frame> {
    Frame::new(table.into_reader()?).map_err(raised)
}

/// Wraps at least one batch as a PyArrow table, without copying.
fn table(py: Python<'_>, batches: Vec<RecordBatch>) -> PyResult<Bound<'_, PyAny>> {
    let schema = batches[0].schema();
    PyTable::try_new(batches, schema)?.into_pyarrow(py)
}

fn one_batch(table: PyTable) -> PyResult<RecordBatch> {
    let (batches, schema) = table.into_inner();
    concat_batches(&schema, &batches).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn nothing<T>(_: T) -> String {
    String::new()
}

fn only_for(command: &str) -> PyErr {
    PyTypeError::new_err(format!("this is only for {command}"))
}
