//! The encrypted, authenticated connection to a coordinator.

use std::error::Error as _;
use std::io;
use std::time::Duration;

use raisweep_common::{Monitor, Result};
use raisweep_proto::wire::coordinator_client::CoordinatorClient;
use raisweep_proto::{MOST_RESULT_BYTES, PROTOCOL, PROTOCOL_KEY, SECRET_KEY, SERVER_NAME, Ticket};
use tokio::runtime::Handle;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};

/// The timeout for connecting. A connection that is silent for this long is also probed, and is
/// replaced if the probe takes as long again.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// The wait before a failed call is tried again.
pub const RETRY: Duration = Duration::from_millis(200);

pub type Client = CoordinatorClient<InterceptedService<Channel, Credentials>>;

/// Adds the secret and the protocol version to every request.
#[derive(Clone)]
pub struct Credentials(AsciiMetadataValue);

impl Interceptor for Credentials {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert(SECRET_KEY, self.0.clone());
        request.metadata_mut().insert(PROTOCOL_KEY, PROTOCOL.into());
        Ok(request)
    }
}

/// A gRPC client for one coordinator. It connects on its first call, and again whenever the
/// connection is lost.
pub struct Link {
    pub ticket: Ticket,
    client: Client,
    runtime: Handle,
}

impl Link {
    /// Prepares a link without connecting. Returns `None` if the ticket is malformed.
    pub fn new(ticket: Ticket, runtime: &Handle) -> Option<Self> {
        let _context = runtime.enter();
        let tls = ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(&ticket.certificate))
            .domain_name(SERVER_NAME)
            .timeout(PATIENCE);
        let channel = (Endpoint::from_shared(format!("https://{}", ticket.address)).ok()?)
            .tls_config(tls)
            .ok()?
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE)
            .connect_lazy();
        let mut secret: AsciiMetadataValue = ticket.secret.parse().ok()?;
        secret.set_sensitive(true);
        // A round's offer may name millions of users.
        let client = CoordinatorClient::with_interceptor(channel, Credentials(secret))
            .max_decoding_message_size(MOST_RESULT_BYTES);
        Some(Self { ticket, client, runtime: runtime.clone() })
    }

    /// Makes a call and blocks until it is answered, so it must not run on a tokio thread. The
    /// outer error means that `monitor` was stopped.
    pub fn call<T>(
        &self,
        monitor: &Monitor,
        call: impl AsyncFnOnce(Client) -> Result<T, Status>,
    ) -> Result<Result<T, Status>> {
        self.runtime.block_on(async {
            let mut call = std::pin::pin!(call(self.client.clone()));
            loop {
                monitor.check()?;
                if let Ok(answer) =
                    tokio::time::timeout(4 * Monitor::POLL_INTERVAL, &mut call).await
                {
                    return Ok(answer);
                }
            }
        })
    }

    /// Repeats a call until it succeeds, or the monitor stops it.
    pub fn call_until_ok<T>(
        &self,
        monitor: &Monitor,
        mut call: impl AsyncFnMut(Client) -> Result<T, Status>,
    ) -> Result<T> {
        loop {
            match self.call(monitor, &mut call)? {
                Ok(answer) => return Ok(answer),
                Err(_) => monitor.sleep(RETRY)?,
            }
        }
    }

    /// Explains a failed call in words for the user.
    pub fn diagnose(&self, status: &Status) -> Diagnosis {
        let address = &self.ticket.address;
        let causes = || std::iter::successors(status.source(), |&cause| cause.source());
        // rustls reports a failed handshake as `InvalidData`.
        let is_tls = |cause: &io::Error| cause.kind() == io::ErrorKind::InvalidData;
        let (cause, is_refusal) = if status.code() == Code::Unauthenticated {
            (format!("the coordinator at {address} refused the secret"), true)
        } else if causes().filter_map(|cause| cause.downcast_ref()).any(is_tls) {
            (format!("the certificate of {address} is not the one expected"), true)
        } else {
            let cause = causes().last().map_or(status.message().into(), ToString::to_string);
            (format!("no coordinator answers at {address} ({cause})"), false)
        };
        Diagnosis { cause, is_refusal }
    }
}

/// Why a call failed.
pub struct Diagnosis {
    pub cause: String,
    /// Whether a server answered, but the secret or the certificate didn't match.
    pub is_refusal: bool,
}

/// Awaits a call, and fails if it has no answer within `limit`.
pub async fn within<T>(
    limit: Duration,
    call: impl Future<Output = Result<tonic::Response<T>, Status>>,
) -> Result<T, Status> {
    let answer = tokio::time::timeout(limit, call).await;
    Ok(answer.map_err(|_| Status::deadline_exceeded("no answer"))??.into_inner())
}
