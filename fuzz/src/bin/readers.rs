//! Any bytes as a ratings file. The first two bytes choose options; `tail -c +3` leaves the file.
//!
//! libfuzzer-sys aborts from its panic hook. `start` keeps from that hook only the Parquet
//! library's panics that become errors, so any panic that a user would see is a crash here.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use raisweep_common::Result;
use raisweep_formats::{Input, Options, read, read_as_log};
use raisweep_fuzz::{file_of, seeds, silent_monitor, split_every_way, start};

fuzz_target!(init: start(seeds::ratings_files), |bytes: &[u8]| {
    if let [low, high, file @ ..] = bytes {
        let options = options(u16::from_le_bytes([*low, *high]).into());
        let _ = read_and_split(&options, file).map_err(|error| error.to_string());
    }
});

// Parquet's sizes are varints, and a longer one moves all that follows, so libFuzzer's own changes
// seldom make a huge one. This does, and takes the room from a little further on.
fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    const HUGE: [u8; 5] = [0xfe, 0xff, 0xff, 0xff, 0x07];
    let [odds, gap, high, low] = seed.to_le_bytes().map(usize::from);
    let (at, length) = ((high << 8 | low) % size.max(1), HUGE.len() + gap % 64);
    if odds >= 16 || at + length > size.min(most) {
        return fuzzer_mutate(bytes, size, most);
    }
    bytes[at..at + length].rotate_right(HUGE.len() - 1);
    bytes[at..at + HUGE.len()].copy_from_slice(&HUGE);
    size.min(most)
});

fn options(choice: usize) -> Options {
    let time = match choice >> 1 & 7 {
        0 => None,
        1 => Some(("time-format", "%d/%m/%Y %H:%M")),
        2 => Some(("time-format", "%Y-%m-%dT%H:%M:%S%.f%:z")),
        3 if choice >> 11 & 1 == 1 => Some(("time-unit", "excel")),
        unit => Some(("time-unit", ["d", "s", "ms", "us", "ns"][unit - 3])),
    };
    let columns = ["user=2,item=1", "user=1,item=5,rating=3,time=4", "user=note"]
        .get((choice >> 4 & 3).wrapping_sub(1))
        .map(|&columns| ("columns", columns));
    let skip = (choice & 1 == 1).then_some(("skip-bad-rows", "true"));
    let quote = ["double", "backslash", "none"]
        .get((choice >> 6 & 3).wrapping_sub(1))
        .map(|&quote| ("quote", quote));
    let conditions = ["rating>1", "time>=2020-01-02", "user!=bob\n5=,é", "note<b", "tags=1"]
        .get((choice >> 8 & 7).wrapping_sub(1))
        .map(|&conditions| ("where", conditions));
    let mut options = Options::default();
    for (key, text) in [time, columns, skip, quote, conditions].into_iter().flatten() {
        options.set(key, text).unwrap();
    }
    options
}

fn read_and_split(options: &Options, bytes: &[u8]) -> Result<()> {
    let (file, monitor) = (file_of(bytes), silent_monitor());
    let input = Input::open(&[file.path()], true)?;
    let stored = read(&input, options, &monitor).map_err(|error| error.to_string());
    let (_, summary, reading) = read_as_log(&input, options, &monitor)?;
    let _ = reading.to_string();
    let rows = summary.rows();
    if let Ok((store, _)) = stored {
        assert_eq!(*store.summary(), summary);
    }
    split_every_way(&input, options, |seen| assert_eq!(seen, rows, "the readings differ"));
    Ok(())
}
