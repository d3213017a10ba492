//! The order of a history: by time, then by the hash of `user TAB item`.
//!
//! With the hash, neither the order of the rows nor that of the items' ids, which tracks
//! popularity, decides which of several simultaneous ratings is hidden.

use raisweep_common::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

/// No time is this many milliseconds from 1970. It is in the year 5138.
pub const TIME_LIMIT: u64 = 100_000_000_000_000;
const HASH_BITS: u32 = 16;

/// A rating's time above the first bits of its hash, which orders nearly all of a history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(i64);

impl Moment {
    #[inline]
    pub fn new(time: Timestamp, hash: u64) -> Self {
        Self(time.0 << HASH_BITS | (hash >> (64 - HASH_BITS)) as i64)
    }

    #[inline]
    pub fn time(self) -> Timestamp {
        Timestamp(self.0 >> HASH_BITS)
    }
}

#[derive(Default)]
pub struct PairHasher(Vec<u8>);

impl PairHasher {
    #[inline]
    pub fn hash(&mut self, user: &[u8], item: &[u8]) -> u64 {
        let Self(pair) = self;
        pair.clear();
        pair.extend_from_slice(user);
        pair.push(b'\t');
        pair.extend_from_slice(item);
        xxh3_64(pair)
    }
}
