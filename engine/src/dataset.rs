//! A dataset in memory, with its side files: all that a trial is made from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use raisweep_common::store::Store;
use raisweep_common::{Error, Goal, Monitor, Plan, Result, SideData, Trial};
use raisweep_formats::{Input, Labels};
use raisweep_worker::{Backend, fit_drift};

use crate::{Data, data};

/// Its work is parallel, so callers are inside their thread pool.
pub(crate) struct Dataset<'a> {
    /// For messages.
    pub path: &'a Path,
    pub store: Arc<Store>,
    /// The store's file, if it has one, and is all of it.
    pub file: Option<PathBuf>,
    pub side_data: Arc<SideData>,
    pub labels: Labels,
    pub monitor: &'a Monitor,
}

impl<'a> Dataset<'a> {
    pub fn load(data: &'a Data, input: &Input, plan: &Plan, monitor: &'a Monitor) -> Result<Self> {
        let store = data::load(input, &data.options, monitor)?;
        let (side_data, labels) =
            data.side.read(&store, &data.options, plan.influence.window, monitor)?;
        let file = input.store()?.filter(|_| !data.options.has_conditions()).map(Path::to_owned);
        let (store, side_data) = (store.into(), side_data.into());
        Ok(Self { path: &data.path, store, file, side_data, labels, monitor })
    }

    /// With any drift predictor fitted.
    pub fn trial(&self, plan: &Plan, goal: Goal) -> Result<Trial> {
        let trial = Trial::new(Arc::clone(&self.store), Arc::clone(&self.side_data), plan, goal);
        let mut trial = trial.map_err(|error| self.blame(error))?;
        if let Some(anchor) = trial.age_anchor().filter(|anchor| anchor.is_in_future()) {
            return Err(Error::data(self.path)(format!(
                "--max-age would count from the newest time, {anchor}, which is in the future; \
                 leave such rows out with --where 'time<DATE'"
            )));
        }
        fit_drift(&mut trial, Backend::from_env()?, self.monitor)?;
        Ok(trial)
    }

    /// A request that doesn't suit one dataset is a fault of that dataset.
    pub fn blame(&self, error: Error) -> Error {
        match error {
            Error::Request(problem) => Error::data(self.path)(problem),
            other => other,
        }
    }
}
