//! Hash tables that give each id an *entry*: its index in its table, and the table's number.
//!
//! Millions of ids don't fit the cache, so a look-up is a trip to memory. Short ids lie in the
//! table itself, which makes it one trip, and a batch's trips overlap.

use std::hint::black_box;
use std::sync::Mutex;

use raisweep_common::store::{Names, Pages};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::spellings::{Spelling, Spellings};

/// The number of tables. Each has a lock of its own, so that threads seldom wait.
const TABLES: usize = 64;
/// The fewest ids that repay a thread's waking.
const TASK_IDS: usize = 1 << 12;

/// An id as a table holds it. The low 96 bits have a short id with its length, or else a long id's
/// hash. The high 32 have a number that goes with the id. A key is never zero.
#[derive(Debug, Clone, Copy)]
struct Key(u128);

impl Key {
    const SHORT: usize = 11;
    const LONG_MARK: u128 = 0xff << 88;

    #[inline]
    fn new(text: &Spellings, id: Spelling) -> Self {
        Self(match id.len() {
            length @ ..=Self::SHORT => {
                u128::from_le_bytes(text.head(id)) & ((1 << (8 * length)) - 1)
                    | (length as u128) << 88
            }
            _ => u128::from(xxh3_64(text.get(id))) | Self::LONG_MARK,
        })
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

/// For each table, the keys that wait to be looked up, each numbered with its place in the batch.
pub struct Queue([Vec<Key>; TABLES]);

impl Default for Queue {
    fn default() -> Self {
        Self([const { Vec::new() }; TABLES])
    }
}

impl Queue {
    #[inline]
    pub fn push(&mut self, text: &Spellings, id: Spelling, place: usize) {
        let key = Key::new(text, id);
        self.0[key.hash() % TABLES].push(key.with_number(place as u32));
    }
}

/// A hash table with linear probing. Its keys are numbered with their index in `names`.
struct Table {
    slots: Pages<u128>,
    names: Names,
}

impl Default for Table {
    fn default() -> Self {
        Self { slots: Pages::zeroed(16), names: Names::default() }
    }
}

#[inline]
fn home(slots: &[u128], key: Key) -> usize {
    (key.hash() / TABLES) & (slots.len() - 1)
}

/// The key's slot, or the empty one where it belongs.
#[inline]
fn find(slots: &[u128], key: Key, is_same: impl Fn(u32) -> bool) -> usize {
    let mut at = home(slots, key);
    while let slot @ Key(1..) = Key(slots[at])
        && !(slot.matches(key) && is_same(slot.number()))
    {
        at = (at + 1) & (slots.len() - 1);
    }
    at
}

impl Table {
    /// Gives `take` each key's number, and the index of its id.
    #[inline]
    fn look_up<'t>(
        &mut self,
        keys: &[Key],
        spelling: impl Fn(usize) -> &'t [u8],
        mut take: impl FnMut(usize, u32),
    ) {
        self.make_room(keys.len());
        let (slots, names) = (&mut self.slots[..], &mut self.names);
        // Fetch all that will be compared at once, before a branch waits for each.
        let likeliest = |key: Key| Key(slots[home(slots, key)]).number();
        black_box(keys.iter().fold(0, |all, &key| all ^ likeliest(key)));
        if keys[0].is_long() && names.count() > 0 {
            let ends = |name: &[u8]| name[0] ^ name[name.len() - 1];
            black_box(keys.iter().fold(0, |all, &key| all ^ ends(names.get(likeliest(key)))));
        }
        for &key in keys {
            let place = key.number() as usize;
            let at =
                find(slots, key, |index| !key.is_long() || names.get(index) == spelling(place));
            if slots[at] == 0 {
                slots[at] = key.with_number(names.count()).0;
                names.push(spelling(place));
            }
            take(place, Key(slots[at]).number());
        }
    }

    /// Keeps half of the slots free, even if so many ids are new.
    fn make_room(&mut self, ids: usize) {
        let needed = 2 * (self.names.count() as usize + ids);
        if needed > self.slots.len() {
            let old = std::mem::replace(&mut self.slots, Pages::zeroed(needed.next_power_of_two()));
            let slots = &mut self.slots[..];
            // A page that is read before it is written would be faulted in twice.
            black_box(&mut *slots).fill(0);
            for &key in old.iter().filter(|&&key| key != 0) {
                slots[find(slots, Key(key), |_| false)] = key;
            }
        }
    }
}

pub struct Tables([Mutex<Table>; TABLES]);

impl Default for Tables {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

impl Tables {
    /// Empties the queue, and gives `take` each id's place in the batch, and its entry.
    #[inline]
    pub fn look_up<'t>(
        &self,
        Queue(queue): &mut Queue,
        spelling: impl Fn(usize) -> &'t [u8],
        mut take: impl FnMut(usize, u32),
    ) {
        // Threads start at different tables, so that they don't queue.
        let thread = rayon::current_thread_index().unwrap_or(0);
        let first = thread * TABLES / rayon::current_num_threads();
        for number in (first..TABLES).chain(0..first) {
            if !queue[number].is_empty() {
                let mut table = self.0[number].lock().expect("no reader panics");
                let take = |place, index| take(place, entry(number, index));
                table.look_up(&queue[number], &spelling, take);
                queue[number].clear();
            }
        }
    }

