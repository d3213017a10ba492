//! The time from which `--max-age` counts. One stray time would empty every history.

use std::str::FromStr;

use raisweep_common::store::Store;
use raisweep_common::{
    Grid, HUNDRED_PERCENT, Interval, Kind, Monitor, Result, Timestamp, UserRows, time_points,
};
use raisweep_formats::{Input, Options, blame_row};
use rayon::prelude::*;

/// Among fewer rows, a single one within the age is no sign of a stray time.
const MANY_ROWS: u64 = 20;

/// The time from which ages count, in place of the newest row's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AsOf {
    /// A given time.
    Time(Timestamp),
    /// The newest row of the users who have `--min-ratings` items, as in a sweep.
    Eligible,
}

impl FromStr for AsOf {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "now" => Ok(Self::Time(Timestamp::now())),
            "eligible" => Ok(Self::Eligible),
            _ => text.parse().map(Self::Time),
        }
    }
}

/// What decides the time from which ages count.
pub struct Anchor<'a> {
    pub grid: &'a Grid,
    pub as_of: Option<AsOf>,
    /// The rows and how they are read, so that a message can name a row.
    pub input: &'a Input,
    pub options: &'a Options,
}

impl Anchor<'_> {
    /// Returns `--as-of`, or else the `newest` of `all` times, unless that looks like a stray one.
    pub fn find<'t>(
        self,
        newest: Timestamp,
        all: impl ParallelIterator<Item = Result<&'t [Timestamp]>>,
        monitor: &Monitor,
    ) -> Result<Timestamp> {
        let Self { grid, as_of, input, options } = self;
        let blame = |problem: String| blame_row(input, options, monitor, newest, &problem);
        if let Some(AsOf::Time(given)) = as_of {
            if given.is_in_future() {
                monitor
                    .warn(format!("--as-of {given} is in the future, and all ages count from it"));
            }
            return Ok(given);
        } else if grid.kind != Kind::Age {
            if newest.is_in_future() {
                let problem = format!(
                    "the time {newest} is in the future, and its user's cut counts back from it"
                );
                monitor.warn(blame(problem).to_string());
            }
            return Ok(newest);
        }
        let Some(problem) = why_stray(newest, grid, all)? else { return Ok(newest) };
        Err(blame(format!(
            "the newest time, {newest}, {problem}, and all ages would count from it; say from when \
             they count with --as-of DATE or --as-of now"
        )))
    }
}

/// The newest time, and each user's times, among the users who have `min_ratings` items. If nobody
/// has so many, everybody counts.
pub fn eligible_times(
    store: &Store,
    min_ratings: usize,
) -> Result<(Timestamp, impl ParallelIterator<Item = Result<&[Timestamp]>>)> {
    // The others' times are left empty.
    let times = |min_ratings: usize| {
        store.par_users().map_init(
            || UserRows::new(store),
            move |rows, user| {
                let is_eligible = min_ratings <= 1
                    || rows.load(user).map(|()| rows.activity().ratings.len())? >= min_ratings;
                if is_eligible { store.times(user) } else { Ok(&[][..]) }
            },
        )
    };
    let newest = times(min_ratings).map(|times| Ok(times?.first().copied()));
    Ok(match newest.try_reduce(|| None, |a, b| Result::Ok(a.max(b)))? {
        Some(newest) => (newest, times(min_ratings)),
        None => (store.summary().newest, times(1)),
    })
}

/// A time from which ages can count if the newest is a stray one: the 99.9% point of the rows, but
/// neither the newest row's time nor one in the future.
pub fn before_strays(store: &Store) -> Result<Timestamp> {
    let share = HUNDRED_PERCENT - HUNDRED_PERCENT.div_ceil(store.summary().rows().min(1_000));
    let points = time_points(store, &[share], |user| Ok([store.times(user)?]))?;
    Ok(points.into_iter().fold(Timestamp::now(), Timestamp::min))
}

/// Says why the age in `grid` must not count from `newest`, if that looks like a stray time.
pub fn why_stray<'a>(
    newest: Timestamp,
    grid: &Grid,
    all: impl ParallelIterator<Item = Result<&'a [Timestamp]>>,
) -> Result<Option<String>> {
    match newest.is_in_future() {
        true => Ok(Some("is in the future".into())),
        false => far_out(newest, Interval(grid.values()[0]), all),
    }
}

/// Says how `newest` lies too far out, if it does.
///
/// The 99.9% point of the rows is the time of the
/// ceil(0.999 n)th oldest. Below 1,000 rows that is the newest itself, hence a second test:
/// `newest` alone would be left, and the gap before it is over half the span of the others.
fn far_out<'a>(
    newest: Timestamp,
    age: Interval,
    all: impl ParallelIterator<Item = Result<&'a [Timestamp]>>,
) -> Result<Option<String>> {
    let ages = all.try_fold(
        || Ages::NONE,
        |ages, times| {
            let gaps = times?.iter().map(|time| time.gap(newest));
            Result::Ok(gaps.fold(ages, |ages, gap| ages.merge(Ages::of_one(gap, age))))
        },
    );
    let Ages { rows, beyond_half, beyond_age, nearest, furthest } =
        ages.try_reduce(|| Ages::NONE, |a, b| Ok(a.merge(b)))?;
    Ok(if beyond_half >= (999 * rows).div_ceil(1_000) {
        Some(format!("is more than half of {age} later than 99.9% of the rows"))
    } else {
        let is_alone =
            rows >= MANY_ROWS && beyond_age == rows - 1 && nearest > (furthest - nearest) / 2;
        is_alone.then(|| format!("is more than {age} later than every other row"))
    })
}

/// How the ages of some rows compare with a limit.
#[derive(Clone, Copy)]
struct Ages {
    rows: u64,
    /// The rows that are older than half of the limit, and than all of it.
    beyond_half: u64,
    beyond_age: u64,
    /// The least and the greatest age beyond the limit.
    nearest: u64,
    furthest: u64,
}

impl Ages {
    const NONE: Self =
        Self { rows: 0, beyond_half: 0, beyond_age: 0, nearest: u64::MAX, furthest: 0 };

    #[inline]
    fn of_one(Interval(age): Interval, Interval(limit): Interval) -> Self {
        let within = Self { rows: 1, beyond_half: (age > limit / 2).into(), ..Self::NONE };
        if age > limit {
            Self { beyond_age: 1, nearest: age, furthest: age, ..within }
        } else {
            within
        }
    }

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            beyond_half: self.beyond_half + other.beyond_half,
            beyond_age: self.beyond_age + other.beyond_age,
            nearest: self.nearest.min(other.nearest),
            furthest: self.furthest.max(other.furthest),
        }
    }
}
