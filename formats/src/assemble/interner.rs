//! Numbers ids as they are read, and puts them in id order at the end.
//!
//! Millions of ids don't fit the cache, so a look-up is a trip to memory. Short ids lie in the hash
//! table itself, which makes it one trip, and a batch's trips overlap.

use std::hint::black_box;

use raisweep_common::store::Names;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{PARTS, Parts};

/// The most bytes in an id.
pub const LONGEST_ID: usize = 1024;

/// An id's provisional number: its index in its part, and the part. It varies from run to run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Code(pub u32);

impl Code {
    pub fn new(part: usize, index: u32) -> Self {
        Self(index * PARTS as u32 + part as u32)
    }

    pub fn part(self) -> usize {
        self.0 as usize % PARTS
    }

    pub fn index(self) -> u32 {
        self.0 / PARTS as u32
    }
}

/// In the low 96 bits, a short id with its length, or else a long id's hash and length. The high
/// 32 are for a number that goes with it. Never zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Key(u128);

impl Key {
    const SHORT: usize = 11;
    const LONG_MARK: u128 = 0xff << 88;

    #[inline]
    fn new(id: &[u8]) -> Self {
        let length = id.len();
        // Overlapping reads of a fixed size are quicker than copying `length` bytes.
        let four = |at: usize| {
            u128::from(u32::from_le_bytes(id[at..at + 4].try_into().unwrap())) << (8 * at)
        };
        let one = |at: usize| u128::from(id[at]) << (8 * at);
        let bytes = match length {
            ..4 => one(0) | one(length / 2) | one(length - 1),
            4..8 => four(0) | four(length - 4),
            8..=Self::SHORT => four(0) | four(4) | four(length - 4),
            _ => return Self(u128::from(xxh3_64(id)) | (length as u128) << 64 | Self::LONG_MARK),
        };
        Self(bytes | (length as u128) << 88)
    }

    #[inline]
    fn is_long(self) -> bool {
        self.0 & Self::LONG_MARK == Self::LONG_MARK
    }

    #[inline]
    fn with_number(self, number: u32) -> Self {
        Self(self.0 << 32 >> 32 | u128::from(number) << 96)
    }

    #[inline]
    fn number(self) -> u32 {
        (self.0 >> 96) as u32
    }

    #[inline]
    fn matches(self, other: Self) -> bool {
        (self.0 ^ other.0) << 32 == 0
    }

    #[inline]
    fn hash(self) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let fold = |value: u64| {
            let product = u128::from(value) * u128::from(ODD);
            product as u64 ^ (product >> 64) as u64
        };
        fold(fold(self.0 as u64) ^ u64::from((self.0 >> 64) as u32)) as usize
    }
}

/// A batch of ids, and after [`Interner::intern`], their codes.
pub struct Ids {
    /// For each part, its ids' keys, each numbered with its place in the batch.
    keys: Vec<Vec<Key>>,
    /// For each id: until it is interned, where a long one starts in `long`.
    codes: Vec<Code>,
    long: Vec<u8>,
    last: Key,
}

impl Default for Ids {
    fn default() -> Self {
        Self { keys: vec![Vec::new(); PARTS], codes: Vec::new(), long: Vec::new(), last: Key(0) }
    }
}

impl Ids {
    #[inline]
    pub fn push(&mut self, id: &[u8]) {
        self.push_key(Key::new(id), id);
    }

    /// `false` if the id is the same as the last, and so wasn't pushed.
    #[inline]
    pub fn push_unless_last(&mut self, id: &[u8]) -> bool {
        let key = Key::new(id);
        let is_new = key != self.last || (key.is_long() && !self.long.ends_with(id));
        if is_new {
            self.last = key;
            self.push_key(key, id);
        }
        is_new
    }

    #[inline]
    fn push_key(&mut self, key: Key, id: &[u8]) {
        self.keys[key.hash() % PARTS].push(key.with_number(self.codes.len() as u32));
        self.codes.push(Code(self.long.len() as u32));
        if key.is_long() {
            self.long.extend_from_slice(id);
        }
    }

    pub fn codes(&self) -> &[Code] {
        &self.codes
    }

    /// The places of the ids that belong to a part.
    pub fn in_part(&self, part: usize) -> impl Iterator<Item = usize> {
        self.keys[part].iter().map(|key| key.number() as usize)
    }

    pub fn clear(&mut self) {
        self.keys.iter_mut().for_each(Vec::clear);
        self.codes.clear();
        self.long.clear();
        self.last = Key(0);
    }
}

/// One part's ids: a hash table with linear probing, whose keys are numbered with their index.
struct Table {
    slots: Vec<Key>,
    names: Names,
}

impl Default for Table {
    fn default() -> Self {
        Self { slots: vec![Key(0); 16], names: Names::default() }
    }
}

impl Table {
    #[inline]
    fn home(&self, key: Key) -> usize {
        (key.hash() / PARTS) & (self.slots.len() - 1)
    }

