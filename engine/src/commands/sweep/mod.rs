//! `raisweep sweep`: from ratings or events to a verdict for each model.

mod check;
mod forecast;
mod load;
pub(super) mod model_source;
mod plan_file;
pub(super) mod run;
mod swept;

use std::path::{Path, PathBuf};

use raisweep_common::{Holdout, Plan, Result};
use raisweep_files::Privacy;
use rayon::ThreadPool;

use crate::output::{input_paths, privacy_of};
use crate::{Data, Output, Resources, resources};

/// Evaluates every setting of a plan on some datasets.
#[derive(Debug, Clone)]
pub struct Sweep {
    /// The datasets.
    pub data: Vec<Data>,
    /// What to compute.
    pub plan: Plan,
    /// A holdout for the rating test alone, in place of the plan's.
    pub rating_holdout: Option<Holdout>,
    /// The file that the plan came from, which is an input like any other.
    pub plan_file: Option<PathBuf>,
    /// How to spread the work.
    pub resources: Resources,
    /// Which files to write.
    pub output: Output,
}

impl Sweep {
    /// A sweep on every core that writes no file.
    pub fn new(data: Vec<Data>, plan: Plan) -> Self {
        Self {
            data,
            plan,
            rating_holdout: None,
            plan_file: None,
            resources: Resources::default(),
            output: Output::default(),
        }
    }

    /// The files and folders that the sweep reads: its data, side files and plan.
    pub fn input_paths(&self) -> Vec<&Path> {
        self.data.iter().flat_map(input_paths).chain(self.plan_file.as_deref()).collect()
    }

    /// The limit that the inputs set on who may read the sweep's files.
    pub fn privacy(&self) -> Privacy {
        privacy_of(&self.input_paths())
    }

    /// Builds the pool that reads and prepares the datasets.
    pub(crate) fn pool(&self) -> Result<ThreadPool> {
        resources::pool(self.resources.threads, self.data.iter().map(Data::bytes).sum())
    }
}
