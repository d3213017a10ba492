//! Any bytes as a column store: as they are, and with the length and checksums put right.

#![no_main]

use std::num::NonZeroU32;
use std::sync::Arc;

use libfuzzer_sys::fuzz_target;
use raisweep_common::store::{ItemId, Store};
use raisweep_common::{Result, Splits, UserRows, Window};
use raisweep_formats::{Input, Options, read_as_log};
use raisweep_fuzz::{file_of, seeds, silent_monitor, split_every_way, start};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const VERSION: usize = 12;
const HASH: std::ops::Range<usize> = 16..32;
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
    let is_version_1 = *bytes.get(VERSION)? == 1;
    let header = HASH.end + 8 * if is_version_1 { 11 } else { 12 };
    let words = bytes.get(HASH.end..header)?.as_chunks().0;
    let word = |at: usize| words.get(at).map_or(0, |&word| u64::from_le_bytes(word));
    let [users, items, ratings, repeats, levels, user_bytes, item_bytes, off_scale] =
        [0, 1, 2, 3, 6, 9, 10, 11].map(|at| word(at).min(LONGEST_COLUMN));
    let (rows, third) =
        if is_version_1 { (ratings, 24 * repeats) } else { (ratings + repeats, 8 * off_scale) };
    let (by_user, by_item) = (8 * (users + 1), 8 * (items + 1));
    let wide = [by_user, 8 * rows, third, by_user, by_item];
    let lengths =
        wide.into_iter().chain([4 * rows, 4 * rows * levels.min(1), user_bytes, item_bytes]);
    let lengths: Vec<_> = lengths.filter(|&length| length > 0).collect();
    if lengths.iter().any(|&length| length >= LONGEST_COLUMN) {
        return None;
    }

    let (mut file, mut start) = (bytes.to_vec(), header + 8 * lengths.len());
    let checksums_end = start;
    file.resize(start + lengths.iter().sum::<u64>() as usize, 0);
    for (column, length) in lengths.into_iter().enumerate() {
        let checksum = xxh3_64(&file[start..][..length as usize]);
        file[header + 8 * column..][..8].copy_from_slice(&checksum.to_le_bytes());
        start += length as usize;
    }
    let hash = xxh3_128(&file[HASH.end..checksums_end]);
    file[HASH].copy_from_slice(&hash.to_le_bytes());
    Some(file)
}

/// One damaged entry doesn't keep the others from being read.
fn read_all(bytes: &[u8]) -> Result<()> {
    let file = file_of(bytes);
    let store = Arc::new(Store::open(file.path())?);
    let mut rows = UserRows::new(&store);
    for user in store.users() {
        let _ = (store.length(user), rows.load(user), store.history(user), store.user_name(user));
    }
    for item in (0..store.summary().items as u32).map(ItemId) {
        let _ = store.item_name(item);
    }
    let _ = (store.version_1_hash(), store.content_hash(), store.serialise(|_| Ok(())));
    let (start, end) = (store.summary().oldest, Some(store.summary().newest));
    for window in [Window::Whole, Window::Last(NonZeroU32::MIN), Window::Between { start, end }] {
        let Ok(splits) = Splits::new(Arc::clone(&store), window, end) else { continue };
        let highest = splits.scale().map_or(0, |scale| scale.levels as u32);
        for split in store.users().filter_map(|user| splits.get(user).ok()) {
            let mut levels = split.training.levels.iter().chain(split.hidden.levels);
            assert!(levels.all(|level| (1..=highest).contains(level)), "a level is off the scale");
        }
    }
    let (input, mut options) = (Input::open(&[file.path()], true)?, Options::default());
    split_every_way(&input, &options, |_| {});
    read_as_log(&input, &options, &silent_monitor())?;
    options.set("where", "rating>1").unwrap();
    read_as_log(&input, &options, &silent_monitor()).map(drop)
}
