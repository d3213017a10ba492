//! Half-lives: how much an event of some age still counts.

use std::ops::Range;
use std::sync::LazyLock;

use raisweep_common::store::UserId;
use raisweep_common::{Interval, Ranker, Result, Timestamp, Trial, Weight};
use rayon::prelude::*;

use super::histories::Histories;
use super::labels::Label;
use super::popularity::{Popularity, Source, UNFADED};
use crate::parallel::{Grouped, accumulate};

/// A fade falls in so many steps for each half-life.
const STEPS: u64 = 16;

/// An item's trend counts so many imagined events, each with the mean fade of all events.
const USUAL_EVENTS: u64 = 3;

/// Fades are summed item by item if the items have fewer users than this on average.
const FEW_USERS: usize = 32;

/// `round(2^(24 - step / 16))` for the steps of the first half-life.
static FADES: LazyLock<[u32; STEPS as usize]> = LazyLock::new(|| {
    let fade = |step| UNFADED as f64 * (-(step as f64) / STEPS as f64).exp2();
    std::array::from_fn(|step| fade(step).round() as u32)
});

/// The age of `time`, times [`STEPS`]. Divided by a half-life, that gives the steps of fading.
#[inline(always)]
fn scaled_age(time: Timestamp, now: Timestamp) -> u64 {
    STEPS * (now.0 - time.0).max(0) as u64
}

/// The fade after so many steps. `table` is [`FADES`].
#[inline(always)]
fn fade_at(table: &[u32; STEPS as usize], step: u64) -> u32 {
    table[(step % STEPS) as usize] >> (step / STEPS).min(31)
}

/// Splits `times`, which are newest first, into runs of one fade, where ages count back from `now`.
/// The oldest times are left out if they have faded to nothing.
#[inline]
pub fn fades(
    times: &[Timestamp],
    now: Timestamp,
    Interval(half_life): Interval,
) -> impl Iterator<Item = (Range<usize>, u32)> {
    let (table, mut end) = (&*FADES, 0);
    std::iter::from_fn(move || {
        let (start, step) = (end, scaled_age(*times.get(end)?, now) / half_life);
        let fade = fade_at(table, step);
        let is_within = |time: &Timestamp| scaled_age(*time, now) < (step + 1) * half_life;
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

/// For each half-life and label, the sum of the item's fades. `times` are each user's. In a long
/// history many events have one fade, which is worked out once.
fn sums_by_user(
    histories: &Histories,
    times: &[&[Timestamp]],
    now: Timestamp,
    half_lives: &[Interval],
) -> Vec<Vec<u64>> {
    let sums = |&half_life: &Interval| {
        accumulate(histories.items(), times.len(), histories.pairs(), |user, sums: &mut [u64]| {
            let labels = histories.of(UserId(user as u32));
            for (places, fade) in fades(times[user], now, half_life) {
                labels.at(places).for_each(|at| sums[at] += u64::from(fade));
            }
        })
    };
    half_lives.par_iter().map(sums).collect()
}

/// The same as [`sums_by_user`], for a catalogue so large that each addition would miss the cache,
/// and few threads could have sums of their own.
fn sums_by_item(
    histories: &Histories,
    times: &[&[Timestamp]],
    now: Timestamp,
    half_lives: &[Interval],
) -> Vec<Vec<u64>> {
    let ages = Grouped::new(histories.items(), times.len(), |user| {
        let events = histories.of(UserId(user as u32)).iter().zip(times[user]);
        events.map(move |(label, &time)| (label, scaled_age(time, now), ()))
    });
    let table = &*FADES;
    let sums = |&Interval(half_life): &Interval| {
        let fade = |age: &u64| u64::from(fade_at(table, age / half_life));
        let sum = |label| ages.firsts[ages.places(label)].iter().map(fade).sum::<u64>();
        // The first labels have most of the events, so the jobs must be small.
        (0..histories.items()).into_par_iter().with_max_len(1 << 10).map(sum).collect()
    };
    half_lives.par_iter().map(sums).collect()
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
    /// Each of the trial's half-lives, with its `leading` most popular items. `times` are each
    /// user's.
    pub fn all(
        trial: &Trial,
        histories: &Histories,
        times: &[&[Timestamp]],
        leading: usize,
    ) -> Result<Vec<Self>> {
        let Some((now, half_lives)) = trial.half_lives()? else { return Ok(Vec::new()) };
        let sums = match histories.pairs() < FEW_USERS * histories.items() {
            true => sums_by_item(histories, times, now, &half_lives),
            false => sums_by_user(histories, times, now, &half_lives),
        };
        let one = |(half_life, sums): (_, Vec<u64>)| {
            let leading = Popularity::new(histories, Source::Fades(&sums)).most_popular(leading);
            let has_trends = matches!(trial.plan.ranker(), Some(Ranker::TrendKnn(_)));
            let trends = has_trends.then(|| trends(histories, &sums));
            Self { now, half_life, sums, trends, leading }
        };
        Ok(half_lives.into_par_iter().zip(sums).map(one).collect())
    }

    /// The items' faded popularity.
    pub fn popularity<'a>(&'a self, histories: &'a Histories) -> Popularity<'a> {
        Popularity { histories, source: Source::Fades(&self.sums), leading: &self.leading }
    }
}
