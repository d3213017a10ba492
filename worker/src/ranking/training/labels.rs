//! Items, numbered by popularity.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::cast_slice;
use raisweep_common::store::ItemId;

use crate::simd::prefetch;

/// An item's place in the order of popularity on the full history, ties by id. Arrays by label keep
/// the items that are used most in few cache lines.
pub type Label = u32;

/// The labels of some items, which are either at hand or looked up as they are read.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    /// The labels, or with `by_id`, the items' ids.
    numbers: &'a [u32],
    by_id: Option<&'a [Label]>,
}

impl<'a> From<&'a [Label]> for Labels<'a> {
    #[inline(always)]
    fn from(labels: &'a [Label]) -> Self {
        Self { numbers: labels, by_id: None }
    }
}

impl<'a> Labels<'a> {
    /// The labels that `by_id` has for some items.
    #[inline(always)]
    pub fn of_ids(items: &'a [ItemId], by_id: &'a [Label]) -> Self {
        Self { numbers: cast_slice(items), by_id: Some(by_id) }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.numbers.len()
    }

    /// The labels at some places.
    #[inline(always)]
    pub fn at(self, places: Range<usize>) -> Self {
        Self { numbers: &self.numbers[places], ..self }
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Label> + 'a {
        let label = move |&number: &u32| self.by_id.map_or(number, |of| of[number as usize]);
        self.numbers.iter().map(label)
    }

    /// The labels side by side in memory.
    pub fn to_slice(self) -> Cow<'a, [Label]> {
        if self.by_id.is_some() { self.iter().collect() } else { self.numbers.into() }
    }

    #[inline(always)]
    pub fn prefetch(self) {
        prefetch(self.numbers);
    }

    /// Calls `visit` with each label as an index.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        match self.by_id {
            None => by_eights(self.numbers, |label| label, &mut visit),
            Some(by_id) => by_eights(self.numbers, |id| by_id[id as usize], &mut visit),
        }
    }
}

/// Reading eight labels at a time lets the CPU overlap the updates that `visit` makes to an array.
#[inline(always)]
fn by_eights(numbers: &[u32], label: impl Fn(u32) -> Label, visit: &mut impl FnMut(usize)) {
    let (eights, rest) = numbers.as_chunks::<8>();
    for &(mut eight) in eights {
        for number in &mut eight {
            *number = label(*number);
        }
        for label in eight {
            visit(label as usize);
        }
    }
    rest.iter().for_each(|&number| visit(label(number) as usize));
}
