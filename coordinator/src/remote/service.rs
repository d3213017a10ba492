//! The answers to workers' calls. `cluster.proto` says what each is for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use raisweep_common::{Error, Monitor, Result};
use raisweep_proto::wire::{
    self, Ask, Beat, Delivery, Ending, Failure, Farewell, Hello, Job, Offer, Piece, Pulse, Receipt,
    Want, coordinator_server, delivery,
};
use raisweep_proto::{Invalid, MOST_RESULT_BYTES, PIECE_BYTES};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use crate::Scheduled;
use crate::{Coordinator, WorkerRecord};

/// The longest that a call is held open while it waits for a task, or for the sweep to end.
const LONGEST_HOLD: Duration = Duration::from_secs(2);
/// How often a call that is held open checks again.
const POLL: Duration = Monitor::POLL_INTERVAL.saturating_mul(4);

type Answer<T> = Result<Response<T>, Status>;

#[derive(Clone)]
pub struct Service {
    coordinator: Arc<Coordinator>,
    job: Arc<Job>,
    hold: Duration,
}

/// Returns how the sweep ended, or `None` while it goes on. An interrupted sweep also gives `None`,
/// so that workers wait for it to be started again.
pub fn ending(coordinator: &Coordinator) -> Option<Ending> {
    let failure = coordinator.failure().as_ref().map(ToString::to_string);
    (failure.is_some() || coordinator.is_done()).then_some(Ending { failure })
}

/// Shortens text from a worker and replaces its control characters, so that it is safe to log.
fn sanitise(text: &str) -> String {
    text.chars().take(500).map(|letter| if letter.is_control() { '?' } else { letter }).collect()
}

impl Service {
    pub fn new(coordinator: &Arc<Coordinator>, lease: Duration) -> Result<Self> {
        let trials = &coordinator.work().trials;
        let message = |(place, of): (usize, &Scheduled)| {
            let previous = trials[..place].last();
            Ok(wire::Trial {
                has_data_of_previous: previous
                    .is_some_and(|previous| Arc::ptr_eq(&previous.trial.store, &of.trial.store)),
                ..wire::Trial::new(&of.trial, of.schedule.shards(), of.file.as_deref())?
            })
        };
        let trials = trials.iter().enumerate().map(message);
        let (trials, tasks) = (trials.collect::<Result<_>>()?, coordinator.task_count() as u64);
        let job = Arc::new(Job { worker: 0, trials, tasks });
        Ok(Self { coordinator: Arc::clone(coordinator), job, hold: LONGEST_HOLD.min(lease / 4) })
    }

    /// Renews a worker's lease, updates its record, and returns its number and name.
    fn renew_lease(
        &self,
        worker: u32,
        update: impl FnOnce(&mut WorkerRecord),
    ) -> Result<(usize, String), Status> {
        let (mut queue, worker) = (self.coordinator.queue(), worker as usize);
        let member =
            queue.members.get_mut(worker).ok_or_else(|| Status::not_found("no such worker"))?;
        update(&mut member.record);
        let name = member.record.name.clone();
        if queue.renew_lease(worker, Instant::now()) && self.coordinator.monitor.check().is_ok() {
            self.coordinator.monitor.note(format!("Worker {name} is back"));
        }
        Ok((worker, name))
    }

    /// Renews the sender's lease, and records its CPU time and the `bytes` that it sent.
    fn note_beat(&self, beat: Option<Beat>, bytes: usize) -> Result<(usize, String), Status> {
        let beat = beat.ok_or_else(|| Status::invalid_argument("no sender"))?;
        self.renew_lease(beat.worker, |record| {
            record.cpu_seconds = record.cpu_seconds.max(beat.cpu_seconds);
            record.bytes_out += bytes as u64;
        })
    }

