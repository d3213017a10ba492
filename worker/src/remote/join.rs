//! Waiting for a join file that leads to a coordinator.

use std::path::Path;
use std::time::{Duration, Instant};

use raisweep_common::{Error, Monitor, Result};
use raisweep_proto::wire::{Hello, Job};
use raisweep_proto::{JoinFile, Ticket};
use tokio::runtime::Handle;
use tonic::Code;

use super::link::{Client, Diagnosis, Link, PATIENCE, RETRY, within};
use crate::{WorkerResources, process_name};

/// How long to wait for a new join file, if the present one's credentials are refused or its sweep
/// has just finished.
const GRACE: Duration = Duration::from_secs(3);
/// A worker that starts within this time of a sweep's end is taken to be late for that sweep,
/// rather than early for the next.
const RECENT: Duration = Duration::from_secs(120);

/// Finds a coordinator through the join file.
pub struct Joiner<'a> {
    pub join_file: &'a Path,
    /// How long to keep trying without a coordinator.
    pub wait: Duration,
    pub runtime: &'a Handle,
    pub has_joined: bool,
}

impl Joiner<'_> {
    /// Waits for a coordinator and joins its sweep. Returns `None` if the sweep is already done.
    pub fn join(
        &mut self,
        resources: WorkerResources,
        monitor: &Monitor,
    ) -> Result<Option<(Link, Job)>> {
        let (start, file) = (Instant::now(), self.join_file.display());
        let (mut said, mut since, mut was_unfinished) = (String::new(), start, self.has_joined);
        loop {
            let contents = JoinFile::read(self.join_file)?;
            was_unfinished |= contents != Some(JoinFile::Finished);
            // Why joining is impossible now, how long to wait for that to change, and whether the
            // sweep then counts as done.
            let (obstacle, limit, is_late) = match contents {
                None => (format!("there is no join file at {file}"), self.wait, false),
                Some(JoinFile::Finished) if was_unfinished => return Ok(None),
                Some(JoinFile::Finished) if self.is_recent() => {
                    (format!("the sweep of {file} has finished"), GRACE, true)
                }
                Some(JoinFile::Finished) => {
                    (format!("{file} is stale: its sweep finished earlier"), self.wait, false)
                }
                Some(JoinFile::Running(ticket)) => match self
                    .try_ticket(ticket, resources, monitor)?
                {
                    Ok(joined) => {
                        self.has_joined = true;
                        return Ok(Some(joined));
                    }
                    Err(Diagnosis { cause, is_refusal }) => {
                        let limit = if is_refusal && !self.has_joined { GRACE } else { self.wait };
                        (format!("{cause}, so {file} may be stale"), limit, false)
                    }
                },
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

    /// Tries once to join with a ticket. The outer error is fatal, and the inner one may pass with
    /// time.
    fn try_ticket(
        &self,
        ticket: Ticket,
        resources: WorkerResources,
        monitor: &Monitor,
    ) -> Result<Result<(Link, Job), Diagnosis>> {
        let link = Link::new(ticket, self.runtime).ok_or_else(|| {
            Error::data(self.join_file)("the address, certificate or secret is malformed".into())
        })?;
        let (name, backend) = (process_name(), resources.backend.to_string());
        let hello = Hello { name, backend, threads: resources.threads };
        let join = async |mut client: Client| within(2 * PATIENCE, client.join(hello)).await;
        match link.call(monitor, join)? {
            Ok(job) => Ok(Ok((link, job))),
            Err(status) if status.code() == Code::FailedPrecondition => {
                Err(Error::Cluster(status.message().into()))
            }
            Err(status) => Ok(Err(link.diagnose(&status))),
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
