//! The rows that one fit of a caller's model learns from.

use raisweep_common::store::{SeenItems, UserId};
use raisweep_common::{Result, Span, Timestamp, Trial};
use raisweep_worker::{UNFADED, fades};

use super::fits::Fit;

/// The rows that a setting keeps, repeats included, by user and oldest first.
pub(super) struct TrainingRows {
    pub users: Vec<u32>,
    pub items: Vec<u32>,
    /// Empty for a log.
    pub ratings: Vec<f64>,
    pub times: Vec<i64>,
    /// Each row's fade, from 0 to 1. Empty unless the plan has half-lives.
    pub weights: Vec<f64>,
    /// For each of the dataset's items that a row has, the sum over its users of their newest fade.
    pub popularity: Vec<Option<u64>>,
}

impl TrainingRows {
    pub fn new(trial: &Trial, fit: &Fit) -> Result<Self> {
        let (store, item_count) = (&trial.store, trial.store.summary().items);
        let (codes, mut seen) = (store.rating_codes()?, SeenItems::new(item_count));
        let (counts, has_weights) = (counts_kept(trial, fit)?, trial.plan.half_lives.is_some());
        let rows = counts.iter().map(|(_, count)| count).sum();
        let mut all = Self {
            users: Vec::with_capacity(rows),
            items: Vec::with_capacity(rows),
            ratings: Vec::with_capacity(if codes.is_some() { rows } else { 0 }),
            times: Vec::with_capacity(rows),
            weights: Vec::with_capacity(if has_weights { rows } else { 0 }),
            popularity: vec![None; item_count as usize],
        };
        for (user, count) in counts {
            let history = store.history(user)?;
            let places = Vec::from_iter(trial.training_rows(user)?.take(count));
            let items = Vec::from_iter(places.iter().map(|&at| history.items[at]));
            let times = Vec::from_iter(places.iter().map(|&at| history.times[at]));
            let fades = fade_of_each(&times, fit);
            seen.scan(&items, |at, is_newest| {
                let popularity = all.popularity[items[at].index()].get_or_insert(0);
                *popularity += if is_newest { fades[at] } else { 0 };
            });
            all.users.extend(places.iter().map(|_| user.0));
            all.items.extend(items.iter().rev().map(|item| item.0));
            all.times.extend(times.iter().rev().map(|time| time.0));
            if let Some(codes) = codes {
                let rating = |&at: &usize| codes.rating(history.levels[at]).value();
                all.ratings.extend(places.iter().rev().map(rating));
            }
            if has_weights {
                all.weights.extend(fades.iter().rev().map(|&fade| fade as f64 / UNFADED as f64));
            }
        }
        Ok(all)
    }
}

/// Each user who takes part, with the number of their rows that the fit gets.
fn counts_kept(trial: &Trial, fit: &Fit) -> Result<Vec<(UserId, usize)>> {
    let (series, setting) = fit.serves[0];
    let setting = if fit.fading.is_some() { 0 } else { setting };
    trial.each(|user, split| {
        let mut count = 0;
        trial.rows_kept(user, split, trial.series[series].grid(), |span: Span, rows| {
            count = if span.range().contains(&setting.into()) { rows } else { count };
        })?;
        Ok((user, count))
    })
}

/// The fade of each of `times`, which are newest first.
fn fade_of_each(times: &[Timestamp], fit: &Fit) -> Vec<u64> {
    let Some((now, half_life)) = fit.fading else { return vec![UNFADED; times.len()] };
    let mut all = vec![0; times.len()];
    fades(times, now, half_life).for_each(|(places, fade)| all[places].fill(fade.into()));
    all
}
