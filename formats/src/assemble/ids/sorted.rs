//! Merges the integer ids and the others into one order, in parallel.

use std::fmt::NumBuffer;
use std::sync::atomic::{AtomicU32, Ordering};

use raisweep_common::store::Names;
use rayon::prelude::*;

use super::code::Code;
use super::integers::Integers;
use super::table::Entries;

/// The most ids that one task merges.
const TASK_IDS: usize = 1 << 13;

/// All ids, in the order of their bytes.
pub struct Sorted {
    pub names: Names,
    /// Each code's place among the names. The place of code 0 is at `zero`.
    places: Vec<AtomicU32>,
    zero: u32,
}

impl Sorted {
    pub(super) fn new(integers: &Integers, entries: &Entries) -> Self {
        let zero = entries.end();
        let places: Vec<AtomicU32> = bytemuck::zeroed_vec(zero as usize + integers.end());
        let (integers, others) = (integers.in_order(), entries.in_order());
        let mut stretches = Vec::new();
        Stretch { first: 0, integers: &integers, others: &others }.divide(entries, &mut stretches);
        let merge = |stretch: Stretch| {
            let mut names = Names::default();
            stretch.merge(entries, |Code(code), name| {
                let place = stretch.first as u32 + names.count();
                places[zero.wrapping_add(code) as usize].store(place, Ordering::Relaxed);
                names.push(name);
            });
            names
        };
        let names = Names::concat(stretches.into_par_iter().map(merge).collect());
        Self { names, places, zero }
    }

    /// The function from a code to its place.
    #[inline]
    pub fn places(&self) -> impl Fn(Code) -> u32 {
        let (places, zero) = (&self.places[..], self.zero);
        move |Code(code)| places[zero.wrapping_add(code) as usize].load(Ordering::Relaxed)
    }
}

/// Ids that are consecutive in id order, from the place `first` on. Each list is in that order.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    first: usize,
    integers: &'a [u32],
    /// The tables' entries.
    others: &'a [u32],
}

impl Stretch<'_> {
    /// Halves the stretch until its parts are short enough for a task, and lists them in order.
    fn divide(self, entries: &Entries, parts: &mut Vec<Self>) {
        let Self { first, integers, others } = self;
        if integers.len() + others.len() <= TASK_IDS {
            return parts.push(self);
        }
        let mut digits = NumBuffer::new();
        let middle = match integers.len() > others.len() {
            true => integers[integers.len() / 2].format_into(&mut digits).as_bytes(),
            false => entries.name(others[others.len() / 2]),
        };
        let is_early =
            |integer: &u32| integer.format_into(&mut NumBuffer::new()).as_bytes() < middle;
        let integers = integers.split_at(integers.partition_point(is_early));
        let others = others.split_at(others.partition_point(|&entry| entries.name(entry) < middle));
        Self { first, integers: integers.0, others: others.0 }.divide(entries, parts);
        let first = first + integers.0.len() + others.0.len();
        Self { first, integers: integers.1, others: others.1 }.divide(entries, parts);
    }

    /// Visits each id's code and text, in id order.
    fn merge(self, entries: &Entries, mut visit: impl FnMut(Code, &[u8])) {
        let (mut others, mut digits) =
            (entries.with_names(self.others).peekable(), NumBuffer::new());
        for &integer in self.integers {
            let name = integer.format_into(&mut digits).as_bytes();
            while let Some((entry, earlier)) = others.next_if(|&(_, other)| other < name) {
                visit(Code::of_entry(entry), earlier);
            }
            visit(Code(integer), name);
        }
        others.for_each(|(entry, name)| visit(Code::of_entry(entry), name));
    }
}
