//! Flat arrays: of results, of sums, and of places.

use std::ops::AddAssign;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use bytemuck::{Zeroable, zeroed_vec};
use raisweep_common::Result;
use raisweep_common::store::ItemId;
use rayon::prelude::*;

use super::parts::parts;

/// Collects what `map` makes of each source, or returns an error that it gave. Rayon's own
/// `collect` into a `Result` has one thread copy all values at the end.
pub fn try_map<S, T: Default + Send>(
    sources: impl IndexedParallelIterator<Item = S>,
    map: impl Fn(S) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let failure = OnceLock::new();
    let value = |source| match failure.get() {
        None => map(source).map_err(|error| failure.set(error)).unwrap_or_default(),
        Some(_) => T::default(),
    };
    let values = sources.map(value).collect();
    failure.into_inner().map_or(Ok(values), Err)
}

/// Returns a table of `cells` sums, to which `add` has added each of `0..sources`, in any order.
///
/// `additions` is roughly the number of additions from all sources. Each thread needs a table of
/// its own, so only as many threads take part as leave each an addition for every cell.
pub fn accumulate<T: Zeroable + AddAssign + Send>(
    cells: usize,
    sources: usize,
    additions: usize,
    add: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    let (parts, next) = (parts(sources), AtomicUsize::new(0));
    let most = rayon::current_num_threads().min(parts.len());
    let tables = (additions / cells.max(1)).min(most).max(1);
    let table = |_| {
        let mut table = zeroed_vec(cells);
        while let Some(part) = parts.get(next.fetch_add(1, Ordering::Relaxed)) {
            part.clone().for_each(|source| add(source, &mut table));
        }
        table
    };
    let merge = |mut sums: Vec<T>, more: Vec<T>| {
        sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        sums
    };
    (0..tables).into_par_iter().map(table).reduce_with(merge).expect("there is a table")
}

/// For each item, its place in `order`, which must hold every item once.
pub fn places_in(order: &[ItemId]) -> Vec<u32> {
    // The threads write to distinct cells. The atomics only let them share the vector.
    let places = zeroed_vec::<AtomicU32>(order.len());
    let set = |(place, item): (usize, &ItemId)| {
        places[item.index()].store(place as u32, Ordering::Relaxed)
    };
    order.par_iter().enumerate().for_each(set);
    places.into_iter().map(AtomicU32::into_inner).collect()
}
