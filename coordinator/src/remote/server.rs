//! Runs the gRPC server: writes the join file, serves workers, and tells them when the sweep ends.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use raisweep_common::{Error, Monitor, Result};
use raisweep_proto::wire::coordinator_server::CoordinatorServer;
use raisweep_proto::{JoinFile, PIECE_BYTES, Ticket};
use tokio::net::TcpListener;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Server, ServerTlsConfig};

use super::gate::{Gate, Keys};
use super::service::{Service, ending};
use super::{Listener, leases};
use crate::Coordinator;

/// A peer gets this long for its TLS handshake, and to answer a probe of a silent connection.
const PATIENCE: Duration = Duration::from_secs(20);
/// How long the server stays up after the sweep ends, so that workers can learn of the end and
/// disconnect.
const LINGER: Duration = Duration::from_secs(1);

impl Listener {
    /// Serves workers until the sweep ends.
    pub(crate) fn serve(self, coordinator: &Arc<Coordinator>) -> Result<()> {
        // Results are checked and merged on other threads, so heartbeats never wait behind them.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.div_ceil(8))
            .enable_all()
            .build()
            .map_err(Error::no_threads)?;
        let served = runtime.block_on(self.serve_on_runtime(coordinator));
        runtime.shutdown_background();
        served
    }

    async fn serve_on_runtime(&self, coordinator: &Arc<Coordinator>) -> Result<()> {
        let Keys { identity, certificate, secret } = Keys::new().map_err(cannot_serve)?;
        let socket = self.socket.try_clone().and_then(TcpListener::from_std);
        let incoming = TcpIncoming::from(socket.map_err(cannot_serve)?).with_nodelay(Some(true));
        let service = CoordinatorServer::new(Service::new(coordinator, self.options.lease)?)
            .max_decoding_message_size(2 * PIECE_BYTES);
        let service = InterceptedService::new(service, Gate { secret: secret.clone() });
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let server = Server::builder()
            .tls_config(ServerTlsConfig::new().identity(identity).timeout(PATIENCE))
            .map_err(cannot_serve)?
            .http2_keepalive_interval(Some(PATIENCE))
            .http2_keepalive_timeout(Some(PATIENCE))
            .serve_with_incoming_shutdown(service, incoming, async { drop(stopped.await) });
        let server = tokio::spawn(server);

        let (address, join_file) = (&self.address, &self.options.join_file);
        let ticket = Ticket { address: address.clone(), certificate, secret };
        JoinFile::Running(ticket).write(join_file)?;
        coordinator.monitor.note(format!(
            "Listening on {address}. Start workers with: raisweep worker --join {}",
            join_file.display()
        ));
        if let Err(error) = leases::watch(coordinator, &self.options).await {
            coordinator.abort(error);
        }

        let closed = if coordinator.is_done() { self.close() } else { Ok(()) };
        // Every worker has a heartbeat open or about to be, which tells it how the sweep ended.
        let dismiss = async {
            while ending(coordinator).is_some() && coordinator.queue().present() > 0 {
                tokio::time::sleep(Monitor::POLL_INTERVAL).await;
            }
            drop(stop);
            server.await
        };
        let _ = tokio::time::timeout(LINGER, dismiss).await;
        closed
    }
}

fn cannot_serve(cause: impl Display) -> Error {
    Error::Cluster(format!("cannot serve workers: {cause}"))
}
