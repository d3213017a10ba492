//! The coordinator's side of the network: it listens, invites workers, and watches their leases.

mod gate;
mod service;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use raisweep_common::{Error, Monitor, Progress, Result};
use raisweep_proto::wire::coordinator_server::CoordinatorServer;
use raisweep_proto::{JoinFile, PIECE_BYTES, Ticket};
use raisweep_worker::host_name;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Server, ServerTlsConfig};

use self::gate::Keys;
use self::service::Service;
use crate::Coordinator;

/// A peer gets this long for its TLS handshake, and to answer a probe of a silent connection.
const PATIENCE: Duration = Duration::from_secs(20);
/// At the end, workers get this long to hear of it and hang up.
const LINGER: Duration = Duration::from_secs(1);

/// How a coordinator meets its workers.
#[derive(Debug, Clone)]
pub struct Listen {
    /// `HOST:PORT`. Port 0 picks a free one, and no host means every network.
    pub address: String,
    /// Where to write the join file.
    pub join_file: PathBuf,
    /// The `HOST` or `HOST:PORT` that workers dial, if not the one listened on.
    pub advertise: Option<String>,
    /// A worker that is silent for this long is lost, and its tasks go to others.
    pub lease: Duration,
    /// How long to go on without any worker.
    pub wait: Duration,
}

/// A port that is ours, and not yet announced.
pub struct Listener {
    options: Listen,
    socket: TcpListener,
    address: String,
}

impl Listener {
    /// Takes the port, and removes an earlier join file, so that workers wait for the new one.
    pub fn bind(options: Listen) -> Result<Self> {
        let host = if options.address.starts_with(':') { "0.0.0.0" } else { "" };
        let bound = TcpListener::bind(format!("{host}{}", options.address)).and_then(|socket| {
            socket.set_nonblocking(true)?;
            Ok((socket.local_addr()?, socket))
        });
        let (local, socket) = bound.map_err(|cause| {
            Error::Request(format!(
                "cannot listen on {:?}: {cause}; give --listen a HOST:PORT such as 0.0.0.0:0",
                options.address
            ))
        })?;
        let address = advertised(local, options.advertise.as_deref())?;
        if options.join_file.is_file() {
            std::fs::remove_file(&options.join_file)
                .map_err(Error::io("replace", &options.join_file))?;
        }
        Ok(Self { options, socket, address })
    }

    /// Tells workers that the sweep is done, even those that come later.
    pub(crate) fn close(&self) -> Result<()> {
        JoinFile::Finished.write(&self.options.join_file)
    }

    /// Serves workers until the sweep ends.
    pub(crate) fn serve(self, coordinator: &Arc<Coordinator>) {
        // Results are checked and merged on other threads, so heartbeats never wait behind them.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let served = runtime
            .worker_threads(cores.div_ceil(8))
            .enable_all()
            .build()
            .map_err(Error::no_threads)
            .and_then(|runtime| {
                let served = runtime.block_on(self.serve_on_runtime(coordinator));
                runtime.shutdown_background();
                served
            });
        served.unwrap_or_else(|error| coordinator.abort(error));
    }

    async fn serve_on_runtime(&self, coordinator: &Arc<Coordinator>) -> Result<()> {
        let broken = |cause: &dyn std::error::Error| {
            Error::Cluster(format!("cannot serve workers: {cause}"))
        };
        let Keys { identity, certificate, secret, gate } =
            Keys::new().map_err(|cause| broken(&*cause))?;
        let socket = self.socket.try_clone().and_then(tokio::net::TcpListener::from_std);
        let incoming =
            TcpIncoming::from(socket.map_err(|cause| broken(&cause))?).with_nodelay(Some(true));
        let service = CoordinatorServer::new(Service::new(coordinator, self.options.lease)?)
            .max_decoding_message_size(2 * PIECE_BYTES);
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let server = Server::builder()
            .tls_config(ServerTlsConfig::new().identity(identity).timeout(PATIENCE))
            .map_err(|cause| broken(&cause))?
            .http2_keepalive_interval(Some(PATIENCE))
            .http2_keepalive_timeout(Some(PATIENCE))
            .serve_with_incoming_shutdown(
                InterceptedService::new(service, gate),
                incoming,
                async { drop(stopped.await) },
            );
        let server = tokio::spawn(server);

        let (address, join_file) = (self.address.clone(), &self.options.join_file);
        JoinFile::Running(Ticket { address, certificate, secret }).write(join_file)?;
        coordinator.monitor.note(format!(
            "Listening on {}. Start workers with: raisweep worker --join {}",
            self.address,
            join_file.display()
        ));
        self.watch(coordinator).await.unwrap_or_else(|error| coordinator.abort(error));

        let closed = if coordinator.is_done() { self.close() } else { Ok(()) };
        // Every worker has a heartbeat open or about to be, which tells it how the sweep ended.
        let _ = tokio::time::timeout(LINGER, async {
            while service::has_news(coordinator) && coordinator.board().present() > 0 {
                tokio::time::sleep(Monitor::GLANCE).await;
            }
            drop(stop);
            server.await
        })
        .await;
        closed
    }

    /// Until the sweep ends, drops silent workers, and minds how long there have been none.
    async fn watch(&self, coordinator: &Coordinator) -> Result<()> {
        let (Listen { lease, wait, .. }, monitor) = (&self.options, &coordinator.monitor);
        let (mut workers, mut since) = (None, Instant::now());
        while monitor.check().is_ok() {
            let present = drop_silent(coordinator, *lease)?;
            if workers.replace(present) != Some(present) {
                monitor.tell(Progress::Workers(present));
                since = Instant::now();
                if present == 0 {
                    monitor.note(format!(
                        "There are no workers; waiting up to {}s for one",
                        wait.as_secs_f64()
                    ));
                }
            }
            if present == 0 && since.elapsed() >= *wait {
                let wait = wait.as_secs_f64();
                return Err(Error::Cluster(format!(
                    "gave up after {wait}s without workers; start some, or raise --wait"
                )));
            }
            tokio::time::sleep(2 * Monitor::GLANCE).await;
        }
        Ok(())
    }
}

/// Returns the number of workers left.
fn drop_silent(coordinator: &Coordinator, lease: Duration) -> Result<usize> {
    let mut board = coordinator.board();
    for worker in board.silent(lease, Instant::now()) {
        let name = board.members[worker].record.name.clone();
        coordinator
            .monitor
            .note(format!("Worker {name} is lost: it was silent for {}s", lease.as_secs_f64()));
        board.lose(worker).map_err(|(task, losses)| {
            Error::Cluster(format!(
                "{losses} workers were lost while they ran task {task}, the last {name}; \
                 if they ran out of memory, raise --shards"
            ))
        })?;
    }
    Ok(board.present())
}

/// The address for the join file.
fn advertised(local: SocketAddr, advertise: Option<&str>) -> Result<String> {
    let port = local.port();
    let address = match advertise {
        None if local.ip().is_unspecified() => format!("{}:{port}", host_name()),
        None => local.to_string(),
        Some(host) => match (host.parse(), host.rsplit_once(':')) {
            (Ok(ip), _) => SocketAddr::new(ip, port).to_string(),
            (_, Some((_, own_port))) if own_port.parse::<u16>().is_ok() => host.into(),
            _ => format!("{host}:{port}"),
        },
    };
    match address.parse::<tonic::codegen::http::uri::Authority>() {
        Ok(authority) if !authority.host().is_empty() => Ok(address),
        _ => Err(Error::Request(format!(
            "workers can't dial {address:?}; give --advertise a host name or an IP address"
        ))),
    }
}
