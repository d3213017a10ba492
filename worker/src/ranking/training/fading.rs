//! Half-lives: how much an event of some age still counts.

use std::ops::Range;
use std::sync::LazyLock;

use raisweep_common::store::UserId;
use raisweep_common::{Interval, Ranker, Result, Timestamp, Trial, Weight};
use rayon::prelude::*;

use super::histories::{Histories, Label};
use super::popularity::{Popularity, Source, UNFADED};
use crate::parallel::{accumulate, try_map};

/// A fade falls in so many steps for each half-life.
const STEPS: u64 = 16;

/// An item's trend counts so many imagined events, each with the mean fade of all events.
const USUAL_EVENTS: u64 = 3;

/// `round(2^(24 - step / 16))` for the steps of the first half-life.
static FADES: LazyLock<[u32; STEPS as usize]> = LazyLock::new(|| {
    let fade = |step| UNFADED as f64 * (-(step as f64) / STEPS as f64).exp2();
    std::array::from_fn(|step| fade(step).round() as u32)
});

/// Splits `times`, which are newest first, into runs of one fade, where ages count back from `now`.
/// The oldest times are left out if they have faded to nothing.
#[inline]
pub fn fades(
    times: &[Timestamp],
    now: Timestamp,
    Interval(half_life): Interval,
) -> impl Iterator<Item = (Range<usize>, u32)> {
    let (table, mut end) = (&*FADES, 0);
    let sixteenths = move |time: Timestamp| STEPS * (now.0 - time.0).max(0) as u64;
    std::iter::from_fn(move || {
        let (start, step) = (end, sixteenths(*times.get(end)?) / half_life);
        let fade = table[(step % STEPS) as usize] >> (step / STEPS).min(31);
        let is_within = |time: &Timestamp| sixteenths(*time) < (step + 1) * half_life;
        end = match is_within(&times[times.len() - 1]) {
            true => times.len(),
            false => start + times[start..].iter().take_while(|time| is_within(time)).count(),
        };
        (fade > 0).then_some((start..end, fade))
    })
}

/// The vote of a neighbour with `weight`, for an event with `fade`.
#[inline(always)]
pub fn faded(weight: Weight, fade: u32) -> i64 {
    (i64::from(weight.0) * i64::from(fade)) >> UNFADED.ilog2()
}

/// A fade as a number from 0 to 1.
pub fn fade_as_share(fade: u32) -> f64 {
    f64::from(fade) / UNFADED as f64
}

/// Each item's mean fade, given the `sums` of its fades. Each item gets [`USUAL_EVENTS`] more, so
/// that a rare item with one new event doesn't count as the newest of all.
fn trends(histories: &Histories, sums: &[u64]) -> Vec<u32> {
    let usual = sums.iter().sum::<u64>() / histories.pairs().max(1) as u64;
    let trend = |(sum, &users): (&u64, &u32)| {
        ((sum + USUAL_EVENTS * usual) / (u64::from(users) + USUAL_EVENTS)) as u32
    };
    sums.iter().zip(&histories.popularity).map(trend).collect()
}

/// One half-life in one window.
pub struct Fading {
    /// The time from which the ages of the training rows count.
    pub now: Timestamp,
    pub half_life: Interval,
    /// For each label, the sum of the item's fades.
    sums: Vec<u64>,
    /// In `trend-knn`, each label's trend, which is the fade of every vote for the item.
    pub trends: Option<Vec<u32>>,
    pub(super) leading: Vec<Label>,
}

impl Fading {
    /// Each of the trial's half-lives, with its `leading` most popular items.
    pub fn all(trial: &Trial, histories: &Histories, leading: usize) -> Result<Vec<Self>> {
        let Some((now, half_lives)) = trial.half_lives()? else { return Ok(Vec::new()) };
        let times_of = |user| Ok(trial.split(user)?.unwrap_or_default().training.times);
        let times = try_map(trial.store.par_users(), times_of)?;
        let one = |half_life| {
            let add = |user: usize, sums: &mut [u64]| {
                let labels = histories.of(UserId(user as u32));
                for (places, fade) in fades(times[user], now, half_life) {
                    labels[places].iter().for_each(|&at| sums[at as usize] += u64::from(fade));
                }
            };
            let sums = accumulate(histories.items(), times.len(), histories.pairs(), add);
            let leading = Popularity::new(histories, Source::Fades(&sums)).most_popular(leading);
            let has_trends = matches!(trial.plan.ranker(), Some(Ranker::TrendKnn(_)));
            let trends = has_trends.then(|| trends(histories, &sums));
            Self { now, half_life, sums, trends, leading }
        };
        Ok(half_lives.into_par_iter().map(one).collect())
    }

    /// The items' faded popularity.
    pub fn popularity<'a>(&'a self, histories: &'a Histories) -> Popularity<'a> {
        Popularity { histories, source: Source::Fades(&self.sums), leading: &self.leading }
    }
}
