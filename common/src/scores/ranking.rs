//! How good a case's list was in each setting.

use crate::store::UserId;
use crate::{Moments, Series, Span};

/// The groups of users by the number of items in their training history: each group's fewest items,
/// and its name.
pub const HISTORY_LENGTHS: [(usize, &str); 3] = [(0, "short"), (5, "middling"), (20, "long")];

/// How good one list is. The values are in units of `1e-9`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ListQuality {
    /// The normalised discounted cumulative gain.
    pub ndcg: u32,
    /// The share of the relevant items that the list holds.
    pub recall: u32,
    /// Whether the list holds any relevant item.
    pub is_hit: bool,
}

impl ListQuality {
    /// The largest NDCG and recall.
    pub const ONE: u32 = 1_000_000_000;

    /// The quality of a list of at most `top` items. `hits` has the places of its relevant items,
    /// counted from 0, and `relevant` is the number of all relevant items.
    pub fn of(hits: &[usize], relevant: usize, top: usize) -> Self {
        let gain = |place: usize| 1.0 / (place as f64 + 2.0).log2();
        let ideal: f64 = (0..top.min(relevant)).map(gain).sum();
        let units = |value: f64| Moments::units(value) as u32;
        Self {
            ndcg: units(hits.iter().copied().map(gain).sum::<f64>() / ideal),
            recall: units(hits.len() as f64 / relevant as f64),
            is_hit: !hits.is_empty(),
        }
    }

    /// The list's NDCG, recall and hit rate, each from 0 to 1.
    pub fn values(self) -> [f64; 3] {
        let value = |units: u32| Moments::value(units.into());
        [value(self.ndcg), value(self.recall), f64::from(self.is_hit)]
    }
}

/// A user in a window of the ranking test, and how good their list was in every setting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RankedCase {
    /// The target.
    pub user: UserId,
    /// For each series, spans that cover the series in order, each with its list's quality. Until a
    /// block is finished, the spans without a hit are left out.
    pub runs: Vec<Vec<(Span, ListQuality)>>,
}

impl RankedCase {
    /// Orders the runs, joins those that are alike, and adds runs without a hit where there are none.
    pub fn fill_gaps(&mut self, series: &[Series]) {
        for (runs, series) in self.runs.iter_mut().zip(series) {
            let mut given = std::mem::take(runs);
            given.sort_unstable_by_key(|run| run.0);
            let mut extend = |end, quality| match runs.last_mut() {
                Some(last) if last.1 == quality || last.0.end == end => last.0.end = end,
                None if end == 0 => {}
                last => {
                    let start = last.map_or(0, |last| last.0.end);
                    runs.push((Span { start, end }, quality));
                }
            };
            for (span, quality) in given {
                extend(span.start, ListQuality::default());
                extend(span.end, quality);
            }
            extend(series.size(), ListQuality::default());
        }
    }
}