    /// The key's slot, or the empty one where it belongs.
    #[inline]
    fn find(&self, key: Key, is_same: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(key);
        while let slot @ Key(1..) = self.slots[at]
            && !(slot.matches(key) && is_same(slot.number()))
        {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// `long` starts with the id, if it is a long one.
    #[inline]
    fn index_of(&mut self, key: Key, long: &[u8]) -> u32 {
        let at = self.find(key, |index| !key.is_long() || long.starts_with(self.names.get(index)));
        match self.slots[at] {
            Key(0) => self.insert(at, key, long),
            found => found.number(),
        }
    }

    fn insert(&mut self, at: usize, key: Key, long: &[u8]) -> u32 {
        let (index, bytes) = (self.names.count(), key.0.to_le_bytes());
        self.names.push(match key.is_long() {
            true => &long[..usize::from((key.0 >> 64) as u16)],
            false => &bytes[..usize::from(bytes[Key::SHORT])],
        });
        self.slots[at] = key.with_number(index);
        if 2 * index as usize > self.slots.len() {
            let larger = vec![Key(0); 2 * self.slots.len()];
            for key in
                std::mem::replace(&mut self.slots, larger).into_iter().filter(|key| key.0 != 0)
            {
                let at = self.find(key, |_| false);
                self.slots[at] = key;
            }
        }
        index
    }
}

#[derive(Default)]
pub struct Interner(Parts<Table>);

impl Interner {
    /// Gives each of the ids its code.
    pub fn intern(&self, ids: &mut Ids) {
        for (part, mut table) in self.0.visit() {
            let keys = &ids.keys[part];
            // Fetch all the slots at once, before a branch waits for each.
            black_box(keys.iter().fold(0, |all, &key| all ^ table.slots[table.home(key)].number()));
            for &key in keys {
                let code = &mut ids.codes[key.number() as usize];
                let long = if key.is_long() { &ids.long[code.0 as usize..] } else { &[] };
                *code = Code::new(part, table.index_of(key, long));
            }
        }
    }

    pub fn sort(self) -> Sorted {
        let parts: Vec<_> = self.0.into_inner().into_iter().map(|table| table.names).collect();
        let name = |code: Code| parts[code.part()].get(code.index());
        // Each id's first twelve bytes, as a number that sorts as they do, above its code.
        let entry = |code: Code| {
            let mut bytes = [0; 16];
            bytes.iter_mut().zip(name(code)).take(12).for_each(|(to, from)| *to = *from);
            u128::from_be_bytes(bytes) | u128::from(code.0)
        };
        let of_part =
            |part: usize| (0..parts[part].count()).map(move |index| entry(Code::new(part, index)));
        let mut entries: Vec<_> = (0..PARTS).into_par_iter().flat_map_iter(of_part).collect();
        entries.par_sort_unstable();
        let is_close = |a: &u128, b: &u128| a >> 32 == b >> 32;
        entries.par_chunk_by_mut(is_close).filter(|close| close.len() > 1).for_each(|close| {
            close.par_sort_unstable_by_key(|&entry| name(Code(entry as u32)));
        });

        let codes: Vec<_> = entries.into_iter().map(|entry| Code(entry as u32)).collect();
        let spell = || {
            let mut names = Names::default();
            codes.iter().for_each(|&code| names.push(name(code)));
            names
        };
        let place = || {
            let most = parts.iter().map(Names::count).max().unwrap_or(0);
            let mut places = vec![0; most as usize * PARTS];
            codes.iter().zip(0..).for_each(|(code, place)| places[code.0 as usize] = place);
            places
        };
        let (names, places) = rayon::join(spell, place);
        Sorted { names, codes, places }
    }
}

/// All ids, in the order of their bytes.
pub struct Sorted {
    pub names: Names,
    pub codes: Vec<Code>,
    places: Vec<u32>,
}

impl Sorted {
    #[inline]
    pub fn place(&self, code: Code) -> u32 {
        self.places[code.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default()
        })]

        #[test]
        fn ids_come_back_as_spelled_and_in_order(
            batches in vec(vec(vec(prop::sample::select(&[0u8, b'0', 0xff][..]), 1..20), 0..4000), 1..4),
        ) {
            let (interner, mut ids, mut codes) = (Interner::default(), Ids::default(), Vec::new());
            for batch in &batches {
                batch.iter().for_each(|id| ids.push(id));
                interner.intern(&mut ids);
                codes.extend_from_slice(ids.codes());
                ids.clear();
            }
            let sorted = interner.sort();
            for (id, code) in batches.concat().iter().zip(codes) {
                prop_assert_eq!(sorted.names.get(sorted.place(code)), id);
            }
            prop_assert!((1..sorted.names.count()).all(|at| sorted.names.get(at - 1) < sorted.names.get(at)));
        }
    }
}
