//! Runs long work on a thread of its own. The calling thread waits without the GIL, and does
//! everything that needs Python: it checks for Ctrl-C, prints progress and calls the user's model.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

use pyo3::prelude::*;
use raisweep::Display;
use raisweep_engine::{Error, Monitor, Result};

use crate::errors::raised;

type Callback = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// A channel on which the work sends callbacks to the calling thread. Dropping it sends `None`,
/// which says that the work has ended.
pub struct Caller(Sender<Option<Callback>>);

impl Caller {
    /// Runs `callback` on the calling thread, and waits for its result. If it raises an exception,
    /// the work is stopped and [`run`] raises that exception.
    pub fn ask<T: Send + 'static>(
        &self,
        callback: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = channel();
        let _ =
            self.0.send(Some(Box::new(move |py| callback(py).map(|one| drop(reply.send(one))))));
        answer.recv().map_err(|_| Error::Interrupted)
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}

/// Runs `work` on a new thread, and serves its callbacks until it ends.
pub fn run<T: Send>(
    py: Python,
    is_quiet: bool,
    work: impl FnOnce(&Monitor, &Caller) -> Result<T> + Send,
) -> PyResult<T> {
    let (sender, callbacks) = channel();
    let display = display(py, is_quiet, sender.clone());
    let monitor = Monitor::new(Arc::default(), move |progress| display.show(progress));
    py.detach(move || {
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| work(&monitor, &Caller(sender)));
            let served = serve(callbacks).inspect_err(|_| monitor.stop());
            let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            served.and_then(|()| result.map_err(raised))
        })
    })
}

/// Runs callbacks until the work ends, or Python raises an exception.
fn serve(callbacks: Receiver<Option<Callback>>) -> PyResult<()> {
    loop {
        match callbacks.recv_timeout(Monitor::POLL_INTERVAL) {
            Ok(Some(callback)) => Python::attach(callback)?,
            Err(RecvTimeoutError::Timeout) => {}
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        Python::attach(|py| py.check_signals())?;
    }
}

/// Returns a display that draws a bar on a terminal, and elsewhere, as in a notebook, writes lines
/// to `sys.stderr`.
fn display(py: Python, is_quiet: bool, sender: Sender<Option<Callback>>) -> Display {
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
