//! A worker's session with one coordinator: the heartbeat, fetching data, and running tasks.
//!
//! Only the heartbeat decides whether the coordinator is still there. All other calls are repeated
//! until they succeed, or the heartbeat stops them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use raisweep_common::store::{Store, Summary};
use raisweep_common::{
    Assignment, Error, Goal, ModelKind, Monitor, Result, SideData, TaskResult, Trial,
};
use raisweep_files::WholeFile;
use raisweep_proto::wire::{
    self, Ask, Beat, Delivery, Ending, Failure, Farewell, Job, Piece, Want, delivery,
};
use raisweep_proto::{Invalid, JoinFile, MOST_RESULT_BYTES, PIECE_BYTES};

use super::cache::Cache;
use super::join::{Joiner, gave_up};
use super::link::{Client, Link, PATIENCE, RETRY, within};
use crate::{Models, TaskSource, TrialJob, WorkerPool, WorkerResources, cpu_seconds};

/// Why a session ended without an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Done,
    /// The coordinator was replaced, or our copy of the data must be.
    JoinAgain,
}

pub struct Session<'a> {
    link: Link,
    /// The number that the coordinator gave this worker.
    worker: u32,
    joiner: &'a Joiner<'a>,
    /// Stopped as soon as either the heartbeat or the work ends, so that the other ends too.
    monitor: Monitor,
}

impl<'a> Session<'a> {
    pub fn new(link: Link, worker: u32, joiner: &'a Joiner, monitor: &Monitor) -> Self {
        monitor.note(format!("Joined the sweep at {}", link.ticket.address));
        Self { link, worker, joiner, monitor: monitor.child() }
    }

    pub fn run(&self, job: Job, cache: &mut Cache, resources: WorkerResources) -> Result<End> {
        let (worked, heard) = std::thread::scope(|scope| {
            let heart = scope.spawn(|| {
                let heard = self.beat_until_end();
                self.monitor.stop();
                heard
            });
            let worked = self.work(job, cache, resources);
            self.monitor.stop();
            (worked, heart.join().expect("the heartbeat doesn't panic"))
        });
        let (Err(Error::Interrupted), Err(error)) = (&heard, worked) else { return heard };

        // Unless the worker says that it leaves, its tasks are only reassigned when its lease runs out.
        let farewell = Farewell { from: Some(self.beat()), cause: error.to_string() };
        let leave =
            async |mut client: Client| within(Duration::from_secs(1), client.leave(farewell)).await;
        let _ = self.link.call(&Monitor::default(), leave);
        match &error {
            Error::Store { path, .. } if cache.suspect(path) => {
                self.monitor
                    .note(format!("{} is damaged; fetching the data again", path.display()));
                Ok(End::JoinAgain)
            }
            _ => Err(error),
        }
    }

    fn beat(&self) -> Beat {
        Beat { worker: self.worker, cpu_seconds: cpu_seconds() }
    }

    fn beat_until_end(&self) -> Result<End> {
        let Self { link, joiner, monitor, .. } = self;
        let mut lost_since: Option<Instant> = None;
        loop {
            let beat =
                async |mut client: Client| within(PATIENCE, client.heartbeat(self.beat())).await;
            let status = match link.call(monitor, beat)?.map(|pulse| pulse.ending) {
                Ok(None) => {
                    if lost_since.take().is_some() {
                        monitor.note("The coordinator is back");
                    }
                    continue;
                }
                Ok(Some(Ending { failure: None })) => return Ok(End::Done),
                Ok(Some(Ending { failure: Some(cause) })) => {
                    return Err(Error::Cluster(format!("the sweep failed: {cause}")));
                }
                Err(status) => status,
            };
            match JoinFile::read(joiner.join_file)? {
                Some(JoinFile::Finished) => return Ok(End::Done),
                Some(JoinFile::Running(ticket)) if ticket != link.ticket => {
                    return Ok(End::JoinAgain);
                }
                _ => {}
            }
            let cause = link.diagnose(&status).cause;
            let since = *lost_since.get_or_insert_with(|| {
                monitor.note(format!("Waiting: {cause}"));
                Instant::now()
            });
            if since.elapsed() >= joiner.wait {
                return Err(gave_up(since, &cause));
            }
            monitor.sleep(RETRY)?;
        }
    }

