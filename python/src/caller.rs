//! Long work on a thread of its own. The thread that called waits without the GIL, and does all
//! that needs Python: it hears Ctrl-C, prints progress and calls the user's model.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

use pyo3::prelude::*;
use raisweep::Display;
use raisweep_engine::{Error, Monitor, Result};

use crate::errors::raised;

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The work's way back to the thread that called. `None` says that the work has ended.
pub struct Caller(Sender<Option<Errand>>);

impl Caller {
    /// Has `errand` run there. Its exception stops the work, and is raised in place of its result.
    pub fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = channel();
        let _ = self.0.send(Some(Box::new(move |py| errand(py).map(|one| drop(reply.send(one))))));
        answer.recv().map_err(|_| Error::Interrupted)
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}

pub fn run<T: Send>(
    py: Python,
    is_quiet: bool,
    work: impl FnOnce(&Monitor, &Caller) -> Result<T> + Send,
) -> PyResult<T> {
    let (sender, errands) = channel();
    let display = display(py, is_quiet, sender.clone());
    let monitor = Monitor::new(Arc::default(), move |progress| display.show(progress));
    py.detach(move || {
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| work(&monitor, &Caller(sender)));
            let served = serve(errands).inspect_err(|_| monitor.stop());
            let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            served.and_then(|()| result.map_err(raised))
        })
    })
}

/// Runs errands until the work ends, or Python raises an exception.
fn serve(errands: Receiver<Option<Errand>>) -> PyResult<()> {
    loop {
        match errands.recv_timeout(Monitor::GLANCE) {
            Ok(Some(errand)) => Python::attach(errand)?,
            Err(RecvTimeoutError::Timeout) => {}
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        Python::attach(|py| py.check_signals())?;
    }
}

/// A bar on a terminal. Elsewhere, as in a notebook, lines on `sys.stderr`.
fn display(py: Python, is_quiet: bool, sender: Sender<Option<Errand>>) -> Display {
    let is_terminal = || stderr(py)?.call_method0("isatty")?.is_truthy();
    if is_terminal().unwrap_or(false) {
        return Display::new(is_quiet);
    }
    Display::in_lines(is_quiet, move |line| {
        let line = format!("{line}\n");
        let _ = sender.send(Some(Box::new(move |py| {
            let stream = stderr(py)?;
            if !stream.is_none() {
                stream.call_method1("write", (line,))?;
                stream.call_method0("flush")?;
            }
            Ok(())
        })));
    })
}

fn stderr(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    py.import("sys")?.getattr("stderr")
}
