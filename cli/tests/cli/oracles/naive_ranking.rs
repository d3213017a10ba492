//! The ranking test of `docs/method.md`: its windows, cases and scores. It shares no code with the
//! product.

use std::collections::{BTreeMap, BTreeSet};

use crate::generators::ratings::{DAY, Row};
use crate::oracles::naive_lists::{Lists, Ranker};
use crate::oracles::naive_split::{
    Cut, Histories, Opening, count_items, donor, histories, newest_first, point, rows_of_items,
    windows,
};

#[derive(Debug, Clone)]
pub enum Holdout {
    Last(usize),
    /// With any horizon in days.
    Windows(Vec<Opening>, Option<i64>),
}

impl Holdout {
    pub fn rolling() -> Self {
        Self::Windows([80, 85, 90, 95].map(Opening::Percent).into(), None)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HalfLife {
    Days(i64),
    Percent(usize),
}

impl HalfLife {
    pub fn word(self) -> String {
        match self {
            Self::Days(days) => format!("{days}d"),
            Self::Percent(percent) => format!("{percent}%"),
        }
    }

    pub fn milliseconds(self, training: &Histories) -> i64 {
        let point = |thousandths| point(training.values().flatten().copied(), thousandths);
        match self {
            Self::Days(days) => 1_000 * DAY * days,
            Self::Percent(percent) => (1_000 * (point(999) - point(1_000 - 10 * percent))).max(1),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Cut(Cut),
    Fade(HalfLife),
}

impl Setting {
    pub fn label(self) -> String {
        match self {
            Self::Cut(cut) => cut.label(),
            Self::Fade(half_life) => format!("half-life={}", half_life.word()),
        }
    }
}

/// The rows of one window, repeats included.
pub struct Window<'a> {
    /// Only users with a training row are here.
    training: Histories<'a>,
    tests: Histories<'a>,
}

pub fn by_user<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Histories<'a> {
    let mut all = Histories::new();
    rows.into_iter().for_each(|row| all.entry(&row.user).or_default().push(row));
    all.values_mut().for_each(|rows| newest_first(rows));
    all
}

pub fn items<'a>(rows: &[&'a Row]) -> BTreeSet<&'a str> {
    rows.iter().map(|row| row.item.as_str()).collect()
}

impl<'a> Window<'a> {
    /// Hides all rows of each user's `count` newest items.
    fn last(all: &Histories<'a>, count: usize, min_ratings: usize) -> Self {
        let (mut training, mut tests) = (Vec::new(), Vec::new());
        for rows in all.values().filter(|rows| count_items(rows) >= min_ratings) {
            let hidden = items(&rows[..rows_of_items(rows, count)]);
            for &row in rows {
                if hidden.contains(&*row.item) { &mut tests } else { &mut training }.push(row);
            }
        }
        Self { training: by_user(training), tests: by_user(tests) }
    }

    fn between(rows: &'a [Row], (start, end): (i64, i64), min_ratings: usize) -> Self {
        let mut training = by_user(rows.iter().filter(|row| row.time <= start));
        training.retain(|_, rows| count_items(rows) >= min_ratings);
        let tests = by_user(rows.iter().filter(|row| start < row.time && row.time <= end));
        Self { training, tests }
    }

    /// The rows that a cut keeps. A control keeps as many items as the donor's interval does.
    fn kept(&self, cut: Cut, floor: usize) -> Histories<'a> {
        let kept = cut.rows_kept(&self.training, floor);
        let Cut::Control(_) = cut else { return kept };
        let distinct = histories(self.training.values().flatten().copied());
        let control = |(&user, rows): (&&'a str, &Vec<&'a Row>)| {
            (user, rows[..rows_of_items(rows, count_items(&kept[donor(&distinct, user)]))].to_vec())
        };
        self.training.iter().map(control).collect()
    }
}

/// A list's NDCG, recall and hit rate, in units of 1e-9.
pub fn quality(list: &[&str], relevant: &BTreeSet<&str>, top: usize) -> [i64; 3] {
    let gain = |rank: usize| 1.0 / (1.0 + rank as f64).log2();
    let hits = Vec::from_iter((1..=list.len()).filter(|rank| relevant.contains(list[rank - 1])));
    let ideal: f64 = (1..=top.min(relevant.len())).map(gain).sum();
    let ndcg = hits.iter().copied().map(gain).sum::<f64>() / ideal;
    let recall = hits.len() as f64 / relevant.len() as f64;
    [ndcg, recall, f64::from(!hits.is_empty())].map(|value| (value * 1e9).round_ties_even() as i64)
}

/// A user in a window, in one setting.
#[derive(Debug, Clone, Copy)]
pub struct Case {
    /// See [`quality`].
    pub quality: [i64; 3],
    /// The number of items in the unpruned training history.
    pub items: usize,
    pub lost_rows: bool,
}

/// What one model gives in one setting of one window.
pub struct Outcome<'a> {
    pub rows_kept: usize,
    /// By user.
    pub cases: BTreeMap<&'a str, Case>,
}

