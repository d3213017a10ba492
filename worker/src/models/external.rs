//! A model of the caller's own, which knows nothing of grids, and so is fitted anew for each
//! setting.

use std::collections::BTreeMap;

use raisweep_common::store::{History, ItemId, UserId};
use raisweep_common::{
    Case, Evidence, Grid, Monitor, Outcome, Progress, Reason, Result, Run, Setting, Span, Split,
    Stage, Trial,
};
use rayon::ThreadPool;

use super::model::Model;
use crate::kernels::Kernels;
use crate::neighbourhood::Neighbourhood;
use crate::shard::Shard;

/// Some ratings of each user, newest first.
pub type UserRatings<'a> = [(UserId, History<'a>)];

/// The caller's model. Takes a setting, the training ratings that the setting keeps, and the hidden
/// ratings. Gives a prediction, or NaN, for each hidden rating: by user, oldest first.
type Fit<'a> = dyn FnMut(Setting, &UserRatings, &UserRatings) -> Result<Vec<f64>> + 'a;

/// What a caller's model predicted in every setting of a trial.
pub struct External {
    /// Each case's place in the lists of `runs`.
    places: BTreeMap<(UserId, ItemId), usize>,
    /// For each series and case, runs that cover the grid.
    runs: Vec<Vec<Vec<Run>>>,
}

impl External {
    /// Calls `fit` once for the full history, and once for each setting that keeps other ratings
    /// than the setting before it.
    pub fn fit(trial: &Trial, fit: &mut Fit, pool: &ThreadPool, monitor: &Monitor) -> Result<Self> {
        let users = pool.install(|| trial.each(|user, split| Ok((user, split))))?;
        let settings = trial.series.iter().map(|series| u64::from(series.size()) - 1).sum::<u64>();
        monitor.tell(Progress::Begin(Stage::Sweeping, Some(1 + settings)));
        let whole = Vec::from_iter(users.iter().map(|(_, split)| split.training.items.len()));
        let full = outcomes(trial, &users, &whole, Setting::Full, fit)?;
        monitor.tell(Progress::Advance(1));

        let mut runs = Vec::new();
        for grid in trial.series.iter().map(|series| series.grid()) {
            let (mut lengths, mut current) = (whole.clone(), full.clone());
            let mut by_case = vec![Vec::<Run>::new(); full.len()];
            for (number, setting) in (0..).zip(grid.settings()) {
                monitor.check()?;
                let kept = lengths_kept(trial, &users, grid, number)?;
                if kept != lengths {
                    (current, lengths) = (outcomes(trial, &users, &kept, setting, fit)?, kept);
                }
                for (runs, &outcome) in by_case.iter_mut().zip(&current) {
                    runs.push(Run { span: Span::only(number), outcome });
                }
                monitor.tell(Progress::Advance((number > 0).into()));
            }
            runs.push(by_case);
        }
        monitor.tell(Progress::End);
        let places = cases(&users).map(|(user, item)| (users[user].0, item)).zip(0..).collect();
        Ok(Self { places, runs })
    }
}

impl Model for External {
    /// The predictions are known already, so no candidate has anything to add.
    fn weigh(
        &self,
        _: &mut Kernels,
        _: &Shard,
        _: &mut [Neighbourhood],
        _: &Monitor,
    ) -> Result<()> {
        Ok(())
    }

    fn predict(&self, _: &Trial, series: usize, case: Case, _: Evidence) -> Vec<Vec<Run>> {
        vec![self.runs[series][self.places[&(case.user, case.item)]].clone()]
    }
}

/// Each case, by user and oldest first: its user's place among `users`, and its item.
fn cases(users: &[(UserId, Split)]) -> impl Iterator<Item = (usize, ItemId)> {
    users.iter().enumerate().flat_map(|(place, (_, split))| {
        split.hidden.items.iter().rev().map(move |&item| (place, item))
    })
}

/// How many training ratings each user keeps in the grid's setting number `setting`.
fn lengths_kept(
    trial: &Trial,
    users: &[(UserId, Split)],
    grid: &Grid,
    setting: u16,
) -> Result<Vec<usize>> {
    let length = |&(user, split): &(UserId, Split)| {
        let cut = trial.cuts(user, split, grid)?.find(|cut| cut.span.start <= setting);
        Ok(cut.expect("the cuts cover the grid").length as usize)
    };
    users.iter().map(length).collect()
}

/// Calls `fit` with each user's history cut to its entry in `lengths`, and returns the outcome of
/// each of the [`cases`].
fn outcomes(
    trial: &Trial,
    users: &[(UserId, Split)],
    lengths: &[usize],
    setting: Setting,
    fit: &mut Fit,
) -> Result<Vec<Outcome>> {
    let pruned = users.iter().zip(lengths);
    let kept = Vec::from_iter(
        pruned.map(|(&(user, split), &length)| (user, split.training.split_at(length).0)),
    );
    let hidden = Vec::from_iter(users.iter().map(|&(user, split)| (user, split.hidden)));
    let values = fit(setting, &kept, &hidden)?;

    let mut is_rated = vec![false; trial.store.summary().items as usize];
    let rated = kept.iter().flat_map(|(_, history)| history.items);
    rated.for_each(|item| is_rated[item.index()] = true);
    let outcome = |((user, item), value): ((usize, ItemId), f64)| match value.is_nan() {
        true => Outcome::Missing(Reason::first(lengths[user] > 0, is_rated[item.index()], true)),
        false => Outcome::Predicted { value: trial.bounds().clip(value), neighbours: 0 },
    };
    Ok(cases(users).zip(values).map(outcome).collect())
}
