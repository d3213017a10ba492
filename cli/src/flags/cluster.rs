//! The flags that spread a sweep over threads, processes and machines.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use raisweep_engine::{Interval, Listen, Part, Resources, Worker};

use super::counts::{ThreadsFlag, count};

#[derive(Debug, Args)]
#[command(next_help_heading = "Threads and machines (no result depends on them)")]
pub struct ClusterFlags {
    #[command(flatten)]
    threads: ThreadsFlag,
    /// Hand the tasks to workers, who connect here. Port 0 is any free one; `:0` is that on every
    /// network
    #[arg(long, value_name = "HOST:PORT", requires = "join_file")]
    listen: Option<String>,
    /// Write the address and the secret that workers need to this file
    #[arg(long, value_name = "FILE", requires = "listen")]
    join_file: Option<PathBuf>,
    /// The name or address by which workers reach this machine [default: the one listened on, or
    /// the host's name]
    #[arg(long, value_name = "HOST", requires = "listen")]
    advertise: Option<String>,
    /// Run tasks here too, beside the workers
    #[arg(long, value_name = "N", default_value_t = 0, requires = "listen")]
    local_threads: u32,
    /// Give a silent worker's tasks to others after this long
    #[arg(long, value_name = "TIME", value_parser = lease, default_value = "30s")]
    #[arg(requires = "listen")]
    lease: Duration,
    /// Give up after this long without any worker
    #[arg(long, value_name = "TIME", value_parser = time, default_value = "10min")]
    #[arg(requires = "listen")]
    wait: Duration,
}

/// The ways to split the work, which follow the [`ClusterFlags`].
#[derive(Debug, Args)]
pub struct SplitFlags {
    // The parser isn't told the default, since a flag that is absent must not override a plan file.
    #[arg(long, value_name = "N", value_parser = count, help = format!(
        "Split the candidate neighbours into parts, so that a worker holds only one at a time \
         [default: {}]",
        Resources::default().shards
    ))]
    shards: Option<NonZeroU32>,
    /// Choose the fewest shards with which a worker should stay within this size, such as 16G
    #[arg(long, value_name = "SIZE", value_parser = Resources::parse_memory)]
    memory: Option<u64>,
    /// Compute only this share into --out. The same command without --part merges the shares
    #[arg(long, value_name = "I/N", conflicts_with = "listen")]
    pub part: Option<Part>,
}

impl ClusterFlags {
    /// `planned` gives what no flag does.
    pub fn into_resources(self, split: SplitFlags, planned: Resources) -> Resources {
        let Self { threads, advertise, local_threads, lease, wait, .. } = self;
        let listen = |(address, join_file)| Listen {
            address,
            join_file,
            advertise,
            local_threads,
            lease,
            wait,
        };
        Resources {
            threads: threads.count.or(planned.threads),
            shards: split.shards.unwrap_or(planned.shards),
            memory: split.memory.or(planned.memory),
            listen: self.listen.zip(self.join_file).map(listen),
        }
    }
}

#[derive(Debug, Args)]
pub struct WorkerFlags {
    /// The sweep's --join-file
    #[arg(long, value_name = "FILE")]
    join: PathBuf,
    #[command(flatten)]
    threads: ThreadsFlag,
    /// Keep data that has to be streamed here, for later sweeps too [default: a private folder
    /// under $TMPDIR, and only while a worker uses the data]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Give up after this long without a coordinator
    #[arg(long, value_name = "TIME", value_parser = time, default_value = "5min")]
    wait: Duration,
}

impl WorkerFlags {
    pub fn into_worker(self) -> Worker {
        let Self { join, threads, cache, wait } = self;
        Worker { join_file: join, threads: threads.count, cache, wait }
    }
}

/// Like an interval, but a bare number means seconds.
fn time(text: &str) -> Result<Duration, String> {
    let unit = if text.ends_with(char::is_alphabetic) { "" } else { "s" };
    match format!("{text}{unit}").parse() {
        Ok(Interval(milliseconds)) => Ok(Duration::from_millis(milliseconds)),
        Err(_) => Err("write a time such as 30s, 10min or 2h".into()),
    }
}

fn lease(text: &str) -> Result<Duration, String> {
    Some(time(text)?).filter(|lease| lease.as_secs() >= 1).ok_or("a lease is 1s or more".into())
}
