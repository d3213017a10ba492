//! The ranked models of `docs/method.md`, one setting and one user at a time. It shares no code
//! with the product.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::oracles::naive_split::{Histories, point};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ranker {
    UserKnn(usize),
    TrendKnn(usize),
    ItemKnn(usize),
    Popular,
}

impl fmt::Display for Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UserKnn(k) => write!(f, "user-knn:{k}"),
            Self::TrendKnn(k) => write!(f, "trend-knn:{k}"),
            Self::ItemKnn(k) => write!(f, "item-knn:{k}"),
            Self::Popular => write!(f, "popular"),
        }
    }
}

/// What counts of an event of an age in seconds, in units of 2^-24. `half_life` is in milliseconds.
fn fade(age: i64, half_life: Option<i64>) -> u64 {
    let steps = half_life.map_or(0, |half_life| 16 * 1_000 * age.max(0) / half_life);
    (2f64.powf(24.0 - (steps % 16) as f64 / 16.0).round() as u64) >> (steps / 16).min(63)
}

/// Sets of numbered members: users' sets of items, or items' sets of users.
type Sets = Vec<Vec<usize>>;

/// The `k` of the `sets` that are most like `ours`, with their weights. `holders` gives the sets
/// that hold each member. `may_count` gets a set's number and its overlap with `ours`.
fn best(
    ours: &[usize],
    (sets, holders): (&Sets, &Sets),
    k: usize,
    may_count: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, u64)> {
    let mut overlaps = vec![0; sets.len()];
    for holders in ours.iter().filter_map(|&member| holders.get(member)) {
        holders.iter().for_each(|&set| overlaps[set] += 1);
    }
    let rank = |(set, overlap): (usize, usize)| {
        let cosine = overlap as f64 / (ours.len() as f64 * sets[set].len() as f64).sqrt();
        (Reverse((2f64.powi(30) * cosine).round_ties_even() as u64), Reverse(overlap), set)
    };
    let others = overlaps.into_iter().enumerate().filter(|&(set, n)| n > 0 && may_count(set, n));
    let ranked = lowest(others.map(rank).collect(), k);
    ranked.into_iter().map(|(Reverse(weight), _, set)| (set, weight)).collect()
}

/// The `count` lowest values, in order.
fn lowest<T: Ord>(mut values: Vec<T>, count: usize) -> Vec<T> {
    if values.len() > count {
        values.select_nth_unstable(count);
        values.truncate(count);
    }
    values.sort();
    values
}

/// One model in one setting of one window. Users and items are numbered in id order.
pub struct Lists<'a> {
    ranker: Ranker,
    queries: &'a Histories<'a>,
    half_life: Option<i64>,
    repeats: bool,
    users: Vec<&'a str>,
    items: Vec<&'a str>,
    items_of_user: Sets,
    users_of_item: Sets,
    /// The fade of each entry of `items_of_user`.
    fades: Vec<Vec<u64>>,
    popularity: Vec<u64>,
    mean_fade: u64,
    similar_items: Vec<OnceCell<Vec<(usize, u64)>>>,
}

impl<'a> Lists<'a> {
    /// `training` and `queries` hold what the setting leaves of the rows, repeats included.
    /// `half_life` is in milliseconds.
    pub fn new(
        ranker: Ranker,
        (training, queries): (&'a Histories<'a>, &'a Histories<'a>),
        half_life: Option<i64>,
        repeats: bool,
    ) -> Self {
        let rows = || training.values().flatten().copied();
        let items = Vec::from_iter(BTreeSet::from_iter(rows().map(|row| row.item.as_str())));
        let now = half_life.map_or(0, |_| point(rows(), 999));
        let mut lists = Self {
            ranker,
            queries,
            half_life,
            repeats,
            users: training.keys().copied().collect(),
            items_of_user: vec![Vec::new(); training.len()],
            users_of_item: vec![Vec::new(); items.len()],
            fades: vec![Vec::new(); training.len()],
            popularity: vec![0; items.len()],
            mean_fade: 0,
            similar_items: vec![OnceCell::new(); items.len()],
            items,
        };
        for (user, name) in training.keys().enumerate() {
            for (item, time) in newest_times(training, name) {
                let item = lists.items.binary_search(&item).unwrap();
                lists.items_of_user[user].push(item);
                lists.users_of_item[item].push(user);
                lists.fades[user].push(fade(now - time, half_life));
                lists.popularity[item] += fade(now - time, half_life);
            }
        }
        let fades = lists.fades.concat();
        lists.mean_fade = fades.iter().sum::<u64>() / fades.len().max(1) as u64;
        lists
    }

