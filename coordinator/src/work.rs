//! What a coordinator is given to do.

use std::path::PathBuf;

use raisweep_common::Trial;
use raisweep_worker::Models;

use crate::{Checkpoint, Schedule};

/// A trial, with its tasks.
pub struct Scheduled {
    /// One window of one dataset.
    pub trial: Trial,
    /// The models that predict in the trial.
    pub models: Models,
    /// The store's file, if it has one. Workers that can see the file need no copy.
    pub file: Option<PathBuf>,
    /// The trial's tasks.
    pub schedule: Schedule,
    /// Whether the checkpoint also gets each case's outcomes.
    pub keep_outcomes: bool,
}

/// What a command has to compute.
pub struct Work {
    /// One or more trials. In a sweep, each dataset and model has a test for each
    /// window, and then any validation.
    pub trials: Vec<Scheduled>,
    /// Where finished blocks are kept, and looked for.
    pub checkpoint: Option<Checkpoint>,
}
