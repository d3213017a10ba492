//! A sweep's trials of one dataset: a test for each window, and with `--validate`, an inner one.

use std::num::NonZeroU32;

use raisweep_common::{Error, Goal, ModelKind, Plan, Result, Timestamp, Trial, Window};
use raisweep_coordinator::Schedule;

use crate::dataset::Dataset;
use crate::scale_check::check_ratings;

/// With windows, validation hides the newest one in so many training rows.
const INNER_SHARE: usize = 5;

impl Dataset<'_> {
    /// The tests, oldest window first, and then any validation.
    pub fn trials(
        &self,
        plan: &Plan,
        model: ModelKind,
        shards: NonZeroU32,
    ) -> Result<Vec<(Trial, Schedule)>> {
        let schedule = |window, goal| {
            self.monitor.check()?;
            let trial = self.trial(plan, model, window, goal)?;
            Schedule::new(&trial, shards).map(|schedule| (trial, schedule))
        };
        let windows = plan.holdout().windows(&self.store, plan.horizon)?;
        let tests = windows.iter().map(|&window| schedule(window, Goal::Test));
        let mut trials = tests.collect::<Result<Vec<_>>>()?;
        if trials.iter().all(|(_, schedule)| schedule.tests() == 0) {
            return Err(Error::data(self.path)(why_no_case(&trials)));
        }
        check_ratings(&self.store, plan).map_err(|error| self.blame(error))?;
        if plan.validate {
            let inner = inner_window(&trials[0].0)?.map(Goal::Validate);
            let validation = inner.map(|goal| schedule(windows[0], goal)).transpose()?;
            let advice = match windows[0] {
                Window::Between { start, .. } => {
                    format!("; open the first window later than {start}")
                }
                _ => String::new(),
            };
            let too_few =
                format!("the training ratings are too few to hide some for --validate{advice}");
            let validation = validation.filter(|(_, schedule)| schedule.tests() > 0);
            trials.push(validation.ok_or_else(|| Error::data(self.path)(too_few))?);
        }
        Ok(trials)
    }
}

/// The window on which validation chooses, which depends on the test's training rows alone. `None`
/// if there are no such rows.
fn inner_window(test: &Trial) -> Result<Option<Window>> {
    let Window::Between { start: end, .. } = test.window else { return Ok(Some(test.window)) };
    let times = test.each(|_, split| Ok([split.training.times, split.repeats]))?;
    let mut times = times.into_flattened().concat();
    let Some(newest) = times.len().checked_sub(1) else { return Ok(None) };
    let place = newest - times.len() / INNER_SHARE;
    let (_, &mut date, later) = times.select_nth_unstable(place);
    // If a fifth of the rows share the newest time, those rows are the ones to hide.
    let start = if later.iter().any(|&time| time > date) { date } else { Timestamp(date.0 - 1) };
    Ok(Some(Window::Between { start, end: Some(end) }))
}

fn why_no_case(tests: &[(Trial, Schedule)]) -> String {
    let (Trial { plan, store, window, .. }, schedule) = &tests[tests.len() - 1];
    let (least, summary) = (plan.min_ratings(), store.summary());
    let Window::Between { start, .. } = window else {
        return format!("no user has {least} ratings or more; lower --min-ratings");
    };
    let span = format!("the ratings run from {} to {}", summary.oldest, summary.newest);
    let mut words = if !schedule.has_users() {
        format!(
            "no user had {least} ratings or more by {start}, and {span}; choose a later date, or \
             lower --min-ratings"
        )
    } else {
        let by = if tests.len() > 1 { "a window's start".into() } else { start.to_string() };
        let (when, advice) = match plan.horizon {
            Some(horizon) => (format!("within {horizon}"), ", or a longer --horizon"),
            None => ("later".into(), ""),
        };
        format!(
            "no user with {least} ratings or more by {by} rated a new item {when}, and {span}; \
             choose an earlier date{advice}"
        )
    };
    if plan.holdout.is_none() {
        words += ". With --max-age the holdout is rolling, unless --holdout names another";
    }
    words
}