    pub fn into_entries(self) -> Entries {
        let names = |table: Mutex<Table>| table.into_inner().expect("no reader panics").names;
        // Freeing a large table's slots takes a while.
        Entries(self.0.into_par_iter().with_min_len(TABLES / 8).map(names).collect())
    }
}

#[inline]
fn entry(table: usize, index: u32) -> u32 {
    index * TABLES as u32 + table as u32
}

/// The ids of all tables.
pub struct Entries(Vec<Names>);

impl Entries {
    /// A number above every entry.
    pub fn end(&self) -> u32 {
        entry(0, self.0.iter().map(Names::count).fold(0, u32::max))
    }

    #[inline]
    pub fn name(&self, entry: u32) -> &[u8] {
        self.0[entry as usize % TABLES].get(entry / TABLES as u32)
    }

    /// All entries, in the order of their ids' bytes.
    pub fn in_order(&self) -> Vec<u32> {
        let mut keys = Pages::zeroed(self.0.iter().map(|names| names.count() as usize).sum());
        if keys.is_empty() {
            return Vec::new();
        }
        let mut rest = &mut keys[..];
        let parts = self.0.iter().map(|names| rest.split_off_mut(..names.count() as usize));
        Vec::from_iter(parts.flatten()).into_par_iter().enumerate().for_each(|(table, keys)| {
            keys.iter_mut().zip(0..).for_each(|(key, index)| *key = entry(table, index).into());
        });
        self.sort(&mut keys, 0);
        keys.par_iter().with_min_len(TASK_IDS).map(|&key| key as u32).collect()
    }

    /// Each of the `entries` with its id.
    pub fn with_names(&self, entries: &[u32]) -> impl Iterator<Item = (u32, &[u8])> {
        entries.chunks(64).flat_map(|entries| {
            // Fetch some names at once, before the caller waits for each.
            black_box(entries.iter().fold(0, |all, &entry| all ^ self.name(entry)[0]));
            entries.iter().map(|&entry| (entry, self.name(entry)))
        })
    }

    /// Sorts entries, which are the low 32 bits of the keys, whose ids share `skipped` bytes.
    /// Above each entry go the id's next bytes and their count, which sort as the ids do.
    fn sort(&self, keys: &mut [u128], skipped: usize) {
        keys.par_iter_mut().with_min_len(TASK_IDS).for_each(|key| {
            let (rest, mut bytes) = (&self.name(*key as u32)[skipped..], [0; 16]);
            let count = rest.len().min(Key::SHORT);
            bytes[..count].copy_from_slice(&rest[..count]);
            *key = u128::from_be_bytes(bytes) | (count as u128) << 32 | u128::from(*key as u32);
        });
        keys.par_sort_unstable();
        let are_close = |a: &u128, b: &u128| a >> 32 == b >> 32;
        let sort_further = |close: &mut [u128]| {
            if close.len() > 1 {
                self.sort(close, skipped + Key::SHORT);
            }
        };
        match keys.len() < TASK_IDS {
            true => keys.chunk_by_mut(are_close).for_each(sort_further),
            false => keys.par_chunk_by_mut(are_close).for_each(sort_further),
        }
    }
}