    fn work(&self, job: Job, cache: &mut Cache, resources: WorkerResources) -> Result<()> {
        cache.keep_only(&job.trials);
        let (mut trials, mut models, mut shards) = (Vec::<Trial>::new(), Vec::new(), Vec::new());
        for (place, sent) in (0..).zip(&job.trials) {
            let data = match trials.last().filter(|_| sent.has_data_of_previous) {
                Some(previous) => (Arc::clone(&previous.store), Arc::clone(&previous.side_data)),
                None => self.open(place, sent, cache)?,
            };
            let (plan, window, goal) = sent.checked().map_err(from_coordinator)?;
            let model = match goal {
                Goal::Recommend(_) => plan.model_for_lists(data.1.model()),
                _ if plan.ranker().is_some() => ModelKind::Ranker,
                _ => data.1.model(),
            };
            let trial = resources.pool.install(|| Trial::new(data, &plan, model, window, goal))?;
            models.push(Models::default());
            shards.push(sent.shards(trial.store.summary().users as u32).map_err(from_coordinator)?);
            trials.push(trial);
        }
        let tasks = Tasks { session: self, trials: &trials };
        let jobs = trials.iter().zip(&models).zip(&shards);
        let jobs = jobs.map(|((trial, models), shards)| TrialJob { trial, models, shards });
        WorkerPool::new(jobs.collect(), resources).run(&tasks, job.tasks as usize, &self.monitor)
    }

    /// Gets the store and the side data of the job's trial number `place`.
    fn open(
        &self,
        place: u32,
        sent: &wire::Trial,
        cache: &mut Cache,
    ) -> Result<(Arc<Store>, Arc<SideData>)> {
        let store = cache.open(sent, &self.monitor, |start| self.fetch(place, start))?;
        let side_data = match sent.has_side_data {
            true => self.fetch_side_data(place, store.summary())?,
            false => SideData::default(),
        };
        Ok((store.into(), side_data.into()))
    }

    /// Downloads a trial's store. Each attempt calls `start` for an empty file.
    fn fetch(&self, trial: u32, start: &dyn Fn() -> Result<WholeFile>) -> Result<WholeFile> {
        self.link.call_until_ok(&self.monitor, async |mut client| {
            let want = Want { worker: self.worker, trial, side_data: false };
            let mut pieces = client.fetch(want).await?.into_inner();
            let mut file = start();
            while let Ok(open) = &mut file
                && let Some(piece) = pieces.message().await?
            {
                file = open.append(&piece.bytes).and(file);
            }
            Ok(file)
        })?
    }

    fn fetch_side_data(&self, trial: u32, summary: &Summary) -> Result<SideData> {
        let bytes = self.link.call_until_ok(&self.monitor, async |mut client| {
            let want = Want { worker: self.worker, trial, side_data: true };
            let (mut pieces, mut bytes) = (client.fetch(want).await?.into_inner(), Vec::new());
            while let Some(piece) = pieces.message().await? {
                bytes.extend(piece.bytes);
            }
            Ok(bytes)
        })?;
        let side_data = wire::SideData::decode(&bytes[..]).map_err(|_| Invalid("side data"));
        side_data.and_then(|side_data| side_data.checked(summary)).map_err(from_coordinator)
    }
}

fn from_coordinator(Invalid(part): Invalid) -> Error {
    Error::Cluster(format!("the coordinator sent an invalid {part}"))
}

struct Tasks<'a> {
    session: &'a Session<'a>,
    trials: &'a [Trial],
}

impl TaskSource for Tasks<'_> {
    fn next(&self, thread: u32) -> Result<Option<Assignment>> {
        let Session { link, worker, monitor, .. } = self.session;
        let ask = async |mut client: Client| {
            within(2 * PATIENCE, client.next(Ask { worker: *worker, thread })).await
        };
        loop {
            let offer = link.call_until_ok(monitor, ask)?;
            if let Some(assignment) = offer.checked(self.trials).map_err(from_coordinator)? {
                return Ok(Some(assignment));
            }
        }
    }

    fn deliver(&self, id: usize, result: Result<TaskResult>) -> Result<()> {
        let Session { link, monitor, .. } = self.session;
        let failure =
            |cause: String, retryable| delivery::Result::Failure(Failure { cause, retryable });
        let encode = |result| {
            Delivery { from: Some(self.session.beat()), task: id as u64, result: Some(result) }
                .encode_to_vec()
        };
        let mut bytes = encode(match result {
            Ok(result) => (&result).into(),
            // Our copy of the data is at fault, not the task, which goes back when we leave.
            Err(error @ Error::Store { .. }) => return Err(error),
            Err(error) => failure(error.to_string(), !matches!(error, Error::Request(_))),
        });
        if bytes.len() > MOST_RESULT_BYTES {
            let cause = format!("its result is over {} MiB", MOST_RESULT_BYTES >> 20);
            bytes = encode(failure(cause, false));
        }
        link.call_until_ok(monitor, async |mut client| {
            let pieces: Vec<_> =
                bytes.chunks(PIECE_BYTES).map(|piece| Piece { bytes: piece.into() }).collect();
            client.submit(tokio_stream::iter(pieces)).await
        })?;
        Ok(())
    }
}
