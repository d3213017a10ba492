//! A sweep's trials of one dataset: the test, and with `--validate`, an inner one.

use std::num::NonZeroU32;

use raisweep_common::{Goal, Holdout, Plan, Result, Timestamp, Trial};
use raisweep_coordinator::{Schedule, Scheduled};

use crate::dataset::Dataset;
use crate::scale_check::check_ratings;

/// With a split at a date, validation hides the newest one in so many training ratings.
const INNER_SHARE: usize = 5;

impl Dataset<'_> {
    /// The test, then any validation.
    pub fn into_trials(self, plan: &Plan, shards: NonZeroU32) -> Result<Vec<Scheduled>> {
        let test = self.schedule(plan, Goal::Test, shards)?;
        check_ratings(&self.store, plan).map_err(|error| self.blame(error))?;
        if !plan.validate {
            return Ok(vec![test]);
        }
        let inner = match plan.holdout {
            Holdout::After(_) => Holdout::After(inner_date(&test.trial)?),
            last => last,
        };
        Ok(vec![test, self.schedule(plan, Goal::Validate(inner), shards)?])
    }

    fn schedule(&self, plan: &Plan, goal: Goal, shards: NonZeroU32) -> Result<Scheduled> {
        let trial = self.trial(plan, goal)?;
        let schedule = Schedule::new(&trial, shards).map_err(|error| self.blame(error))?;
        Ok(Scheduled { trial, file: self.file.clone(), schedule })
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
