//! Numbers ids as they are read, and puts them in id order at the end.
//!
//! An id that is a small [integer](integers) is its own code. Any other id gets a code from a
//! hash [table].

mod code;
mod column;
mod integers;
mod sorted;
mod spellings;
mod table;

use std::sync::Mutex;

pub use self::code::Code;
pub use self::column::ColumnNumbers;
use self::integers::Integers;
pub use self::sorted::Sorted;
pub use self::spellings::{Spelling, Spellings};
use self::table::{Queue, Tables};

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
        Sorted::new(&integers, &self.tables.into_entries())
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

    fn check(batches: &[Vec<Vec<u8>>]) {
        let (interner, mut codes) = (Interner::default(), Vec::new());
        for batch in batches {
            let (mut coder, mut text) = (Coder::new(&interner), Spellings::default());
            let ids = Vec::from_iter(batch.iter().map(|id| text.push_pair(b"1", id)));
            let first = codes.len();
            codes.resize(first + ids.len(), Code(0));
            coder.code(&text, &ids, |at, code| codes[first + at] = code);
            coder.finish();
        }
        let sorted = interner.sort();
        for (id, code) in batches.concat().iter().zip(codes) {
            assert_eq!(sorted.names.get(sorted.places()(code)), id);
        }
        assert!(
            (1..sorted.names.count()).all(|at| sorted.names.get(at - 1) < sorted.names.get(at))
        );
    }

    #[test]
    fn many_integers_and_other_ids_are_merged() {
        let spelled = |step: u64| (0..40_000).map(|at| (at * step).to_string().into()).collect();
        check(&[1, 249, 997].map(spelled));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default()
        })]

        #[test]
        fn ids_come_back_as_spelled_and_in_order(batches in vec(vec(id(), 0..4000), 1..4)) {
            check(&batches);
        }
    }
}
