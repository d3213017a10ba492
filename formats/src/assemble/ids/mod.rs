//! Numbers ids as they are read, and puts them in id order at the end.
//!
//! An id that is a small [integer](integers) is its own code. Any other id gets a code from a
//! hash [table].

mod column;
mod integers;
mod spellings;
mod table;

use std::fmt::NumBuffer;
use std::sync::Mutex;

use raisweep_common::store::{Names, Pages};

pub use self::column::ColumnNumbers;
use self::integers::Integers;
pub use self::spellings::{Spelling, Spellings};
use self::table::{Queue, Tables};

/// An id's provisional number, which may vary from run to run. Integers count up from 0, and the
/// tables' entries count down from -1, so that the codes in use lie close together.
#[derive(Debug, Clone, Copy, Default)]
pub struct Code(pub u32);

impl Code {
    fn of_entry(entry: u32) -> Self {
        Self(!entry)
    }
}

/// All ids of one kind.
#[derive(Default)]
pub struct Interner {
    integers: Mutex<Integers>,
    tables: Tables,
}

/// One thread's way into an [`Interner`], which has the ids once the coder is [finished](Self::finish).
pub struct Coder<'i> {
    interner: &'i Interner,
    integers: Integers,
    queue: Queue,
}

impl<'i> Coder<'i> {
    pub fn new(interner: &'i Interner) -> Self {
        Self { interner, integers: Integers::default(), queue: Queue::default() }
    }

    /// Gives `take` the place of each of the ids, and its code, in any order.
    #[inline]
    pub fn code(&mut self, text: &Spellings, ids: &[Spelling], mut take: impl FnMut(usize, Code)) {
        for (at, &id) in ids.iter().enumerate() {
            match integers::parse(text, id) {
                Some(integer) => {
                    self.integers.insert(integer);
                    take(at, Code(integer));
                }
                None => self.queue.push(text, id, at),
            }
        }
        let spelling = |at: usize| text.get(ids[at]);
        let take = |at, entry| take(at, Code::of_entry(entry));
        self.interner.tables.look_up(&mut self.queue, spelling, take);
    }

    pub fn finish(self) {
        self.interner.integers.lock().expect("no reader panics").add(self.integers);
    }
}

impl Interner {
    pub fn sort(self) -> Sorted {
        let integers = self.integers.into_inner().expect("no reader panics");
        let entries = self.tables.into_entries();
        let (mut names, zero) = (Names::default(), entries.end());
        let mut places = Pages::zeroed(zero as usize + integers.end());
        let mut add = |Code(code), name: &[u8]| {
            places[zero.wrapping_add(code) as usize] = names.count();
            names.push(name);
        };

        let mut others = entries.in_order().peekable();
        let mut digits = NumBuffer::new();
        for integer in integers.in_order() {
            let name = integer.format_into(&mut digits).as_bytes();
            while let Some((entry, earlier)) = others.next_if(|&(_, other)| other < name) {
                add(Code::of_entry(entry), earlier);
            }
            add(Code(integer), name);
        }
        others.for_each(|(entry, name)| add(Code::of_entry(entry), name));
        Sorted { names, places, zero }
    }
}

/// All ids, in the order of their bytes.
pub struct Sorted {
    pub names: Names,
    /// Each code's place among the names. The place of code 0 is at `zero`.
    places: Pages<u32>,
    zero: u32,
}

impl Sorted {
    /// The function from a code to its place.
    #[inline]
    pub fn places(&self) -> impl Fn(Code) -> u32 {
        let (places, zero) = (&self.places[..], self.zero);
        move |Code(code)| places[zero.wrapping_add(code) as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn id() -> impl Strategy<Value = Vec<u8>> {
        let prefixed = |tail: Vec<u8>| [&[b'x'; 20][..], &tail].concat();
        prop_oneof![
            vec(select(&[0, b'0', 0xff][..]), 1..20),
            vec(select(&b"0119/:"[..]), 1..10),
            vec(select(&[0, b'x'][..]), 0..20).prop_map(prefixed),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default()
        })]

        #[test]
        fn ids_come_back_as_spelled_and_in_order(batches in vec(vec(id(), 0..4000), 1..4)) {
            let (interner, mut codes) = (Interner::default(), Vec::new());
            for batch in &batches {
                let (mut coder, mut text) = (Coder::new(&interner), Spellings::default());
                let ids = Vec::from_iter(batch.iter().map(|id| text.push_pair(b"1", id)));
                let first = codes.len();
                codes.resize(first + ids.len(), Code(0));
                coder.code(&text, &ids, |at, code| codes[first + at] = code);
                coder.finish();
            }
            let sorted = interner.sort();
            for (id, code) in batches.concat().iter().zip(codes) {
                prop_assert_eq!(sorted.names.get(sorted.places()(code)), id);
            }
            prop_assert!((1..sorted.names.count()).all(|at| sorted.names.get(at - 1) < sorted.names.get(at)));
        }
    }
}
