//! A worker process: it finds the coordinator through the join file, and works for it until the
//! sweep ends. If the coordinator is replaced, it joins the new one.

mod cache;
mod cache_entry;
mod join;
mod link;
mod session;

use std::path::Path;
use std::time::Duration;

use raisweep_common::{Error, Monitor, Result};

use self::cache::Cache;
use self::join::Joiner;
use self::session::{End, Session};
use crate::WorkerResources;

/// Works for the coordinator that the join file names, until its sweep is done.
///
/// `wait` is how long to keep trying without a coordinator. Data that is fetched from the
/// coordinator is kept permanently in `cache`. Without a `cache`, it is kept in a private temporary
/// folder while a worker uses it.
pub fn work_remotely(
    join_file: &Path,
    cache: Option<&Path>,
    wait: Duration,
    resources: WorkerResources,
    monitor: &Monitor,
) -> Result<()> {
    // Tasks run on other threads, so heartbeats never wait behind them.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let runtime = runtime.map_err(Error::no_threads)?;
    let joiner = Joiner { join_file, wait, runtime: runtime.handle(), has_joined: false };
    let result = work_until_done(joiner, Cache::new(cache), resources, monitor);
    // A look-up of the coordinator's name may still be under way.
    runtime.shutdown_background();
    result
}

fn work_until_done(
    mut joiner: Joiner,
    mut cache: Cache,
    resources: WorkerResources,
    monitor: &Monitor,
) -> Result<()> {
    while let Some((link, job)) = joiner.join(resources, monitor)? {
        let session = Session::new(link, job.worker, &joiner, monitor);
        if session.run(job, &mut cache, resources)? == End::Done {
            break;
        }
    }
    monitor.note("The sweep is done");
    Ok(())
}
