//! Users and items: their ids as they were spelled, and their places in the order of those ids.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// The most bytes in an id. No id is empty.
pub const LONGEST_ID: usize = 1024;

/// A user's place in id order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct UserId(pub u32);

/// An item's place in id order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct ItemId(pub u32);

impl ItemId {
    /// For arrays with an entry per item.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Ids as they were spelled.
#[derive(Debug, Clone)]
pub struct Names {
    /// Name `n` is `bytes[starts[n]..starts[n + 1]]`.
    pub(super) starts: Vec<u64>,
    pub(super) bytes: Vec<u8>,
}

impl Default for Names {
    fn default() -> Self {
        Self { starts: vec![0], bytes: Vec::new() }
    }
}

impl Names {
    /// Joins lists of names end to end, in parallel.
    pub fn concat(parts: Vec<Self>) -> Self {
        let mut starts = vec![0; parts.iter().map(|part| part.count() as usize).sum::<usize>() + 1];
        let mut bytes = vec![0; parts.iter().map(|part| part.bytes.len()).sum()];
        let (mut later_ends, mut later_bytes, mut offset) = (&mut starts[1..], &mut bytes[..], 0);
        let copies = Vec::from_iter(parts.into_iter().map(|part| {
            let ends = later_ends.split_off_mut(..part.count() as usize).expect("the parts add up");
            let bytes = later_bytes.split_off_mut(..part.bytes.len()).expect("the parts add up");
            let first = offset;
            offset += bytes.len() as u64;
            (part, first, ends, bytes)
        }));
        copies.into_par_iter().for_each(|(part, first, ends, bytes)| {
            ends.iter_mut().zip(&part.starts[1..]).for_each(|(end, own)| *end = first + own);
            bytes.copy_from_slice(&part.bytes);
        });
        Self { starts, bytes }
    }

    /// Adds a name at the end.
    #[inline]
    pub fn push(&mut self, name: &[u8]) {
        self.bytes.extend_from_slice(name);
        self.starts.push(self.bytes.len() as u64);
    }

    /// The number of names.
    #[inline]
    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// The name at a place.
    #[inline]
    pub fn get(&self, place: u32) -> &[u8] {
        let place = place as usize;
        &self.bytes[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
}

/// The hash of `user TAB item`, which orders a user's simultaneous rows.
pub fn hash_of_pair(user: &[u8], item: &[u8]) -> u64 {
    xxh3_64(&[user, item].join(&b'\t'))
}
