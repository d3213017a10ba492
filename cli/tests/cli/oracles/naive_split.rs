//! The holdouts and cuts of `docs/method.md`, one user and one setting at a time. It shares no code
//! with the product.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::generators::ratings::{DAY, Row, START};

/// Each user's ratings, newest first.
pub type Histories<'a> = BTreeMap<&'a str, Vec<&'a Row>>;

/// Groups rows by user, keeping only the newest row of each pair of user and item.
pub fn histories<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Histories<'a> {
    let mut newest: BTreeMap<(&str, &str), &Row> = BTreeMap::new();
    for row in rows {
        let kept = newest.entry((&row.user, &row.item)).or_insert(row);
        *kept = std::cmp::max_by_key(*kept, row, |row| (row.time, row.rating));
    }
    let mut histories = Histories::new();
    newest.into_values().for_each(|row| histories.entry(&row.user).or_default().push(row));
    histories.values_mut().for_each(|history| newest_first(history));
    histories
}

pub fn newest_first(rows: &mut [&Row]) {
    rows.sort_by_cached_key(|row| {
        Reverse((row.time, xxh3_64(format!("{}\t{}", row.user, row.item).as_bytes())))
    });
}

/// Adds to `histories` the older rows of their repeated pairs, taken from `rows`.
pub fn with_repeats<'a>(histories: &Histories<'a>, rows: &'a [Row]) -> Histories<'a> {
    let rated = histories.values().flatten().map(|row| ((&row.user, &row.item), row.time));
    let rated = BTreeMap::from_iter(rated);
    let mut all = Histories::from_iter(histories.keys().map(|&user| (user, Vec::new())));
    for row in rows.iter().filter(|row| rated.get(&(&row.user, &row.item)) >= Some(&row.time)) {
        all.entry(&row.user).or_default().push(row);
    }
    all.values_mut().for_each(|rows| newest_first(rows));
    all
}

pub fn count_items(rows: &[&Row]) -> usize {
    BTreeSet::from_iter(rows.iter().map(|row| &row.item)).len()
}

/// The length of the longest prefix of `rows` that has at most `items` distinct items.
pub fn rows_of_items(rows: &[&Row], items: usize) -> usize {
    let mut seen = BTreeSet::new();
    rows.iter().take_while(|row| !seen.insert(&row.item) || seen.len() <= items).count()
}

#[derive(Debug, Clone, Copy)]
pub enum Holdout {
    Last(usize),
    /// In seconds.
    After(i64),
}

impl Holdout {
    pub fn flag(self) -> String {
        match self {
            Self::Last(count) => format!("--holdout last:{count}"),
            Self::After(time) => format!("--holdout after:{time}"),
        }
    }
}

/// An instant at which a window opens.
#[derive(Debug, Clone, Copy)]
pub enum Opening {
    /// Counted from [`START`].
    Day(i64),
    Percent(usize),
}

impl Opening {
    /// The flags that ask for windows with these openings and a horizon in days.
    pub fn flags(openings: &[Self], horizon: Option<i64>) -> String {
        let word = |opening: &Self| match opening {
            Self::Day(day) => (START + day * DAY).to_string(),
            Self::Percent(percent) => format!("{percent}%"),
        };
        let horizon = horizon.map_or(String::new(), |days| format!("--horizon {days}"));
        format!("--holdout after:{} {horizon}", Vec::from_iter(openings.iter().map(word)).join(","))
    }
}

/// The time of the row that completes so many thousandths of `rows`, from the oldest.
pub fn point<'a>(rows: impl IntoIterator<Item = &'a Row>, thousandths: usize) -> i64 {
    let mut times = Vec::from_iter(rows.into_iter().map(|row| row.time));
    times.sort();
    times[(thousandths * times.len()).div_ceil(1_000) - 1]
}

/// Each window's start and end. `horizon` is in days.
pub fn windows(rows: &[Row], openings: &[Opening], horizon: Option<i64>) -> Vec<(i64, i64)> {
    let starts = BTreeSet::from_iter(openings.iter().map(|opening| match opening {
        Opening::Day(day) => START + day * DAY,
        Opening::Percent(percent) => point(rows, 10 * percent),
    }));
    let end = |start: i64| {
        let next = starts.range(start + 1..).next().copied();
        next.into_iter().chain(horizon.map(|days| start + days * DAY)).min().unwrap_or(i64::MAX)
    };
    starts.iter().map(|&start| (start, end(start))).collect()
}

pub struct Split<'a> {
    pub training: Histories<'a>,
    pub tests: Vec<&'a Row>,
    /// The lowest and highest rating, leaving out rows after the date of [`Holdout::After`].
    pub bounds: (f64, f64),
}

impl<'a> Split<'a> {
    pub fn new(rows: &'a [Row], holdout: Holdout, min_ratings: usize) -> Self {
        let is_known = |row: &&Row| !matches!(holdout, Holdout::After(date) if row.time > date);
        let (all, mut training) = (histories(rows), histories(rows.iter().filter(is_known)));
        let values = || training.values().flatten().map(|row| row.rating as f64 / 1e6);
        let bounds = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        training.retain(|_, history| history.len() >= min_ratings);
        let mut tests = Vec::new();
        for (user, history) in &mut training {
            match holdout {
                Holdout::Last(count) => tests.extend(history.drain(..count.min(history.len()))),
                Holdout::After(_) => tests.extend(
                    all[user].iter().filter(|row| history.iter().all(|old| old.item != row.item)),
                ),
            }
        }
        Self { training, tests, bounds }
    }
}

