//! Many short lists, stored end to end.

use std::ops::Range;

use bytemuck::{Zeroable, zeroed_vec};
use raisweep_common::Result;
use rayon::prelude::*;

use super::parts::{part_size, parts, take};
use crate::simd::prefetch_at;

/// A jagged array, with fewer than `2^32` values in all.
pub struct Jagged<T> {
    /// List `i` is `values[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Zeroable + Copy + Send + Sync> Jagged<T> {
    /// Makes `count` lists of known lengths. `fill` writes a list's values.
    pub fn with_lengths(
        count: usize,
        length: impl Fn(usize) -> usize + Sync,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Self {
        let measure = |part: Range<usize>| (part.len(), part.clone().map(&length).sum(), part);
        let parts = parts(count).into_par_iter().map(measure).collect();
        Self::from_parts(parts, |part, ends, values| {
            let mut start = 0;
            for (list, end) in part.zip(ends) {
                let places = start..start + length(list);
                (start, *end) = (places.end, places.end as u32);
                fill(list, &mut values[places]);
            }
        })
    }

    /// Makes a list of each source. `append` adds the list's values to the end of a vector.
    pub fn collect<S: Send>(
        sources: impl IndexedParallelIterator<Item = S>,
        append: impl Fn(S, &mut Vec<T>) -> Result<()> + Sync,
    ) -> Result<Self> {
        let size = part_size(sources.len());
        let add = |part: Result<(Vec<u32>, Vec<T>)>, source| {
            let (mut ends, mut values) = part?;
            append(source, &mut values)?;
            ends.push(values.len() as u32);
            Ok((ends, values))
        };
        let parts = sources.fold_chunks(size, || Ok(Default::default()), add);
        let parts = parts.map(|part| part.map(|part| (part.0.len(), part.1.len(), part)));
        Ok(Self::from_parts(parts.collect::<Result<_>>()?, |part, ends, values| {
            ends.copy_from_slice(&part.0);
            values.copy_from_slice(&part.1);
        }))
    }

    /// Joins parts, each given with its number of lists and its number of values. `write` gives a
    /// part's values, and where among them each of its lists ends.
    fn from_parts<P: Send>(
        parts: Vec<(usize, usize, P)>,
        write: impl Fn(P, &mut [u32], &mut [T]) + Sync,
    ) -> Self {
        let mut starts = vec![0; 1 + parts.iter().map(|part| part.0).sum::<usize>()];
        let mut values = zeroed_vec(parts.iter().map(|part| part.1).sum());
        let (mut later_ends, mut later_values) = (&mut starts[1..], &mut values[..]);
        let (mut jobs, mut offset) = (Vec::new(), 0);
        for (lists, size, part) in parts {
            jobs.push((part, take(&mut later_ends, lists), take(&mut later_values, size), offset));
            offset += size as u32;
        }
        jobs.into_par_iter().for_each(|(part, ends, values, offset)| {
            write(part, ends, values);
            ends.iter_mut().for_each(|end| *end += offset);
        });
        Self { starts, values }
    }
}

impl<T> Jagged<T> {
    /// The number of lists.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The values of all lists, one list after another.
    #[inline(always)]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values of all lists, one list after another.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// Where a list is among the [values](Self::values).
    #[inline(always)]
    pub fn places(&self, list: usize) -> Range<usize> {
        let ends = &self.starts[list..][..2];
        ends[0] as usize..ends[1] as usize
    }

    #[inline(always)]
    pub fn list(&self, list: usize) -> &[T] {
        &self.values[self.places(list)]
    }

    /// Prefetches the offset that [`Self::places`] reads.
    #[inline(always)]
    pub fn prefetch_start(&self, list: usize) {
        prefetch_at(&self.starts, list);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_keep_their_values_across_parts() {
        let values = |list: usize| (0..list % 4).map(move |at| 10 * list + at);
        for count in [0, 1, 3_000] {
            let fill = |list, own: &mut [usize]| own.copy_from_slice(&Vec::from_iter(values(list)));
            let append = |list, all: &mut Vec<usize>| {
                all.extend(values(list));
                Ok(())
            };
            let filled = Jagged::with_lengths(count, |list| list % 4, fill);
            for lists in [filled, Jagged::collect((0..count).into_par_iter(), append).unwrap()] {
                assert_eq!(lists.count(), count);
                assert!((0..count).all(|at| lists.list(at).iter().copied().eq(values(at))));
            }
        }
    }
}
