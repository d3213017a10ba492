//! What each batch of tasks cost, from which the benchmarks model a large cluster.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use raisweep_common::{Error, Result};
use rustix::time::{ClockId, clock_gettime};

/// Names the file to which a worker appends. Without it, nothing is written.
const VARIABLE: &str = "RAISWEEP_BATCH_LOG";

/// Runs `work`, and logs a line with `first_task` and the CPU seconds that this thread took.
pub fn logged<T>(first_task: usize, work: impl FnOnce() -> T) -> Result<T> {
    let Some(path) = std::env::var_os(VARIABLE) else { return Ok(work()) };
    let start = clock_gettime(ClockId::ThreadCPUTime);
    let result = work();
    let spent = clock_gettime(ClockId::ThreadCPUTime) - start;
    let line = format!("{first_task} {}.{:09}\n", spent.tv_sec, spent.tv_nsec);
    let file = File::options().append(true).create(true).open(&path);
    let written = file.and_then(|mut file| file.write_all(line.as_bytes()));
    written.map(|()| result).map_err(Error::io("write", Path::new(&path)))
}
