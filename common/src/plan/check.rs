//! Refuses plans that contradict themselves, or don't suit their model or their data.

use super::holdout::Holdout;
use super::model::ModelKind;
use super::options::Plan;
use crate::cuts::check_size;
use crate::{Bounds, Error, Interval, Kind, Result, Scale};

/// The most neighbourhood sizes in one sweep.
const MOST_KS: usize = 100;

impl Plan {
    /// Refuses a plan that is wrong for any data.
    pub fn check(&self) -> Result<()> {
        let values = self.cuts.iter().map(|grid| grid.values().len() as u64);
        check_size(values.sum()).map_err(Error::Request)?;
        let Self { ks, controls, horizon, .. } = self;
        let problem = if *controls && self.grids()[0].kind != Kind::Rai {
            "--controls gives each interval a twin, so it needs --rai".into()
        } else if !controls && self.seed != Self::default().seed {
            "--seed shuffles the controls, so it needs --controls".into()
        } else if horizon.is_some() && matches!(self.holdout(), Holdout::Last(_)) {
            "--horizon ends windows, so it needs --holdout rolling or after:DATE".into()
        } else if *horizon == Some(Interval(0)) {
            "--horizon must be above zero".into()
        } else if !(1..=MOST_KS).contains(&ks.len()) {
            format!("--k takes 1 to {MOST_KS} values")
        } else if let Some(at) = (1..ks.len()).find(|&at| ks[..at].contains(&ks[at])) {
            format!("--k names {} twice", ks[at])
        } else {
            return Ok(());
        };
        Err(Error::Request(problem))
    }

    /// Refuses an option that is set, but has no bearing on the model.
    pub fn check_model(&self, model: ModelKind) -> Result<()> {
        for (option, _) in self.changed_options() {
            if let Some(models) = option.models.filter(|models| !models.contains(&model)) {
                return Err(Error::Request(format!(
                    "--{} doesn't apply to {model}; it goes with {}",
                    option.key, models[0]
                )));
            }
        }
        Ok(())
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
