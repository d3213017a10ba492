//! A dataset in memory, with its side files: all that a trial is made from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use raisweep_common::store::Store;
use raisweep_common::{Error, Goal, ModelKind, Monitor, Plan, Result, SideData, Trial, Window};
use raisweep_formats::{Input, Labels};

use crate::Data;

/// A dataset's histories and side data. The methods work in parallel, so call them inside the
/// command's thread pool.
pub(crate) struct Dataset<'a> {
    /// The path that messages name.
    pub path: &'a Path,
    pub store: Arc<Store>,
    /// The file that holds exactly the rows of `store`, if there is one.
    pub file: Option<PathBuf>,
    pub side_data: Arc<SideData>,
    pub labels: Labels,
    pub monitor: &'a Monitor,
}

impl<'a> Dataset<'a> {
    /// Reads the side files of a dataset whose rows are in `store`.
    pub fn with_store(
        store: Store,
        data: &'a Data,
        input: &Input,
        plan: &Plan,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let (side_data, labels) =
            data.side.read(&store, &data.options, plan.social_window, monitor)?;
        let file = input.store()?.filter(|_| !data.options.has_conditions()).map(Path::to_owned);
        let (store, side_data) = (store.into(), side_data.into());
        Ok(Self { path: &data.path, store, file, side_data, labels, monitor })
    }

    /// Splits the dataset by one window.
    pub fn trial(
        &self,
        plan: &Plan,
        model: ModelKind,
        window: Window,
        goal: Goal,
    ) -> Result<Trial> {
        let data = (Arc::clone(&self.store), Arc::clone(&self.side_data));
        let trial =
            Trial::new(data, plan, model, window, goal).map_err(|error| self.blame(error))?;
        if let Some(anchor) = trial.age_anchor().filter(|anchor| anchor.is_in_future()) {
            return Err(Error::data(self.path)(format!(
                "--max-age would count from the newest time, {anchor}, which is in the future; \
                 leave such rows out with --where 'time<DATE'"
            )));
        }
        Ok(trial)
    }

    /// Adds the dataset's path to an error about a request that doesn't suit this data.
    pub fn blame(&self, error: Error) -> Error {
        match error {
            Error::Request(problem) => Error::data(self.path)(problem),
            other => other,
        }
    }
}
