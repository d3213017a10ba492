//! The messages between raisweep's coordinator and its workers, and the join file that introduces
//! them. Nothing decoded here is trusted before it is checked.

mod blocks;
mod expected;
mod fit;
mod join_file;
mod lists;
mod ranking;
mod scores;
mod side_data;
mod wide;
mod work;

/// The generated messages, client and server. The `.proto` files describe them.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod wire {
    tonic::include_proto!("raisweep");
}

pub use expected::{Expected, Invalid};
pub use join_file::{JoinFile, Ticket};

/// The protocol's version, which the coordinator and its workers must share. The version rises with
/// every change to the messages, and with the [method's version](raisweep_common::Trial::METHOD).
pub const PROTOCOL: u32 = 6;
/// The metadata key of the protocol's version.
pub const PROTOCOL_KEY: &str = "raisweep-protocol";
/// The metadata key of the run's secret.
pub const SECRET_KEY: &str = "authorization";
/// The name in the coordinator's certificate. Workers trust that one certificate, whatever the
/// host.
pub const SERVER_NAME: &str = "raisweep";
/// The size of the pieces in which long messages travel.
pub const PIECE_BYTES: usize = 1 << 20;
/// The most bytes in one task's encoded result.
pub const MOST_RESULT_BYTES: usize = 256 << 20;

/// What to tell a worker whose protocol differs from the coordinator's.
pub fn version_mismatch(worker: &str, coordinator: u32) -> String {
    format!(
        "the worker speaks protocol version {worker} and the coordinator version {coordinator}; \
         run the same release of raisweep on both"
    )
}