/// A rule for shortening histories. Times are in days, and shares and factors in tenths.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cut {
    Full,
    Rai(i64),
    Last(i64),
    Share(i64),
    Window(i64),
    Age(i64),
    Factor(i64),
    Control(i64),
}

impl Cut {
    /// The cut's flag, the prefix of its label, and its value as text.
    fn words(self) -> (&'static str, &'static str, String) {
        let tenths = |value: i64| (value as f64 / 10.0).to_string();
        match self {
            Self::Full => ("", "full", String::new()),
            Self::Rai(days) => ("--rai", "rai=", format!("{days}d")),
            Self::Last(count) => ("--keep-last", "last=", count.to_string()),
            Self::Share(share) => ("--keep-share", "share=", tenths(share)),
            Self::Window(days) => ("--window", "window=", format!("{days}d")),
            Self::Age(days) => ("--max-age", "age=", format!("{days}d")),
            Self::Factor(factor) => ("--rai-factor", "factor=", tenths(factor)),
            Self::Control(days) => ("--controls", "control=", format!("{days}d")),
        }
    }

    pub fn label(self) -> String {
        format!("{}{}", self.words().1, self.words().2)
    }

    /// The flags that ask for `cuts`. Cuts of one kind must be adjacent.
    pub fn flags(cuts: &[Self]) -> String {
        let of_kind = |same: &[Self]| match same[0] {
            Self::Control(_) => "--controls ".into(),
            first => format!(
                "{} {} ",
                first.words().0,
                Vec::from_iter(same.iter().map(|cut| cut.words().2)).join(",")
            ),
        };
        cuts.chunk_by(|a, b| a.words().0 == b.words().0).map(of_kind).collect()
    }

    /// The ratings that the cut keeps of each history. `rows` supplies the older rows of repeats.
    pub fn apply<'a>(
        self,
        histories: &Histories<'a>,
        rows: &'a [Row],
        floor: usize,
    ) -> Histories<'a> {
        let kept = self.rows_kept(&with_repeats(histories, rows), floor);
        let cut = |(&user, history): (&&'a str, &Vec<&'a Row>)| {
            let giver = if let Self::Control(_) = self { donor(histories, user) } else { user };
            (user, history[..count_items(&kept[giver])].to_vec())
        };
        histories.iter().map(cut).collect()
    }

    /// The rows that the cut keeps of each user, [repeats included](with_repeats).
    pub fn rows_kept<'a>(self, all: &Histories<'a>, floor: usize) -> Histories<'a> {
        let newest = all.values().flatten().map(|row| row.time).max().unwrap_or(0);
        let cut = |(&user, rows): (&&'a str, &Vec<&'a Row>)| {
            (user, rows[..self.length(rows, newest).max(rows_of_items(rows, floor))].to_vec())
        };
        all.iter().map(cut).collect()
    }

    fn length(self, rows: &[&Row], newest: i64) -> usize {
        let times = Vec::from_iter(rows.iter().map(|row| row.time));
        let gaps: Vec<_> = times.windows(2).map(|pair| pair[0] - pair[1]).collect();
        let before_pause = |is_long: &dyn Fn(i64) -> bool| {
            gaps.iter().position(|&gap| is_long(gap)).map_or(times.len(), |at| at + 1)
        };
        match self {
            Self::Full => times.len(),
            Self::Rai(days) | Self::Control(days) => before_pause(&|gap| gap > days * DAY),
            Self::Last(count) => rows_of_items(rows, count as usize),
            Self::Share(tenths) => {
                rows_of_items(rows, (count_items(rows) * tenths as usize).div_ceil(10))
            }
            Self::Window(days) => {
                times.iter().filter(|&time| times[0] - time <= days * DAY).count()
            }
            Self::Age(days) => times.iter().filter(|&time| newest - time <= days * DAY).count(),
            Self::Factor(tenths) => {
                let mut long: Vec<_> = gaps.iter().filter(|&&gap| gap >= DAY).collect();
                long.sort();
                before_pause(&|gap| {
                    !long.is_empty()
                        && 20 * gap > tenths * (long[(long.len() - 1) / 2] + long[long.len() / 2])
                })
            }
        }
    }
}

/// The user whose kept length a control gives to `user`: the next one, in the order of the ids'
/// hashes, whose history is equally long.
pub fn donor<'a>(histories: &Histories<'a>, user: &str) -> &'a str {
    let after = |other: &str| {
        let hash = |user: &str| xxh3_64_with_seed(user.as_bytes(), 1);
        hash(other).wrapping_sub(hash(user)).wrapping_sub(1)
    };
    let equal = histories.iter().filter(|(_, history)| history.len() == histories[user].len());
    equal.min_by_key(|(other, _)| after(other)).unwrap().0
}
