//! Refuses plans that contradict themselves, or don't suit their model or their data.

use super::holdout::Holdout;
use super::model::ModelKind;
use super::option::OptionValue;
use super::options::Plan;
use crate::cuts::check_size;
use crate::{Bounds, Error, Interval, Kind, Result, Scale};

/// The most neighbourhood sizes in one sweep.
const MOST_KS: usize = 100;

/// The most half-lives times items in one sweep. Each takes 8 bytes.
const MOST_FADED_ITEMS: u64 = 250_000_000;
const HALF_LIVES_ALWAYS_ALLOWED: u64 = 16;
/// The most models in one sweep. Each is a pass over the data for every window.
const MOST_MODELS: usize = 100;
/// The longest list in the ranking test.
const MOST_TOP: u32 = 1_000;
/// The most characters in the name of a caller's ranked model, which goes into the names of files.
const LONGEST_NAME: usize = 100;

impl Plan {
    /// Refuses a plan that is wrong for any data.
    pub fn check(&self) -> Result<()> {
        let values = self.cuts.iter().map(|grid| grid.values().len() as u64);
        check_size(values.sum()).map_err(Error::Request)?;
        let Self { ks, controls, horizon, .. } = self;
        let hides_last = matches!(self.holdout, Some(Holdout::Last(_)));
        let problem = if *controls && self.grids()[0].kind != Kind::Rai {
            "--controls gives each interval a twin, so it needs --rai".into()
        } else if !controls && self.seed != Self::default().seed {
            "--seed shuffles the controls, so it needs --controls".into()
        } else if horizon.is_some() && hides_last {
            "--horizon ends windows, so it needs --holdout rolling or after:DATE".into()
        } else if *horizon == Some(Interval(0)) {
            "--horizon must be above zero".into()
        } else if self.repeats && hides_last {
            "--repeats needs a holdout by time, such as --holdout rolling, since `last` hides all \
             of a user's rows with an item"
                .into()
        } else if self.top.get() > MOST_TOP {
            format!("--top may be at most {MOST_TOP}")
        } else if let Some(name) = self.external_name.as_ref().filter(|name| !is_name(name)) {
            format!(
                "a model's name needs 1 to {LONGEST_NAME} printable characters, unlike {name:?}"
            )
        } else if let Some(problem) = list_problem("k", ks, MOST_KS)
            .or_else(|| list_problem("model", self.models.as_ref()?, MOST_MODELS))
        {
            problem
        } else {
            return Ok(());
        };
        Err(Error::Request(problem))
    }

    /// Refuses an option that is set, but has no bearing on the model.
    pub fn check_model(&self, model: ModelKind) -> Result<()> {
        for (option, _) in self.given_options() {
            if let Some(models) = option.models.filter(|models| !models.contains(&model)) {
                return Err(Error::Request(format!(
                    "--{} doesn't apply to {model}; it goes with {}",
                    option.key, models[0]
                )));
            }
        }
        Ok(())
    }

    /// Refuses more half-lives than fit in memory, where each has a popularity for every item.
    pub(crate) fn check_half_lives(&self, items: u64) -> Result<()> {
        let count = self.half_lives.as_ref().map_or(0, |given| given.values().len() as u64);
        match (MOST_FADED_ITEMS / items.max(1)).max(HALF_LIVES_ALWAYS_ALLOWED) {
            most if count <= most => Ok(()),
            most => Err(Error::Request(format!(
                "{items} items allow {most} half-lives in one sweep; use a smaller --half-life grid"
            ))),
        }
    }

    /// Refuses a plan that doesn't suit data on `scale`.
    pub(crate) fn check_scale(&self, scale: &Scale) -> Result<()> {
        let (asked, found) = (self.bounds(scale), scale.bounds());
        if found.low < asked.low || found.high > asked.high {
            let Bounds { low, high } = found;
            return Err(Error::Request(format!(
                "the ratings run from {low} to {high}, beyond --scale {asked}"
            )));
        }
        let most = u32::MAX >> scale.level_bits();
        if self.grids().iter().any(|grid| u32::from(grid.size()) > most) {
            return Err(Error::Request(format!(
                "a scale of {} steps allows {most} settings of one kind, counting `full`; \
                 round the ratings, or use a smaller grid",
                scale.levels
            )));
        }
        Ok(())
    }
}

/// Whether a caller's ranked model may have this name.
fn is_name(name: &str) -> bool {
    let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    !name.trim().is_empty()
        && name.chars().count() <= LONGEST_NAME
        && !name.contains(is_unprintable)
}

/// What is wrong with the list of values of the option `key`, if anything.
fn list_problem<T: OptionValue + PartialEq>(key: &str, list: &[T], most: usize) -> Option<String> {
    if !(1..=most).contains(&list.len()) {
        return Some(format!("--{key} takes 1 to {most} values"));
    }
    let repeat = (1..list.len()).find(|&at| list[..at].contains(&list[at]))?;
    Some(format!("--{key} names {} twice", list[repeat].spell()?))
}
