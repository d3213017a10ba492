//! Groups values by a small key, such as their item: a stable counting sort in parallel.
//!
//! Writing each value straight to its place would miss the cache, and would need a cursor for each
//! key in each thread. So values first go to a few hundred *buckets* of consecutive keys, and then
//! each bucket is sorted within the cache.

use std::iter::once;
use std::ops::Range;

use bytemuck::{Zeroable, zeroed_vec};
use rayon::prelude::*;

use super::parts::{parts, take};
use crate::simd::prefetch_at;

/// The keys are first counted in about so many equal ranges, the *bins*. A bucket is a run of bins,
/// so that buckets are about equally full however unevenly the keys are used.
const BINS: usize = 1 << 12;

/// The number of buckets to aim for.
const BUCKETS: usize = 256;

/// Any bucket may hold so many values.
const SMALL_BUCKET: usize = 1 << 14;

/// The most keys of a bucket, so that their lowest 16 bits tell them apart.
const WIDEST_BUCKET: usize = 1 << u16::BITS;

/// How many places ahead of a write a bucket is prefetched. The CPU can't follow so many at once.
const AHEAD: usize = 24;

/// Pairs of values in the order of their keys, as two columns. A column of `()` costs nothing.
#[derive(Default)]
pub struct Grouped<A, B = ()> {
    /// Key `k` has the places `starts[k]..starts[k + 1]` of each column.
    pub starts: Vec<usize>,
    pub firsts: Vec<A>,
    pub seconds: Vec<B>,
}

impl<A: Zeroable + Copy + Send, B: Zeroable + Copy + Send> Grouped<A, B> {
    /// Groups the `entries` of each of `0..sources`. An entry is a key below `keys`, with its two
    /// values. Each key's values keep their order. `entries` is called twice for each source.
    pub fn new<I: Iterator<Item = (u32, A, B)>>(
        keys: usize,
        sources: usize,
        entries: impl Fn(usize) -> I + Sync,
    ) -> Self {
        let shift = keys.div_ceil(BINS).next_power_of_two().min(WIDEST_BUCKET).ilog2();
        let count = |part: &Range<usize>| {
            let mut counts = vec![0; keys.div_ceil(1 << shift)];
            for source in part.clone() {
                entries(source).for_each(|(key, ..)| counts[key as usize >> shift] += 1);
            }
            counts
        };
        let parts = parts(sources);
        let counts: Vec<Vec<usize>> = parts.par_iter().map(count).collect();
        let buckets = Bucket::all(keys, shift, &counts);
        let bucket_of_bin =
            (0u32..).zip(&buckets).flat_map(|(at, of)| of.bins.clone().map(move |_| at));
        let bucket_of_bin = Vec::from_iter(bucket_of_bin);

        let total = buckets.last().map_or(0, |last| last.places.end);
        let (mut short_keys, mut firsts, mut seconds) =
            (zeroed_vec(total), zeroed_vec(total), zeroed_vec(total));
        let all = Columns { keys: &mut short_keys, firsts: &mut firsts, seconds: &mut seconds };
        parts.into_par_iter().zip(all.deal(&buckets, counts)).for_each(|(part, mut shares)| {
            for source in part {
                entries(source).for_each(|(key, first, second)| {
                    let (share, at) = &mut shares[bucket_of_bin[key as usize >> shift] as usize];
                    let place = std::mem::replace(at, *at + 1);
                    share.prefetch(place + AHEAD);
                    share.keys[place] = key as u16;
                    (share.firsts[place], share.seconds[place]) = (first, second);
                });
            }
        });

        let mut starts = vec![0; keys + 1];
        starts[keys] = total;
        let mut rest =
            Columns { keys: &mut short_keys, firsts: &mut firsts, seconds: &mut seconds };
        let mut later_starts = &mut starts[..];
        let jobs = Vec::from_iter(buckets.iter().map(|bucket| {
            (bucket, rest.take(bucket.places.len()), take(&mut later_starts, bucket.keys.len()))
        }));
        jobs.into_par_iter().for_each(|(bucket, columns, starts)| columns.sort(bucket, starts));
        Self { starts, firsts, seconds }
    }

    /// Where a key's values are in the columns.
    #[inline(always)]
    pub fn places(&self, key: usize) -> Range<usize> {
        self.starts[key]..self.starts[key + 1]
    }
}

/// Sorts the values for `0..count` stably. `entry` gives a value's key, which is below `keys`, and
/// the value.
pub fn sorted_by_key<T: Zeroable + Copy + Send>(
    keys: usize,
    count: usize,
    entry: impl Fn(usize) -> (u32, T) + Sync,
) -> Vec<T> {
    Grouped::new(keys, count, |at| once(entry(at)).map(|(key, value)| (key, value, ()))).firsts
}

