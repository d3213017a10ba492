//! Waiting for a join file that leads to a coordinator.

use std::path::Path;
use std::time::{Duration, Instant};

use raisweep_common::{Error, Monitor, Result};
use raisweep_proto::JoinFile;
use raisweep_proto::wire::{Hello, Job};
use tokio::runtime::Handle;
use tonic::Code;

use super::link::{Client, Link, PATIENCE, RETRY, diagnose, within};
use crate::{Means, process_name};

/// A join file that is refused, or says that its sweep is done, gets this long to be replaced.
const GRACE: Duration = Duration::from_secs(3);
/// A worker that starts this soon after a sweep's end was late for it, not early for the next.
const RECENT: Duration = Duration::from_secs(120);

pub struct Lobby<'a> {
    pub join_file: &'a Path,
    pub wait: Duration,
    pub runtime: &'a Handle,
    pub has_joined: bool,
}

impl Lobby<'_> {
    /// Joins a sweep. `None` if it is already done.
    pub fn join(&mut self, means: Means, monitor: &Monitor) -> Result<Option<(Link, Job)>> {
        let hello = Hello {
            name: process_name(),
            backend: means.backend.to_string(),
            threads: means.threads,
        };
        let (start, file) = (Instant::now(), self.join_file.display());
        let (mut said, mut since, mut was_unfinished) = (String::new(), start, self.has_joined);
        loop {
            // What is in the way; how long that is borne; and whether it then counts as done.
            let contents = JoinFile::read(self.join_file)?;
            was_unfinished |= contents != Some(JoinFile::Finished);
            let (obstacle, limit, is_late) = match contents {
                None => (format!("there is no join file at {file}"), self.wait, false),
                Some(JoinFile::Finished) if was_unfinished => return Ok(None),
                Some(JoinFile::Finished) if self.is_recent() => {
                    (format!("the sweep of {file} has finished"), GRACE, true)
                }
                Some(JoinFile::Finished) => {
                    (format!("{file} is stale: its sweep finished earlier"), self.wait, false)
                }
                Some(JoinFile::Running(ticket)) => {
                    let link = Link::new(ticket, self.runtime).ok_or_else(|| Error::Data {
                        path: self.join_file.into(),
                        problem: "the address, certificate or secret is malformed".into(),
                    })?;
                    let join = async |mut client: Client| {
                        within(2 * PATIENCE, client.join(hello.clone())).await
                    };
                    match link.call(monitor, join)? {
                        Ok(job) => {
                            self.has_joined = true;
                            return Ok(Some((link, job)));
                        }
                        Err(status) if status.code() == Code::FailedPrecondition => {
                            return Err(Error::Cluster(status.message().into()));
                        }
                        Err(status) => {
                            let (cause, is_refused) = diagnose(&status, &link.ticket.address);
                            let limit =
                                if is_refused && !self.has_joined { GRACE } else { self.wait };
                            (format!("{cause}, so {file} may be stale"), limit, false)
                        }
                    }
                }
            };
            if obstacle != said {
                monitor.note(format!("Waiting: {obstacle}"));
                (said, since) = (obstacle, Instant::now());
            }
            if since.elapsed() >= limit || start.elapsed() >= self.wait {
                return if is_late { Ok(None) } else { Err(gave_up(start, &said)) };
            }
            monitor.sleep(RETRY)?;
        }
    }

    fn is_recent(&self) -> bool {
        let written = self.join_file.metadata().and_then(|about| about.modified());
        // A time in the future means that the clocks differ.
        written.is_ok_and(|time| time.elapsed().unwrap_or_default() < RECENT)
    }
}

pub fn gave_up(since: Instant, obstacle: &str) -> Error {
    Error::Cluster(format!("gave up after {}s: {obstacle}", since.elapsed().as_secs()))
}
