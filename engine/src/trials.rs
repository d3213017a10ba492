//! The trials of one test on one dataset: for each model, one for each window, and with
//! `--validate`, an inner one.

use raisweep_common::{Error, Goal, ModelKind, Plan, Result, TestKind, Timestamp, Trial, Window};
use raisweep_coordinator::Schedule;

use crate::dataset::Dataset;
use crate::scale_check::check_ratings;

/// With windows, validation hides the newest one in so many training rows.
const INNER_SHARE: usize = 5;

/// The trials of one model: a test for each window, oldest first, and then any validation.
pub(crate) type ModelTrials = Vec<(Trial, Schedule)>;

impl Dataset<'_> {
    /// The trials of each of `plans`, which are of one test and differ only in their ranked model.
    /// An [`Error::Data`] says why the data doesn't allow the test.
    pub fn trials(
        &self,
        plans: &[Plan],
        model: ModelKind,
        windows: &[Window],
    ) -> Result<Vec<ModelTrials>> {
        let schedule = |plan, window, goal| {
            self.monitor.check()?;
            let trial = self.trial(plan, model, window, goal)?;
            Schedule::new(&trial).map(|schedule| (trial, schedule))
        };
        let tests = |plan| -> Result<ModelTrials> {
            windows.iter().map(|&window| schedule(plan, window, Goal::Test)).collect()
        };
        let mut by_model = plans.iter().map(tests).collect::<Result<Vec<_>>>()?;
        // The models of one test have the same cases, so the first speaks for all.
        let (first, first_tests) = (&plans[0], &by_model[0]);
        if first_tests.iter().all(|(_, schedule)| schedule.tests() == 0) {
            return Err(Error::data(self.path)(why_no_case(first_tests)));
        } else if first.test() == TestKind::Rating {
            check_ratings(&self.store, first).map_err(|error| self.blame(error))?;
        }
        if first.validate {
            let too_few = || Error::data(self.path)(why_no_validation(first, windows[0]));
            let goal = Goal::Validate(inner_window(&first_tests[0].0)?.ok_or_else(too_few)?);
            for (plan, trials) in plans.iter().zip(&mut by_model) {
                let validation = Some(schedule(plan, windows[0], goal)?);
                trials.push(validation.filter(|(_, of)| of.tests() > 0).ok_or_else(too_few)?);
            }
        }
        Ok(by_model)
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

/// What messages call the rows in a plan's test.
fn rows_noun(plan: &Plan) -> &'static str {
    if plan.test() == TestKind::Rating { "ratings" } else { "events" }
}

fn why_no_validation(plan: &Plan, first: Window) -> String {
    let advice = match first {
        Window::Between { start, .. } => format!("; open the first window later than {start}"),
        _ => String::new(),
    };
    format!("the training {} are too few to hide some for --validate{advice}", rows_noun(plan))
}

fn why_no_case(tests: &[(Trial, Schedule)]) -> String {
    let (Trial { plan, store, window, .. }, schedule) = &tests[tests.len() - 1];
    let (least, summary, is_rating) =
        (plan.min_ratings().get(), store.summary(), plan.test() == TestKind::Rating);
    let enough = match least {
        _ if is_rating => format!("{least} ratings or more"),
        1 => "an item".into(),
        _ => format!("{least} items or more"),
    };
    let start = match window {
        Window::Between { start, .. } => start,
        Window::Last(count) if !is_rating && count.get() >= least => {
            return format!(
                "no user has more items than --holdout {} hides, so there is no history to make a \
                 list from",
                plan.holdout()
            );
        }
        _ => return format!("no user has {enough}; lower --min-ratings"),
    };
    let span = format!("the {} run from {} to {}", rows_noun(plan), summary.oldest, summary.newest);
    if summary.oldest == summary.newest {
        let rows = rows_noun(plan);
        return format!(
            "all {rows} have one time, {}, so none comes after another",
            summary.oldest
        );
    }
    let mut words = if *start < summary.oldest && least == 1 {
        format!("no user had {enough} by {start}, and {span}; choose a later date")
    } else if least > 1 && !schedule.has_users() {
        format!(
            "no user had {enough} by {start}, and {span}; choose a later date, or lower \
             --min-ratings"
        )
    } else {
        let by = if tests.len() > 1 { "a window's start".into() } else { start.to_string() };
        let (when, advice) = match plan.horizon {
            Some(horizon) => (format!("within {horizon}"), ", or a longer --horizon"),
            None => ("later".into(), ""),
        };
        let repeats = match !is_rating && !plan.repeats && summary.repeats > 0 {
            true => ", or add --repeats to count the items that users come back to",
            false => "",
        };
        let act = match plan.repeats {
            _ if is_rating => "rated a new item",
            true => "came back",
            false => "came back for a new item",
        };
        format!(
            "no user with {enough} by {by} {act} {when}, and {span}; choose an earlier date{advice}{repeats}"
        )
    };
    words += match plan.holdout {
        None if is_rating => {
            ". With --max-age the holdout is rolling, unless --holdout names another"
        }
        None => ". The ranking test's holdout is rolling, unless --holdout names another",
        Some(_) => "",
    };
    words
}
