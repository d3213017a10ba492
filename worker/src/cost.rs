//! Estimates of CPU cycles, by which the worker chooses between the dense and the sparse regime. A
//! poor estimate costs time, but can't change a result.

use crate::neighbourhood::Neighbourhood;
use crate::panel_limits::{BYTE_LEVELS, LANES};
use crate::shard::Shard;

/// Cycles to test one entry of an item's column, or of a rater's history.
const PROBE: f64 = 2.5;
/// Cycles to move to another column or history.
const JUMP: f64 = 60.0;
/// Cycles to sort and sum one co-rated item in the sparse regime.
const HIT: f64 = 60.0;
/// Cycles to write one rating to a panel.
const FILL: f64 = 4.0;
/// Cycles to set up a dense job, whatever its size.
const JOB: f64 = 5_000.0;
/// Cycles to stream one rating through a panel of bytes, and through a panel of words.
const ROW: [f64; 2] = [2.5, 10.0];
/// Cycles to turn a panel's sums into neighbours, for a user's first case.
const FINISH: f64 = 300.0;

/// Cycles to turn a panel's sums into neighbours, for each further case of the same user.
const TALLY: f64 = 100.0;

/// The size of some histories or item columns: their number, and their total number of ratings.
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
    /// Returns the size of the columns of the items that a target rated. The shards are of one size,
    /// so the first stands for all.
    pub fn of_columns(shard: &Shard, target: &Neighbourhood) -> Self {
        let items = target.ratings().items;
        let count = || items.iter().map(|&item| shard.raters.column(item).len()).sum();
        let ratings = target.column_ratings.get().unwrap_or_else(count);
        target.column_ratings.set(Some(ratings));
        Self { lists: items.len(), ratings }
    }

    /// Like [`Self::of_columns`], but only a guess if the columns are most likely far more work
    /// than some `histories`. In a large catalogue, looking up a column misses the cache.
    pub fn of_columns_beside(shard: &Shard, target: &Neighbourhood, histories: Self) -> Self {
        let lists = target.ratings().items.len();
        let guess = Self { lists, ratings: lists * shard.raters.usual_column };
        if guess.walk() > 3.0 * histories.walk() { guess } else { Self::of_columns(shard, target) }
    }

    /// Returns the size of the whole shard, with a list for each cut.
    pub fn of_everybody(shard: &Shard) -> Self {
        Self { lists: shard.candidates.cuts().len(), ratings: shard.raters.total() }
    }

    /// Returns the cost of scanning the lists once.
    pub fn walk(self) -> f64 {
        self.lists as f64 * JUMP + self.ratings as f64 * PROBE
    }

    /// Returns the cost of writing the lists to panels.
    pub fn fill(self, shard: &Shard) -> f64 {
        // Each rating looks up its item's row, which is slow in a large catalogue.
        let misses = shard.store.summary().items > 1 << 17;
        self.lists as f64 * JUMP + self.ratings as f64 * FILL * if misses { 3.0 } else { 1.0 }
    }

    /// Returns the number of panels needed, with a lane for each list.
    pub fn panels(self) -> f64 {
        self.lists.div_ceil(LANES) as f64
    }
}

/// Returns the sparse regime's cost of weighing a target against the raters of its hidden item.
/// `columns` are those of the target's items, and `histories` are the raters'.
pub fn sparse(shard: &Shard, columns: Extent, histories: Extent) -> f64 {
    // The expected number of co-rated items, if users chose items by popularity alone.
    let hits = columns.ratings as f64 * histories.ratings as f64 / shard.raters.total() as f64;
    columns.walk().min(histories.walk()) + hits * HIT
}

/// Returns the cost of streaming a target through one panel, which is infinite if the data doesn't
/// fit panels.
pub fn stream(shard: &Shard, target: &Neighbourhood) -> f64 {
    if !shard.fits_panels() {
        return f64::INFINITY;
    }
    let row = ROW[usize::from(shard.panel_scale.levels > BYTE_LEVELS)];
    target.ratings().items.len() as f64 * row + FINISH
}

/// Returns the cost of streaming a user with several cases through one panel.
pub fn stream_user(shard: &Shard, target: &Neighbourhood, cases: usize) -> f64 {
    stream(shard, target) + (cases - 1) as f64 * TALLY
}

/// Returns the cost of streaming each target through one panel, if no two are the same user.
pub fn stream_each(shard: &Shard, targets: &[Neighbourhood]) -> f64 {
    targets.iter().map(|target| stream(shard, target)).sum()
}

/// Returns the dense regime's cost of weighing targets against raters, in panels that are filled
/// for these targets alone. `histories` are the raters'.
pub fn dense(shard: &Shard, histories: Extent, targets: &[Neighbourhood]) -> f64 {
    // The factor allows for raters who need more than one lane. It is small, because few raters
    // have many cuts that reach back to a given item.
    JOB + 1.5 * (histories.fill(shard) + histories.panels() * stream_each(shard, targets))
}

/// Returns the sparse regime's cost of weighing a target against every user in its items' columns.
pub fn sparse_everybody(_: &Shard, columns: Extent) -> f64 {
    columns.walk() + columns.ratings as f64 * HIT
}

/// Returns the sparse regime's cost of finding only a target's best few neighbours.
pub fn sparse_others(shard: &Shard, columns: Extent) -> f64 {
    // Candidates who share a single item are mostly just counted, not weighed.
    let overlap = columns.ratings as f64 / shard.candidates.cuts().len() as f64;
    2.0 * columns.walk() + columns.ratings as f64 * overlap.min(1.0) * HIT
}
