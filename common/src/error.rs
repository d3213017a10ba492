//! Every way in which a command can fail, each with a message that says what to do.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is wrong, or doesn't suit the data.
    #[error("{0}")]
    Request(String),
    /// A ratings file can't be understood.
    #[error("{}: {problem}", path.display())]
    Data {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file, and where.
        problem: String,
    },
    /// A column store can't be trusted.
    #[error("{}: {fault}", path.display())]
    Store {
        /// The store's file.
        path: PathBuf,
        /// What is wrong with the store.
        fault: StoreFault,
    },
    /// The operating system refused something.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// A verb, such as `read`.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The coordinator and its workers can't go on together.
    #[error("{0}")]
    Cluster(String),
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// For `map_err`: adds what was being done, and to which path.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    /// For `map_err`: turns a description of a problem into an error about the file at `path`.
    pub fn data(path: &Path) -> impl FnOnce(String) -> Self {
        move |problem| Self::Data { path: path.into(), problem }
    }

    /// For `map_err`: the error when the system refuses to start a thread.
    pub fn no_threads(cause: impl std::fmt::Display) -> Self {
        Self::Request(format!("cannot start threads ({cause}); lower --threads"))
    }
}

/// What is wrong with a column store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum StoreFault {
    /// The file ends early.
    #[error("the store is truncated; copy it again, or rebuild it with `raisweep import`")]
    Truncated,
    /// The named part fails its checksum, or holds impossible values.
    #[error("the store is damaged in its {0}; copy it again, or rebuild it with `raisweep import`")]
    Damaged(&'static str),
    /// The file has the given format version, which only a later release reads.
    #[error(
        "the store has format version {0}, newer than this raisweep reads; \
         upgrade raisweep, or rebuild the store with `raisweep import`"
    )]
    Newer(u32),
}
