//! Any bytes as a column store: as they are, and with the length and checksums put right.

#![no_main]

use libfuzzer_sys::fuzz_target;
use raisweep_common::Result;
use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_formats::{Input, Options, read_timelines};
use raisweep_fuzz::{file_of, seeds, silent_monitor, split_every_way, start};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const HASH: std::ops::Range<usize> = 16..32;
const HEADER: usize = 120;
/// Up to this length, a column has one checksum at most.
const LONGEST_COLUMN: u64 = 1 << 16;

fuzz_target!(init: start(checked_seeds), |bytes: &[u8]| {
    for bytes in [Some(bytes), sealed(bytes).as_deref()].into_iter().flatten() {
        let _ = read_all(bytes).map_err(|error| error.to_string());
    }
});

fn checked_seeds() -> Vec<Vec<u8>> {
    let stores = seeds::stores();
    assert!(stores.iter().all(|store| sealed(store).as_ref() == Some(store)), "the format changed");
    stores
}

/// The file with the length, checksums and hash that its header and columns call for.
fn sealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let contents = bytes.get(HASH.end..HEADER)?;
    let word = |at: usize| u64::from_le_bytes(contents.as_chunks().0[at]);
    let [users, items, ratings, superseded, user_bytes, item_bytes] =
        [0, 1, 2, 3, 9, 10].map(|at| word(at).min(LONGEST_COLUMN));
    let (by_user, by_item) = (8 * (users + 1), 8 * (items + 1));
    let wide = [by_user, 8 * ratings, 24 * superseded, by_user, by_item];
    let lengths = wide.into_iter().chain([4 * ratings, 4 * ratings, user_bytes, item_bytes]);
    let lengths: Vec<_> = lengths.filter(|&length| length > 0).collect();
    if lengths.iter().any(|&length| length >= LONGEST_COLUMN) {
        return None;
    }

    let (mut file, mut start) = (bytes.to_vec(), HEADER + 8 * lengths.len());
    let checksums_end = start;
    file.resize(start + lengths.iter().sum::<u64>() as usize, 0);
    for (column, length) in lengths.into_iter().enumerate() {
        let checksum = xxh3_64(&file[start..][..length as usize]);
        file[HEADER + 8 * column..][..8].copy_from_slice(&checksum.to_le_bytes());
        start += length as usize;
    }
    let hash = xxh3_128(&file[HASH.end..checksums_end]);
    file[HASH].copy_from_slice(&hash.to_le_bytes());
    Some(file)
}

/// One damaged entry doesn't keep the others from being read.
fn read_all(bytes: &[u8]) -> Result<()> {
    let file = file_of(bytes);
    let store = Store::open(file.path())?;
    for user in (0..store.summary().users as u32).map(UserId) {
        let _ = (store.length(user), store.times(user), store.history(user), store.user_name(user));
    }
    for item in (0..store.summary().items as u32).map(ItemId) {
        let _ = store.item_name(item);
    }
    let _ = (store.superseded(), store.content_hash(), store.serialise(|_| Ok(())));
    let (input, mut options) = (Input::open(&[file.path()], true)?, Options::default());
    split_every_way(&input, &options, |_| {});
    read_timelines(&input, &options, &silent_monitor())?;
    options.set("where", "rating>1").unwrap();
    read_timelines(&input, &options, &silent_monitor()).map(drop)
}
