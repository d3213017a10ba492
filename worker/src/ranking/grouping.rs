//! Groups values by their item, without missing the cache for each value.

use bytemuck::{Pod, zeroed_vec};

/// With many items, values first go to buckets of so many items.
const BUCKET: usize = 1 << 11;

/// With up to so many items, each value goes straight to its place.
const FEW_ITEMS: usize = 16 * BUCKET;

/// A stable counting sort of values by item, where each item's number of values is known.
pub struct Grouping<'a, T> {
    /// Item `i` gets the places `starts[i]..starts[i + 1]`.
    starts: &'a [usize],
    values: Vec<T>,
    /// Each value's item within its bucket. Empty with few items.
    items: Vec<u16>,
    /// The next free place of each bucket, or with few items, of each item.
    next: Vec<usize>,
}

impl<'a, T: Pod> Grouping<'a, T> {
    pub fn new(starts: &'a [usize]) -> Self {
        let (count, has_buckets) = (starts[starts.len() - 1], starts.len() > FEW_ITEMS);
        let next = starts.iter().copied().step_by(if has_buckets { BUCKET } else { 1 }).collect();
        let items = zeroed_vec(if has_buckets { count } else { 0 });
        Self { starts, values: zeroed_vec(count), items, next }
    }

    /// Adds one value for each of `items`.
    #[inline(always)]
    pub fn add(&mut self, items: &[u32], value: T) {
        let (values, next) = (&mut self.values[..], &mut self.next[..]);
        let mut put = |group: usize| {
            let place = next[group];
            (values[place], next[group]) = (value, place + 1);
            place
        };
        if self.items.is_empty() {
            return items.iter().for_each(|&item| _ = put(item as usize));
        }
        for &item in items {
            self.items[put(item as usize / BUCKET)] = (item as usize % BUCKET) as u16;
        }
    }

    /// The values by item, and each item's in the order in which they were added.
    pub fn finish(mut self) -> Vec<T> {
        let mut unsorted = Vec::new();
        for first in (0..self.starts.len() - 1).step_by(BUCKET).filter(|_| !self.items.is_empty()) {
            let mut next = self.starts[first..self.starts.len().min(first + BUCKET + 1)].to_vec();
            let places = next[0]..next[next.len() - 1];
            self.values[places.clone()].clone_into(&mut unsorted);
            for (&value, &item) in unsorted.iter().zip(&self.items[places]) {
                self.values[next[usize::from(item)]] = value;
                next[usize::from(item)] += 1;
            }
        }
        self.values
    }
}

/// The start of each group, and then the end of the last, for groups of the given sizes.
pub fn starts_of(sizes: &[u32]) -> Vec<usize> {
    let mut end = 0;
    let ends = sizes.iter().map(|&size| {
        end += size as usize;
        end
    });
    [0].into_iter().chain(ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_sorted_stably_with_and_without_buckets() {
        let mut random = fastrand::Rng::with_seed(1);
        for items in [1, 50, FEW_ITEMS, FEW_ITEMS + BUCKET + 7] {
            let mut pairs = Vec::from_iter((0..90_000).map(|at| (random.u32(..items as u32), at)));
            let mut sizes = vec![0; items];
            pairs.iter().for_each(|&(item, _)| sizes[item as usize] += 1);
            let starts = starts_of(&sizes);
            let mut grouping = Grouping::<u32>::new(&starts);
            pairs.iter().for_each(|&(item, value)| grouping.add(&[item], value));
            pairs.sort_unstable();
            assert!(grouping.finish().into_iter().eq(pairs.iter().map(|pair| pair.1)));
        }
    }
}
