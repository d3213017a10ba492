//! How long work tells its caller where it is, and learns that it should stop.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// A part of a command that may take a while.
#[derive(Debug, Clone, Copy)]
pub enum Stage<'a> {
    /// Reading this file; the steps are bytes.
    Reading(&'a Path),
    /// Sweeping the dataset of this name; the steps are tasks.
    Sweeping(&'a str),
}

/// News from a running command.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// A stage of so many steps begins, if their number is known.
    Begin(Stage<'a>, Option<u64>),
    /// So many more steps are done.
    Advance(u64),
    /// The stage is over.
    End,
    /// A line for the user.
    Note(&'a str),
}

/// A running command's link to its caller.
pub struct Monitor {
    stop: Arc<AtomicBool>,
    listener: Box<dyn Fn(Progress) + Send + Sync>,
}

impl Monitor {
    /// The command stops soon after `stop` is set. `listener` is called from any thread.
    pub fn new(stop: Arc<AtomicBool>, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { stop, listener: Box::new(listener) }
    }

    /// Passes news to the caller.
    pub fn tell(&self, progress: Progress) {
        (self.listener)(progress);
    }

    /// Fails with [`Error::Interrupted`] once the caller has asked to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Tells nobody, and never stops.
impl Default for Monitor {
    fn default() -> Self {
        Self::new(Arc::default(), |_| {})
    }
}
