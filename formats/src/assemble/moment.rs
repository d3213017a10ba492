//! The order of a history: by time, then by the hash of `user TAB item`.
//!
//! With the hash, neither the order of the rows nor that of the items' ids, which tracks
//! popularity, decides which of several simultaneous ratings is hidden.

use bytemuck::{Pod, Zeroable};
use raisweep_common::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

/// What stands between the user and the item in the text that is hashed.
pub const BETWEEN: u8 = b'\t';
const HASH_BITS: u32 = 16;

/// A row's time above the first bits of its hash, which orders nearly all of a history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Moment(i64);

impl Moment {
    /// A moment that still lacks its hash.
    #[inline]
    pub fn new(time: Timestamp) -> Self {
        Self(time.0 << HASH_BITS)
    }

    #[inline]
    pub fn with_hash(self, hash: u64) -> Self {
        Self(self.0 | (hash >> (64 - HASH_BITS)) as i64)
    }

    #[inline]
    pub fn time(self) -> Timestamp {
        Timestamp(self.0 >> HASH_BITS)
    }

    /// How far the moment lies before a later one.
    #[inline]
    pub fn age(self, later: Self) -> u64 {
        later.0.wrapping_sub(self.0) as u64
    }
}

/// [`hash_of_pair`](raisweep_common::store::hash_of_pair), from the joined text `user TAB item`.
#[inline(always)]
pub fn hash(pair: &[u8]) -> u64 {
    xxh3_64(pair)
}