    /// Polls `news` until it returns something, or the call has been held open for long enough.
    async fn hold<T>(&self, mut news: impl FnMut() -> Option<T>) -> Option<T> {
        let start = Instant::now();
        loop {
            let found = news();
            if found.is_some() || start.elapsed() >= self.hold {
                return found;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Checks a delivery, and merges it or counts it as a failure.
    fn take(&self, bytes: &[u8]) -> Result<(), Status> {
        let coordinator = &self.coordinator;
        let delivery =
            Delivery::decode(bytes).map_err(|_| Status::invalid_argument("not a delivery"))?;
        let (worker, name) = self.note_beat(delivery.from, bytes.len())?;
        let id = delivery.task as usize;
        if coordinator.queue().tasks_of(id).is_none() {
            return Err(Status::not_found("no such task"));
        }
        let checked = match delivery.result {
            Some(delivery::Result::Failure(failure)) => Err(failure),
            result => (result.ok_or(Invalid("kind")))
                .and_then(|result| coordinator.checked(id, result))
                .map_err(|Invalid(part)| Failure {
                    cause: format!("its result is invalid ({part})"),
                    retryable: true,
                }),
        };
        match checked {
            Ok(result) => coordinator.accept(worker, id, result),
            Err(failure) => self.fail(worker, &name, id, failure),
        }
        Ok(())
    }

    /// Counts a task's failure, and ends the sweep if the task can't be retried or has failed too
    /// often.
    fn fail(&self, worker: usize, name: &str, id: usize, Failure { cause, retryable }: Failure) {
        let what = format!("on worker {name}: {}", sanitise(&cause));
        let counted = self.coordinator.queue().fail(worker, id, Instant::now());
        let problem = match counted {
            _ if !retryable => format!("task {id} failed {what}"),
            Err(times) => format!("task {id} failed {times} times, the last {what}"),
            Ok(()) => return self.coordinator.monitor.note(format!("Task {id} failed {what}")),
        };
        self.coordinator.abort(Error::Cluster(problem));
    }
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Service {
    type FetchStream = ReceiverStream<Result<Piece, Status>>;

    async fn join(&self, request: Request<Hello>) -> Answer<Job> {
        let Hello { name, backend, threads } = request.into_inner();
        let record = WorkerRecord {
            name: sanitise(&name),
            backend: sanitise(&backend),
            threads,
            ..WorkerRecord::default()
        };
        self.coordinator.monitor.note(format!(
            "Worker {} joined (threads: {threads}, back end: {})",
            record.name, record.backend
        ));
        let worker = self.coordinator.queue().join(record, Some(Instant::now())) as u32;
        Ok(Job { worker, ..Job::clone(&self.job) }.into())
    }

    async fn heartbeat(&self, request: Request<Beat>) -> Answer<Pulse> {
        let (worker, _) = self.note_beat(Some(request.into_inner()), 0)?;
        let ending = self.hold(|| ending(&self.coordinator)).await;
        if ending.is_some() {
            self.coordinator.queue().leave(worker);
        }
        Ok(Pulse { ending }.into())
    }

    async fn fetch(&self, request: Request<Want>) -> Answer<Self::FetchStream> {
        let Want { worker, trial, side_data } = request.into_inner();
        let (worker, _) = self.renew_lease(worker, |_| {})?;
        if trial as usize >= self.job.trials.len() {
            return Err(Status::not_found("no such trial"));
        }
        let (pieces, stream) = tokio::sync::mpsc::channel(2);
        let coordinator = Arc::clone(&self.coordinator);
        tokio::task::spawn_blocking(move || {
            let send = |bytes: &[u8]| {
                coordinator.queue().members[worker].record.bytes_in += bytes.len() as u64;
                pieces
                    .blocking_send(Ok(Piece { bytes: bytes.into() }))
                    .map_err(|_| Error::Interrupted)
            };
            let trial = &coordinator.work().trials[trial as usize].trial;
            let sent = match side_data {
                true => wire::SideData::from(&*trial.side_data)
                    .encode_to_vec()
                    .chunks(PIECE_BYTES)
                    .try_for_each(send),
                false => trial.store.serialise(send),
            };
            if let Err(error @ Error::Store { .. }) = sent {
                coordinator.abort(error);
                let _ = pieces.blocking_send(Err(Status::data_loss("the store is damaged")));
            }
        });
        Ok(ReceiverStream::new(stream).into())
    }

    async fn next(&self, request: Request<Ask>) -> Answer<Offer> {
        let (Ask { worker, thread }, coordinator) = (request.into_inner(), &self.coordinator);
        let (worker, _) = self.renew_lease(worker, |_| {})?;
        let next = || {
            coordinator.monitor.check().ok()?;
            coordinator.queue().next(worker, thread, Instant::now())
        };
        let assignment = self.hold(next).await.map(|grant| coordinator.assignment(grant));
        let offer = assignment.as_ref().map(Offer::from).unwrap_or_default();
        coordinator.queue().members[worker].record.bytes_in += offer.encoded_len() as u64;
        Ok(offer.into())
    }

    async fn submit(&self, request: Request<Streaming<Piece>>) -> Answer<Receipt> {
        let (mut pieces, mut bytes) = (request.into_inner(), Vec::new());
        while let Some(piece) = pieces.message().await? {
            if bytes.len() + piece.bytes.len() > MOST_RESULT_BYTES {
                return Err(Status::resource_exhausted("the result is too large"));
            }
            bytes.extend(piece.bytes);
        }
        let service = self.clone();
        let taken = tokio::task::spawn_blocking(move || service.take(&bytes)).await;
        taken.unwrap_or_else(|_| {
            self.coordinator.abort(Error::Cluster(
                "merging a result crashed, which is a bug in raisweep".into(),
            ));
            Ok(())
        })?;
        Ok(Receipt {}.into())
    }

    async fn leave(&self, request: Request<Farewell>) -> Answer<Receipt> {
        let Farewell { from, cause } = request.into_inner();
        let (worker, name) = self.note_beat(from, 0)?;
        self.coordinator.queue().leave(worker);
        self.coordinator.monitor.note(format!("Worker {name} left: {}", sanitise(&cause)));
        Ok(Receipt {}.into())
    }
}
