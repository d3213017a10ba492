//! One user's history, with its longest pauses and its cut.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use raisweep_common::store::History;
use raisweep_common::{Activity, Interval, Scale, Timestamp};
use serde_json::{Value, json};

use crate::number::{counted, nine_digits};
use crate::reading::date;

/// The most pauses that are shown. Only pauses of over a day count.
const MOST_PAUSES: usize = 6;

/// A history in stretches, oldest first.
#[derive(Debug, Clone)]
pub struct Timeline {
    stretches: Vec<Stretch>,
    /// What the history is counted in: ratings, or for a ranked model, items.
    pub(super) noun: &'static str,
    pub(super) ratings: u64,
    pub(super) kept: u64,
    /// The mean of the ratings that are kept.
    pub(super) mean: Option<f64>,
}

#[derive(Debug, Clone)]
struct Stretch {
    pause_before: Option<Interval>,
    first: Timestamp,
    last: Timestamp,
    ratings: u64,
    mean: Option<f64>,
    is_kept: bool,
}

impl Timeline {
    /// Makes the timeline of a history whose newest `kept` ratings stay. `activity` gives its
    /// pauses. Without a `scale`, the ratings are ignored.
    pub fn new(history: History, activity: Activity, kept: usize, scale: Option<&Scale>) -> Self {
        let (History { levels, times, .. }, gaps) = (history, activity.longest_gaps());
        let gap = |at: usize| gaps[at];
        let mean = |places: Range<usize>| {
            let (scale, levels) = (scale.filter(|_| !places.is_empty())?, &levels[places]);
            let sum: u64 = levels.iter().map(|&level| u64::from(level)).sum();
            Some(scale.value(sum as f64 / levels.len() as f64))
        };
        let mut breaks = Vec::from_iter((1..times.len()).filter(|&at| gap(at) > Interval::DAY));
        breaks.sort_by_key(|&at| Reverse(gap(at)));
        breaks.truncate(MOST_PAUSES);
        breaks.extend([0, kept, times.len()]);
        breaks.sort_unstable();
        breaks.dedup();
        let stretch = |ends: &[usize]| Stretch {
            pause_before: (ends[1] < times.len()).then(|| gap(ends[1])),
            first: times[ends[1] - 1],
            last: times[ends[0]],
            ratings: (ends[1] - ends[0]) as u64,
            mean: mean(ends[0]..ends[1]),
            is_kept: ends[0] < kept,
        };
        Self {
            stretches: breaks.windows(2).rev().map(stretch).collect(),
            noun: if scale.is_some() { "rating" } else { "item" },
            ratings: times.len() as u64,
            kept: kept as u64,
            mean: mean(0..kept),
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let object = |of: &Stretch| {
            json!({
                "pause_before_days": of.pause_before.map(|pause| nine_digits(pause.days())),
                "first": of.first.to_string(),
                "last": of.last.to_string(),
                "ratings": of.ratings,
                "mean": of.mean.map(nine_digits),
                "kept": of.is_kept,
            })
        };
        self.stretches.iter().map(object).collect()
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut was_kept = true;
        for Stretch { pause_before, first, last, ratings, mean, is_kept } in &self.stretches {
            let pause = match pause_before.map(Interval::days) {
                Some(days @ 1.0..) => format!("a pause of {days:.1} days"),
                _ => "no pause".into(),
            };
            let is_cut = !std::mem::replace(&mut was_kept, *is_kept) && *is_kept;
            match (pause_before, is_cut) {
                (None, _) => {}
                (_, true) => writeln!(f, "  ======== the cut, at {pause} ========")?,
                (_, false) => writeln!(f, "      |    {pause}")?,
            }
            let (ratings, fate) =
                (counted(*ratings, self.noun), if *is_kept { "kept" } else { "dropped" });
            let mean = mean.map_or(String::new(), |mean| format!(", mean {mean:.2}"));
            writeln!(f, "  {} to {}  {ratings:>14}{mean}  {fate}", date(*first), date(*last))?;
        }
        Ok(())
    }
}
