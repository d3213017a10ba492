//! What both targets need: seeds, a file for the input, and a working `-malloc_limit_mb`.

mod allocator;
pub mod seeds;

use std::io::Write;
use std::sync::Arc;

use raisweep_common::Monitor;
use tempfile::NamedTempFile;

/// Makes the calling thread the only one in rayon's pool, so that coverage is repeatable. Writes
/// the seeds, if `RAISWEEP_SEEDS` names a folder.
pub fn start(seeds: fn() -> Vec<Vec<u8>>) {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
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
