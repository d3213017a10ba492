//! Estimates, in CPU cycles, that choose between ways to do the same work. A poor estimate costs
//! time; it can't change a result.

use crate::neighbourhood::Neighbourhood;
use crate::panel_limits::{BYTE_LEVELS, LANES};
use crate::shard::Shard;

/// Testing one entry of an item's column, or of a rater's history.
const PROBE: f64 = 2.5;
/// Going to another column or history.
const JUMP: f64 = 60.0;
/// Sorting and summing one co-rated item in the sparse regime.
const HIT: f64 = 60.0;
/// Writing one rating to a panel.
const FILL: f64 = 4.0;
/// Setting up panels, whatever their size.
const JOB: f64 = 5_000.0;
/// Streaming one rating through a panel of bytes, and through one of words.
const ROW: [f64; 2] = [2.5, 10.0];
/// Turning a panel's sums into neighbours.
const FINISH: f64 = 300.0;

/// Doing so for one more of a user's cases.
const TALLY: f64 = 100.0;

/// Some lists of ratings, to be walked or written to a panel.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    pub lists: usize,
    pub ratings: usize,
}

impl FromIterator<usize> for Extent {
    fn from_iter<I: IntoIterator<Item = usize>>(lengths: I) -> Self {
        let add = |sum: Self, length| Self { lists: sum.lists + 1, ratings: sum.ratings + length };
        lengths.into_iter().fold(Self::default(), add)
    }
}

impl Extent {
    /// The columns of the items that a target rated.
    pub fn of_columns(shard: &Shard, target: &Neighbourhood) -> Self {
        target.ratings().items.iter().map(|&item| shard.raters.column(item).len()).collect()
    }

    /// All cuts, as lanes.
    pub fn of_everybody(shard: &Shard) -> Self {
        Self { lists: shard.candidates.cuts.len(), ratings: shard.raters.total() }
    }

    pub fn walk(self) -> f64 {
        self.lists as f64 * JUMP + self.ratings as f64 * PROBE
    }

    pub fn fill(self, shard: &Shard) -> f64 {
        // Each rating looks up its item's row, which is slow in a large catalogue.
        let misses = shard.store.summary().items > 1 << 17;
        self.lists as f64 * JUMP + self.ratings as f64 * FILL * if misses { 3.0 } else { 1.0 }
    }

    /// The panels for these lists as lanes.
    pub fn panels(self) -> f64 {
        self.lists.div_ceil(LANES) as f64
    }
}

/// Weighing a target with these columns against raters with these histories, sparsely.
pub fn sparse(shard: &Shard, columns: Extent, histories: Extent) -> f64 {
    // As if users drew items by popularity alone.
    let hits = columns.ratings as f64 * histories.ratings as f64 / shard.raters.total() as f64;
    columns.walk().min(histories.walk()) + hits * HIT
}

/// Streaming a target through one panel. Infinite where panels are impossible.
pub fn stream(shard: &Shard, target: &Neighbourhood) -> f64 {
    if !shard.fits_panels() {
        return f64::INFINITY;
    }
    let row = ROW[usize::from(shard.levels() > BYTE_LEVELS)];
    target.ratings().items.len() as f64 * row + FINISH
}

/// Likewise for a user with so many cases.
pub fn stream_user(shard: &Shard, target: &Neighbourhood, cases: usize) -> f64 {
    stream(shard, target) + (cases - 1) as f64 * TALLY
}

/// Likewise for targets who are different users.
pub fn stream_each(shard: &Shard, targets: &[Neighbourhood]) -> f64 {
    targets.iter().map(|target| stream(shard, target)).sum()
}

/// Weighing targets against raters with these histories, in panels of their own.
pub fn dense(shard: &Shard, histories: Extent, targets: &[Neighbourhood]) -> f64 {
    // Few raters have many cuts that reach back to a given item.
    JOB + 1.5 * (histories.fill(shard) + histories.panels() * stream_each(shard, targets))
}

/// Weighing a target with these columns against all who are in them.
pub fn sparse_everybody(_: &Shard, columns: Extent) -> f64 {
    columns.walk() + columns.ratings as f64 * HIT
}

/// Likewise, where only the best few are wanted.
pub fn sparse_others(shard: &Shard, columns: Extent) -> f64 {
    // Those who share a single item are mostly counted, not weighed.
    let overlap = columns.ratings as f64 / shard.candidates.cuts.len() as f64;
    2.0 * columns.walk() + columns.ratings as f64 * overlap.min(1.0) * HIT
}
