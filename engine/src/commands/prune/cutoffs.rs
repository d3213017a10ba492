//! Finds a user's cutoff by their id, in hash tables that are built in parallel.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use raisweep_formats::Cutoff;
use rayon::prelude::*;

/// The number of tables, each of which one thread builds.
const TABLES: usize = 64;

/// A user's id and their cutoff.
type Entry<'a> = (&'a [u8], Cutoff<'a>);

/// Picks an id's table by bits of its hash that the table itself doesn't use.
#[inline]
fn table_of(hash: u64) -> usize {
    (hash >> 40) as usize % TABLES
}

/// Some users' cutoffs, in a list for each table.
pub struct CutoffLists<'a> {
    hasher: RandomState,
    lists: Vec<Vec<Entry<'a>>>,
}

impl<'a> CutoffLists<'a> {
    /// All lists for one [`Cutoffs`] must have its hasher.
    pub fn new(hasher: &RandomState) -> Self {
        Self { hasher: hasher.clone(), lists: vec![Vec::new(); TABLES] }
    }

    pub fn push(&mut self, user: &'a [u8], cutoff: Cutoff<'a>) {
        self.lists[table_of(self.hasher.hash_one(user))].push((user, cutoff));
    }
}

/// The cutoff of each user who loses any row.
pub struct Cutoffs<'a> {
    hasher: RandomState,
    tables: Vec<HashTable<Entry<'a>>>,
}

impl<'a> Cutoffs<'a> {
    pub fn new(hasher: RandomState, parts: &[CutoffLists<'a>]) -> Self {
        let hash = |&(user, _): &Entry| hasher.hash_one(user);
        let table = |number: usize| {
            let lists = parts.iter().map(|part| &part.lists[number]);
            let mut table = HashTable::with_capacity(lists.clone().map(Vec::len).sum());
            for entry in lists.flatten() {
                table.insert_unique(hash(entry), *entry, hash);
            }
            table
        };
        let tables = (0..TABLES).into_par_iter().with_min_len(TABLES / parts.len().min(TABLES));
        Self { tables: tables.map(table).collect(), hasher }
    }

    #[inline]
    pub fn get(&self, user: &[u8]) -> Option<&Cutoff<'a>> {
        let hash = self.hasher.hash_one(user);
        self.tables[table_of(hash)].find(hash, |entry| entry.0 == user).map(|entry| &entry.1)
    }
}
