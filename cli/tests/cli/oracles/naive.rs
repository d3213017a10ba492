//! The predictor of `docs/method.md`, one setting and one pair at a time. It shares no code with
//! the product.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::generators::ratings::Row;
use crate::oracles::naive_split::Histories;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub is_global: bool,
    pub min_overlap: usize,
    /// The value of `--similarity`.
    pub similarity: &'static str,
    pub shrink: u32,
}

impl Options {
    pub const USUAL: Self =
        Self { is_global: false, min_overlap: 1, similarity: "paper", shrink: 0 };

    pub fn flags(self) -> String {
        let Self { is_global, min_overlap, similarity, shrink } = self;
        let scope = if is_global { "global" } else { "raters" };
        format!(
            "--neighbours {scope} --min-overlap {min_overlap} --similarity {similarity} \
             --shrink {shrink}"
        )
    }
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
                let (weight, overlap) = similarity(ours, theirs, self.options);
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

/// Two users' similarity as a weight in units of 2^-30, and the number of items that both rated.
/// Each deviation from a mean is multiplied by the count of ratings, so that it is an integer.
fn similarity(u: &BTreeMap<&str, i64>, v: &BTreeMap<&str, i64>, options: Options) -> (i64, usize) {
    let (ours, theirs): (Vec<i64>, Vec<i64>) =
        u.iter().filter_map(|(item, &x)| Some((x, *v.get(item)?))).unzip();
    // The co-rated items' deviations, and the sum of squares for the norm.
    let centred = |shared: &[i64], all: &BTreeMap<&str, i64>| {
        let all = Vec::from_iter(all.values().copied());
        let basis = if options.similarity == "corated" { shared } else { &all };
        let (count, sum) = (basis.len() as i64, basis.iter().sum::<i64>());
        let deviation = |&rating: &i64| i128::from(count * rating - sum);
        let in_norm = if options.similarity == "centred-cosine" { &all } else { shared };
        (
            Vec::from_iter(shared.iter().map(deviation)),
            in_norm.iter().map(|x| deviation(x).pow(2)).sum::<i128>(),
        )
    };
    let ((x, left), (y, right)) = (centred(&ours, u), centred(&theirs, v));
    let (top, overlap) = (x.iter().zip(y).map(|(x, y)| x * y).sum::<i128>(), x.len() as f64);
    let similarity = top as f64 / (left as f64 * right as f64).sqrt()
        * (overlap / (overlap + f64::from(options.shrink)));
    ((2f64.powi(30) * similarity).round_ties_even() as i64, x.len())
}
