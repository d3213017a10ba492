//! The file that tells workers where the coordinator is, and lets them in.

use std::fs::File;
use std::io::ErrorKind::{NotFound, StaleNetworkFileHandle};
use std::io::Read;
use std::path::Path;

use raisweep_common::{Error, Result};
use raisweep_files::WholeFile;
use serde::{Deserialize, Serialize};

use crate::{PROTOCOL, version_mismatch};

/// The most bytes that are read, which is far more than a join file holds.
const MOST_BYTES: u64 = 1 << 16;

/// All that a worker needs to join. A ticket has no `Debug`, so that the secret can't reach a log.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// The coordinator's address, as `HOST:PORT`.
    pub address: String,
    /// The coordinator's certificate, as PEM.
    pub certificate: String,
    /// The secret that admits a worker, which is new for each run.
    pub secret: String,
}

/// What a join file says.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "sweep", rename_all = "lowercase")]
pub enum JoinFile {
    /// The sweep is running, and workers may join with the ticket.
    Running(Ticket),
    /// The sweep is done.
    Finished,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    protocol: u32,
    #[serde(flatten)]
    contents: T,
}

#[derive(Deserialize)]
struct Anything {}

impl JoinFile {
    /// Whether `path` is a join file, of any version.
    pub fn is_at(path: &Path) -> bool {
        let parses = |text: Vec<u8>| serde_json::from_slice::<Versioned<Anything>>(&text).is_ok();
        path.is_file() && read_start(path).is_ok_and(parses)
    }

    /// Reads a join file. `None` while the file is missing or still empty.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        refresh_folder_of(path);
        let text = match read_start(path) {
            // On NFS, a file that was replaced while it was being read is stale.
            Err(error) if matches!(error.kind(), NotFound | StaleNetworkFileHandle) => Vec::new(),
            text => text.map_err(Error::io("read", path))?,
        };
        if text.is_empty() {
            return Ok(None);
        }
        Self::parse(&text).map(Some).map_err(Error::data(path))
    }

    fn parse(text: &[u8]) -> Result<Self, String> {
        // The parser's own message may quote the secret.
        let unreadable = |_| "this is not a join file, as `raisweep sweep --listen` writes";
        let head: Versioned<Anything> = serde_json::from_slice(text).map_err(unreadable)?;
        if head.protocol != PROTOCOL {
            return Err(version_mismatch(&PROTOCOL.to_string(), head.protocol));
        }
        let whole: Versioned<Self> = serde_json::from_slice(text).map_err(unreadable)?;
        Ok(whole.contents)
    }

    /// Writes the file, so that only its owner can read it.
    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(&Versioned { protocol: PROTOCOL, contents: self });
        let mut file = WholeFile::create_private(path)?;
        file.append((text.expect("strings always serialise") + "\n").as_bytes())?;
        file.commit()
    }
}

/// For up to a minute, an NFS client remembers that a name was missing, or which file it stood for.
/// Listing the folder makes the client ask the server again, and the first entry is enough for that.
fn refresh_folder_of(path: &Path) {
    // A file can be readable in a folder that isn't, so a failure here is no error.
    if let Ok(mut entries) = raisweep_files::folder_of(path).read_dir() {
        entries.next();
    }
}

fn read_start(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut text = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut text)?;
    Ok(text)
}
