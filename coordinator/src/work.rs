//! What a coordinator is given to do.

use std::path::PathBuf;

use raisweep_common::Trial;

use crate::{Checkpoint, Schedule};

/// A trial, with its tasks.
pub struct Scheduled {
    /// The plan, applied to one dataset.
    pub trial: Trial,
    /// The store's file, if it has one. Workers that can see it need no copy.
    pub file: Option<PathBuf>,
    /// Its tasks.
    pub schedule: Schedule,
}

/// What a command has to compute.
pub struct Work {
    /// One or more, all with the same plan. In a sweep: each dataset's test, and any validation.
    pub trials: Vec<Scheduled>,
    /// Where finished blocks are kept, and looked for.
    pub checkpoint: Option<Checkpoint>,
    /// Whether the checkpoint also gets each test case's outcomes.
    pub keep_outcomes: bool,
}
