//! Progress reports from a running command to its caller, and the caller's requests to stop.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// A part of a command that may take a while.
#[derive(Debug, Clone, Copy)]
pub enum Stage<'a> {
    /// Reading the given file; the steps are bytes.
    Reading(&'a Path),
    /// Writing what pruning keeps; the steps are bytes or rows.
    Pruning,
    /// Sweeping; the steps are tasks.
    Sweeping,
    /// Making lists of items; the steps are tasks.
    Recommending,
    /// Writing predictions or lists; the steps are blocks.
    Writing(&'a Path),
}

/// A report from a running command to its caller.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// A stage begins, with its number of steps if that is known.
    Begin(Stage<'a>, Option<u64>),
    /// The number of steps that were done since the last report.
    Advance(u64),
    /// The number of workers that are now in the cluster.
    Workers(usize),
    /// The stage is over.
    End,
    /// A line for the user.
    Note(&'a str),
    /// A line that is shown even with `--quiet`.
    Warning(&'a str),
}

/// A running command's link to its caller.
#[derive(Clone)]
pub struct Monitor {
    /// The caller's stop flag, then one for each call of [`Self::child`] that led to this monitor.
    stops: Vec<Arc<AtomicBool>>,
    listener: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Monitor {
    /// How often a waiting thread checks for a request to stop.
    pub const POLL_INTERVAL: Duration = Duration::from_millis(25);

    /// The command stops soon after `stop` is set. `listener` is called from any thread.
    pub fn new(stop: Arc<AtomicBool>, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { stops: vec![stop], listener: Arc::new(listener) }
    }

    /// A monitor for a part of the work, which can also be stopped alone.
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        child.stops.push(Arc::default());
        child
    }

    /// Stops the work under this monitor.
    pub fn stop(&self) {
        self.stops[self.stops.len() - 1].store(true, Ordering::Relaxed);
    }

    /// Passes a line to the user.
    pub fn note(&self, line: impl AsRef<str>) {
        self.tell(Progress::Note(line.as_ref()));
    }

    /// Passes a line to the user, to be shown even with `--quiet`.
    pub fn warn(&self, line: impl AsRef<str>) {
        self.tell(Progress::Warning(line.as_ref()));
    }

    /// Sleeps, but wakes soon after a request to stop.
    pub fn sleep(&self, length: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = length.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(Self::POLL_INTERVAL));
        }
        self.check()
    }

    /// Passes a report to the caller's listener.
    pub fn tell(&self, progress: Progress) {
        (self.listener)(progress);
    }

    /// Fails with [`Error::Interrupted`] once the caller has asked to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        let is_stopped = self.stops.iter().any(|stop| stop.load(Ordering::Relaxed));
        if is_stopped { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// A monitor that discards all reports, and stops only if [`Monitor::stop`] is called.
impl Default for Monitor {
    fn default() -> Self {
        Self::new(Arc::default(), |_| {})
    }
}
