//! Reads people's ratings files into the column store.

mod assemble;
mod delimited;

use std::path::Path;

use raisweep_common::store::Store;
use raisweep_common::{Monitor, Result};

pub use delimited::Layout;

/// Reads files that together make one dataset. Returns it with the layout of each file.
///
/// # Panics
///
/// Without any file.
pub fn read(paths: &[&Path], monitor: &Monitor) -> Result<(Store, Vec<Layout>)> {
    let collector = assemble::Collector::default();
    let layouts: Result<_> =
        paths.iter().map(|p| delimited::read(p, &collector, monitor)).collect();
    let layouts = layouts?;
    Ok((collector.finish(paths[0], monitor)?.into(), layouts))
}