/// The options of a ranking test.
#[derive(Debug, Clone)]
pub struct Ranking {
    pub rankers: Vec<Ranker>,
    pub cuts: Vec<Cut>,
    pub half_lives: Vec<HalfLife>,
    pub floor: usize,
    pub holdout: Holdout,
    pub min_ratings: usize,
    pub top: usize,
    pub repeats: bool,
    /// The value of `--applies-to`.
    pub applies_to: &'static str,
    pub validate: bool,
}

impl Default for Ranking {
    /// The three models with their usual K, and a few cuts and half-lives.
    fn default() -> Self {
        Self {
            rankers: vec![Ranker::UserKnn(200), Ranker::ItemKnn(100), Ranker::Popular],
            cuts: vec![Cut::Rai(90), Cut::Rai(20)],
            half_lives: vec![HalfLife::Percent(10)],
            floor: 0,
            holdout: Holdout::rolling(),
            min_ratings: 1,
            top: 10,
            repeats: false,
            applies_to: "both",
            validate: false,
        }
    }
}

impl Ranking {
    pub fn flags(&self) -> String {
        let Self { floor, min_ratings, top, applies_to, .. } = self;
        let models = Vec::from_iter(self.rankers.iter().map(Ranker::to_string)).join(",");
        let half_lives = Vec::from_iter(self.half_lives.iter().map(|of| of.word())).join(",");
        let holdout = match &self.holdout {
            Holdout::Last(count) => format!("--holdout last:{count}"),
            Holdout::Windows(openings, horizon) => Opening::flags(openings, *horizon),
        };
        format!(
            "--model {models} {} --half-life {} --keep-at-least {floor} {holdout} \
             --min-ratings {min_ratings} --top {top} --applies-to {applies_to} {} {}",
            Cut::flags(&self.cuts),
            if half_lives.is_empty() { "none" } else { &half_lives },
            if self.repeats { "--repeats" } else { "" },
            if self.validate { "--validate" } else { "" },
        )
    }

    /// `full`, the cuts and the half-lives.
    pub fn settings(&self) -> Vec<Setting> {
        let cuts = [Cut::Full].iter().chain(&self.cuts).copied().map(Setting::Cut);
        cuts.chain(self.half_lives.iter().copied().map(Setting::Fade)).collect()
    }

    pub fn windows<'a>(&self, rows: &'a [Row]) -> Vec<Window<'a>> {
        match &self.holdout {
            Holdout::Last(count) => vec![Window::last(&by_user(rows), *count, self.min_ratings)],
            Holdout::Windows(openings, horizon) => (windows(rows, openings, *horizon).into_iter())
                .map(|dates| Window::between(rows, dates, self.min_ratings))
                .collect(),
        }
    }

    /// The window that validation makes of the first window's training rows, if there are any.
    pub fn inner_window<'a>(&self, rows: &'a [Row]) -> Option<Window<'a>> {
        let training = self.windows(rows).swap_remove(0).training;
        match &self.holdout {
            Holdout::Last(count) => Some(Window::last(&training, *count, 1)),
            Holdout::Windows(openings, _) => {
                let mut times = Vec::from_iter(training.values().flatten().map(|row| row.time));
                times.sort_by(|a, b| b.cmp(a));
                // If a fifth of the rows share the newest time, those rows are hidden.
                let start = (*times.get(times.len() / 5)?).min(times[0] - 1);
                let dates = (start, windows(rows, openings, None)[0].0);
                Some(Window::between(rows, dates, self.min_ratings))
            }
        }
    }

    /// The items that a list leaves out, and the relevant items, of each user who is a case.
    pub fn targets<'a>(&self, window: &Window<'a>) -> BTreeMap<&'a str, [BTreeSet<&'a str>; 2]> {
        let target = |(&user, tests): (&&'a str, &Vec<&'a Row>)| {
            let had = items(window.training.get(user)?);
            let left_out = if self.repeats { BTreeSet::new() } else { had };
            let relevant = &items(tests) - &left_out;
            (!relevant.is_empty()).then_some((user, [left_out, relevant]))
        };
        window.tests.iter().filter_map(target).collect()
    }

    pub fn outcome<'a>(
        &self,
        window: &Window<'a>,
        ranker: Ranker,
        setting: Setting,
    ) -> Outcome<'a> {
        let whole = &window.training;
        let (kept, half_life) = match setting {
            Setting::Fade(of) if !whole.is_empty() => (whole.clone(), Some(of.milliseconds(whole))),
            Setting::Fade(_) => (whole.clone(), None),
            Setting::Cut(cut) => (window.kept(cut, self.floor), None),
        };
        let training = if self.applies_to == "query" { whole } else { &kept };
        let queries = if self.applies_to == "training" { whole } else { &kept };
        let lists = Lists::new(ranker, (training, queries), half_life, self.repeats);
        let case = |(user, [left_out, relevant]): (&'a str, [BTreeSet<&str>; 2])| {
            let quality = quality(&lists.list(user, &left_out, self.top), &relevant, self.top);
            let lost_rows = kept[user].len() < whole[user].len();
            (user, Case { quality, items: count_items(&whole[user]), lost_rows })
        };
        let cases = self.targets(window).into_iter().map(case).collect();
        Outcome { rows_kept: kept.values().flatten().count(), cases }
    }
}
