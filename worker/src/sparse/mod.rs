//! The sparse regime: list a target's co-rated items, the *hits*, and weigh each candidate who has
//! any. It wins where most pairs of users share nothing.

mod others;
mod pairs;
mod raters;

use pairs::Hit;

/// The regime's buffers. Each is as it was found when a call returns.
#[derive(Default)]
pub struct Sparse {
    hits: Vec<Hit>,
    /// The places, in a column or a history, that passed a test.
    places: Vec<u32>,
    /// A flag or a count for each candidate; all zero.
    by_candidate: Vec<u8>,
    /// A bit for each item; all zero.
    item_bits: Vec<u64>,
    /// For the items whose bit is set, the target's level and depth.
    by_item: Vec<(u32, u16)>,
}

/// The places in `values` that pass a test, found without a branch on its answer.
#[inline(always)]
fn select<'p, T>(places: &'p mut Vec<u32>, values: &[T], test: impl Fn(&T) -> bool) -> &'p [u32] {
    at_least(places, values.len());
    let mut count = 0;
    for (value, place) in values.iter().zip(0..) {
        places[count] = place;
        count += usize::from(test(value));
    }
    &places[..count]
}

/// Grows a buffer, which loses its contents.
#[inline]
fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
    if buffer.len() < length {
        *buffer = vec![T::default(); length];
    }
}
