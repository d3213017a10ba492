//! From a dataset's store to its trials: the test, and with `--validate`, an inner one.

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use raisweep_common::store::Store;
use raisweep_common::{Background, Goal, Holdout, Monitor, Plan, Result, Timestamp, Trial};
use raisweep_coordinator::{Schedule, Scheduled};
use raisweep_formats::rewind;
use raisweep_worker::{Backend, fit_drift};

use crate::data::blame;

/// With a split at a date, validation hides the newest one in so many training ratings.
const INNER_SHARE: usize = 5;

/// What the trials of one dataset have in common.
pub(crate) struct Trials<'a> {
    /// The dataset's path, for messages.
    pub path: &'a Path,
    pub plan: &'a Plan,
    pub background: Arc<Background>,
    pub shards: NonZeroU32,
    pub monitor: &'a Monitor,
}

impl Trials<'_> {
    /// The test, then any validation. `file` is the store's, if it has one.
    pub fn of(&self, store: Store, file: Option<&Path>) -> Result<Vec<Scheduled>> {
        let test = self.one(Arc::new(store), file, Goal::Test)?;
        if !self.plan.validate {
            return Ok(vec![test]);
        }
        let inner = match self.plan.holdout {
            Holdout::After(_) => Holdout::After(inner_date(&test.trial)?),
            last => last,
        };
        let validation =
            self.one(Arc::clone(&test.trial.store), test.file.as_deref(), Goal::Validate(inner))?;
        Ok(vec![test, validation])
    }

    fn one(&self, store: Arc<Store>, file: Option<&Path>, goal: Goal) -> Result<Scheduled> {
        let rewound = match goal.holdout(self.plan) {
            Some(Holdout::After(date)) => rewind(&store, date, self.path, self.monitor)?,
            _ => None,
        };
        let file = file.filter(|_| rewound.is_none()).map(Path::to_owned);
        let (store, background) = (rewound.map_or(store, Arc::new), Arc::clone(&self.background));
        let mut trial = Trial::new(store, background, self.plan, goal).map_err(blame(self.path))?;
        let schedule = Schedule::new(&trial, self.shards).map_err(blame(self.path))?;
        fit_drift(&mut trial, Backend::from_env()?, self.monitor)?;
        Ok(Scheduled { trial, file, schedule })
    }
}

/// It depends on the training ratings alone.
fn inner_date(test: &Trial) -> Result<Timestamp> {
    let mut times = test.each(|_, split| Ok(split.training.times))?.concat();
    let place = times.len() - 1 - times.len() / INNER_SHARE;
    let (_, &mut date, later) = times.select_nth_unstable(place);
    // Where that many share the last time, they are the ones to hide.
    Ok(if later.iter().any(|&time| time > date) { date } else { Timestamp(date.0 - 1) })
}
