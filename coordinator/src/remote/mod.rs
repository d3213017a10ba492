//! The coordinator's side of the network: it listens, invites workers, and watches their leases.

mod gate;
mod leases;
mod server;
mod service;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use raisweep_common::{Error, Result};
use raisweep_proto::JoinFile;
use raisweep_worker::host_name;

/// The options of a coordinator that listens for workers.
#[derive(Debug, Clone)]
pub struct Listen {
    /// The `HOST:PORT` to listen on. Port 0 picks a free port, and an empty host means every
    /// interface.
    pub address: String,
    /// Where to write the join file.
    pub join_file: PathBuf,
    /// The `HOST` or `HOST:PORT` that workers dial, if not the one listened on.
    pub advertise: Option<String>,
    /// The number of tasks that the coordinator itself runs at once, beside the workers.
    pub local_threads: u32,
    /// A worker that is silent for this long is lost, and its tasks go to others.
    pub lease: Duration,
    /// How long to go on without any worker.
    pub wait: Duration,
}

/// A bound port, which no join file names yet.
pub struct Listener {
    options: Listen,
    socket: TcpListener,
    address: String,
}

impl Listener {
    /// Binds the port, and removes an earlier join file, so that workers wait for the new one.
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

    pub(crate) fn local_threads(&self) -> u32 {
        self.options.local_threads
    }

    /// Marks the join file as finished, so that even workers that start later know that the sweep
    /// is done.
    pub(crate) fn close(&self) -> Result<()> {
        JoinFile::Finished.write(&self.options.join_file)
    }
}

/// Returns the address that workers should dial, which goes into the join file.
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
