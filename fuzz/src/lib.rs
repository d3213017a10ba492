//! What both targets need: seeds, a file for the input, exports, and a working `-malloc_limit_mb`.

mod allocator;
pub mod seeds;

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use raisweep_common::Monitor;
use raisweep_formats::{Export, Format, Input, Options, Sink, is_catching_panics, split};
use tempfile::NamedTempFile;

/// Makes the calling thread the only one in rayon's pool, so that coverage is repeatable. Writes
/// the seeds, if `RAISWEEP_SEEDS` names a folder.
pub fn start(seeds: fn() -> Vec<Vec<u8>>) {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    // As in the command, a panic that becomes an error doesn't reach the hook, which would abort.
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !is_catching_panics() {
            abort(panic);
        }
    }));
    let Some(folder) = std::env::var_os("RAISWEEP_SEEDS") else { return };
    for (number, seed) in seeds().into_iter().enumerate() {
        std::fs::write(std::path::Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
    }
}

pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

pub fn silent_monitor() -> Monitor {
    Monitor::new(Arc::default(), |_| {})
}

/// Sends the rows in turn to two exports, in each format that `prune` has. Where that succeeds,
/// `check` gets the number of rows that were judged.
pub fn split_every_way(input: &Input, options: &Options, check: impl Fn(u64)) {
    for name in [None, Some("a.tsv"), Some("a.parquet")] {
        let seen = AtomicU64::new(0);
        let written = Format::choose(name.map(AsRef::as_ref), input, options).and_then(|format| {
            let exports = [(); 2].map(|()| Export { format, sink: Sink::Nowhere });
            split(input, options, exports.into(), &silent_monitor(), |_| {
                seen.fetch_add(1, Ordering::Relaxed) % 3 != 2
            })
        });
        if written.map_err(|error| error.to_string()).is_ok() {
            check(seen.into_inner());
        }
    }
}