/// Some consecutive keys, with their bins and the places of their values.
struct Bucket {
    keys: Range<usize>,
    bins: Range<usize>,
    places: Range<usize>,
}

impl Bucket {
    /// Divides the keys, given each part's `counts` for bins of `2^shift` keys.
    fn all(keys: usize, shift: u32, counts: &[Vec<usize>]) -> Vec<Self> {
        let mut totals = vec![0; keys.div_ceil(1 << shift)];
        for counts in counts {
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        let room = (totals.iter().sum::<usize>() / BUCKETS).max(SMALL_BUCKET);
        let (mut buckets, mut end) = (Vec::<Self>::new(), 0);
        for (bin, total) in totals.into_iter().enumerate() {
            let (keys, places) = (bin << shift..keys.min((bin + 1) << shift), end..end + total);
            end = places.end;
            match buckets.last_mut() {
                Some(last)
                    if end - last.places.start <= room
                        && keys.end - last.keys.start <= WIDEST_BUCKET =>
                {
                    (last.keys.end, last.bins.end, last.places.end) = (keys.end, bin + 1, end)
                }
                _ => buckets.push(Self { keys, bins: bin..bin + 1, places }),
            }
        }
        buckets
    }
}

/// Some consecutive places of both columns, with the lowest 16 bits of their keys.
struct Columns<'a, A, B> {
    keys: &'a mut [u16],
    firsts: &'a mut [A],
    seconds: &'a mut [B],
}

impl<A: Copy, B: Copy> Columns<'_, A, B> {
    /// Removes the first `count` places, and returns them.
    fn take(&mut self, count: usize) -> Self {
        Self {
            keys: take(&mut self.keys, count),
            firsts: take(&mut self.firsts, count),
            seconds: take(&mut self.seconds, count),
        }
    }

    #[inline(always)]
    fn prefetch(&self, place: usize) {
        prefetch_at(self.keys, place);
        prefetch_at(self.firsts, place);
        prefetch_at(self.seconds, place);
    }

    /// Returns each part's share of each bucket, with a cursor at the share's start. `counts` has
    /// each part's number of values in each bin.
    fn deal(mut self, buckets: &[Bucket], counts: Vec<Vec<usize>>) -> Vec<Vec<(Self, usize)>> {
        let by_bucket = |counts: Vec<usize>| {
            Vec::from_iter(buckets.iter().map(|of| counts[of.bins.clone()].iter().sum::<usize>()))
        };
        let sizes: Vec<_> = counts.into_par_iter().map(by_bucket).collect();
        let mut rests = Vec::from_iter(buckets.iter().map(|of| self.take(of.places.len())));
        let shares = |sizes: Vec<usize>| {
            rests.iter_mut().zip(sizes).map(|(rest, size)| (rest.take(size), 0)).collect()
        };
        sizes.into_iter().map(shares).collect()
    }

    /// Sorts a bucket's values by key, and finds the `starts` of its keys, which must be zeros.
    fn sort(self, bucket: &Bucket, starts: &mut [usize]) {
        let offset = bucket.places.start;
        if let [only] = starts {
            return *only = offset;
        }
        let within = |key: &u16| usize::from(key.wrapping_sub(bucket.keys.start as u16));
        self.keys.iter().for_each(|key| starts[within(key)] += 1);
        let mut end = offset;
        for start in &mut *starts {
            end += *start;
            *start = end;
        }
        // Each key's cursor moves from the key's end back to its start.
        let (firsts, seconds) = (self.firsts.to_vec(), self.seconds.to_vec());
        for (key, (&first, &second)) in self.keys.iter().zip(firsts.iter().zip(&seconds)).rev() {
            let cursor = &mut starts[within(key)];
            *cursor -= 1;
            let place = *cursor - offset;
            (self.firsts[place], self.seconds[place]) = (first, second);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_sorted_stably_however_the_keys_are_spread() {
        let mut random = fastrand::Rng::with_seed(1);
        for (keys, count) in
            [(0, 0), (9, 0), (1, 700), (3, 60_000), (BINS + 1, 60_000), (300_007, 60_000)]
        {
            // The low keys are used most, and there are long runs of rare ones.
            let mut key = || (random.f64().powi(12) * keys as f64) as u32;
            let mut entries = Vec::from_iter((0..count).map(|at: u32| (key(), at, at as u8)));
            let sources = Vec::from_iter(entries.chunks(7));
            let grouped = Grouped::new(keys, sources.len(), |at| sources[at].iter().copied());
            entries.sort_unstable();
            let of_key = |key| grouped.places(key).map(move |place| (key as u32, place));
            let entry =
                |(key, place): (_, usize)| (key, grouped.firsts[place], grouped.seconds[place]);
            assert!((0..keys).flat_map(of_key).map(entry).eq(entries), "{keys} keys");
        }
    }
}
