//! What a coordinator is given to do.

use std::path::PathBuf;

use raisweep_common::Trial;
use raisweep_worker::{Models, TrialJob};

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

impl Scheduled {
    /// What a worker in this process needs to run the trial's tasks.
    pub(crate) fn job(&self) -> TrialJob<'_> {
        TrialJob { trial: &self.trial, models: &self.models, shards: self.schedule.shards() }
    }
}

/// What a command has to compute.
pub struct Work {
    /// One or more trials. In a sweep, each dataset and model has a test for each
    /// window, and then any validation.
    pub trials: Vec<Scheduled>,
    /// Where finished blocks are kept, and looked for.
    pub checkpoint: Option<Checkpoint>,
}