    /// The user's `top` items, apart from those in `left_out`.
    pub fn list(&self, user: &str, left_out: &BTreeSet<&str>, top: usize) -> Vec<&'a str> {
        self.scored_list(user, left_out, top).into_iter().map(|(item, ..)| item).collect()
    }

    /// The [list](Self::list), with each item's score and its number of votes above 0.
    pub fn scored_list(
        &self,
        user: &str,
        left_out: &BTreeSet<&str>,
        top: usize,
    ) -> Vec<(&'a str, u64, usize)> {
        let (mut scores, mut votes) = (vec![Some(0); self.items.len()], vec![0; self.items.len()]);
        self.vote(user, |item, vote| {
            scores[item] = scores[item].map(|score| score + vote);
            votes[item] += usize::from(vote > 0);
        });
        for item in left_out.iter().flat_map(|item| self.items.binary_search(item)) {
            scores[item] = None;
        }
        let rank = |(item, score): (usize, Option<u64>)| {
            Some((Reverse(score?), Reverse(self.popularity[item]), item))
        };
        let ranked = lowest(scores.into_iter().enumerate().filter_map(rank).collect(), top);
        ranked
            .into_iter()
            .map(|(score, _, item)| (self.items[item], score.0, votes[item]))
            .collect()
    }

    fn vote(&self, user: &str, mut vote: impl FnMut(usize, u64)) {
        let query = newest_times(self.queries, user);
        let number = |item: &str| self.items.binary_search(&item).ok();
        match self.ranker {
            Ranker::UserKnn(k) | Ranker::TrendKnn(k) => {
                // An item of the query that nobody has counts only towards the query's size.
                let nobodys = self.items.len();
                let ours = Vec::from_iter(query.keys().map(|item| number(item).unwrap_or(nobodys)));
                let may_count = |other: usize, overlap| {
                    self.users[other] != user
                        && (self.repeats || overlap < self.items_of_user[other].len())
                };
                let sets = (&self.items_of_user, &self.users_of_item);
                for (other, weight) in best(&ours, sets, k, may_count) {
                    for (&item, &own) in self.items_of_user[other].iter().zip(&self.fades[other]) {
                        let users = self.users_of_item[item].len() as u64;
                        let trend = (self.popularity[item] + 3 * self.mean_fade) / (users + 3);
                        let fade = if self.ranker == Ranker::TrendKnn(k) { trend } else { own };
                        vote(item, (weight * fade) >> 24);
                    }
                }
            }
            Ranker::ItemKnn(k) => {
                for (item, time) in query.iter().filter_map(|(id, time)| Some((number(id)?, time)))
                {
                    let fade = fade(self.queries[user][0].time - time, self.half_life);
                    let sets = (&self.users_of_item, &self.items_of_user);
                    let find =
                        || best(&self.users_of_item[item], sets, k, |other, _| other != item);
                    for &(other, weight) in self.similar_items[item].get_or_init(find) {
                        vote(other, (weight * fade) >> 24);
                    }
                }
            }
            Ranker::Popular => {}
        }
    }
}

/// The time of the user's newest row of each item.
fn newest_times<'a>(histories: &Histories<'a>, user: &str) -> BTreeMap<&'a str, i64> {
    let mut times = BTreeMap::new();
    for row in &histories[user] {
        times.entry(row.item.as_str()).or_insert(row.time);
    }
    times
}
