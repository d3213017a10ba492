//! The predictor of `docs/method.md`, one setting and one pair at a time. It shares no code with the
//! product.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::generate::Row;
use crate::naive_split::Histories;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub is_global: bool,
    pub min_overlap: usize,
}

/// A prediction and its number of neighbours, or the reason for none.
pub type Outcome = Result<(f64, usize), &'static str>;

pub struct Model<'a> {
    /// Each user's surviving ratings, by item.
    users: BTreeMap<&'a str, BTreeMap<&'a str, i64>>,
    bounds: (f64, f64),
    options: Options,
}

impl<'a> Model<'a> {
    pub fn new(kept: &Histories<'a>, bounds: (f64, f64), options: Options) -> Self {
        let by_item = |history: &[&'a Row]| {
            history.iter().map(|row| (row.item.as_str(), row.rating)).collect()
        };
        Self {
            users: kept.iter().map(|(&user, history)| (user, by_item(history))).collect(),
            bounds,
            options,
        }
    }

    /// The outcome of a case for each `k`.
    pub fn predict(&self, hidden: &Row, ks: &[usize]) -> Vec<Outcome> {
        let (user, item) = (hidden.user.as_str(), hidden.item.as_str());
        let ours = &self.users[user];
        let mut neighbours = Vec::new();
        for (&other, theirs) in &self.users {
            if other != user && (self.options.is_global || theirs.contains_key(item)) {
                let (weight, overlap) = similarity(ours, theirs);
                if weight > 0 && overlap >= self.options.min_overlap {
                    let deviation =
                        theirs.get(item).map(|&rating| rating as f64 / 1e6 - mean(theirs));
                    neighbours.push((Reverse((weight, overlap)), other, deviation));
                }
            }
        }
        neighbours.sort_by_key(|&(rank, other, _)| (rank, other));

        let predict = |&k: &usize| {
            let best = neighbours.iter().take(k);
            let used: Vec<_> = best
                .filter_map(|&(Reverse((weight, _)), _, d)| Some((weight as f64, d?)))
                .collect();
            let shift = used.iter().map(|(w, d)| w * d).sum::<f64>()
                / used.iter().map(|(w, _)| w).sum::<f64>();
            match used.len() {
                _ if ours.is_empty() => Err("no-history"),
                _ if !self.users.values().any(|theirs| theirs.contains_key(item)) => {
                    Err("unseen-item")
                }
                0 => Err("no-neighbour"),
                count => Ok(((mean(ours) + shift).clamp(self.bounds.0, self.bounds.1), count)),
            }
        };
        ks.iter().map(predict).collect()
    }
}

fn mean(ratings: &BTreeMap<&str, i64>) -> f64 {
    ratings.values().sum::<i64>() as f64 / 1e6 / ratings.len() as f64
}

/// Eq. 3 as a weight, and the overlap. Deviations are scaled by the count, to stay whole.
fn similarity(u: &BTreeMap<&str, i64>, v: &BTreeMap<&str, i64>) -> (i64, usize) {
    let [(nu, su), (nv, sv)] =
        [u, v].map(|ratings| (ratings.len() as i64, ratings.values().sum::<i64>()));
    let (mut top, mut left, mut right, mut overlap) = (0, 0, 0, 0);
    for (x, y) in u.iter().filter_map(|(item, x)| Some((x, v.get(item)?))) {
        let (x, y) = (i128::from(nu * x - su), i128::from(nv * y - sv));
        (top, left, right, overlap) = (top + x * y, left + x * x, right + y * y, overlap + 1);
    }
    let similarity = top as f64 / (left as f64 * right as f64).sqrt();
    ((2f64.powi(30) * similarity).round_ties_even() as i64, overlap)
}
