//! Private folders for what a command needs only while it runs.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Result};
use tempfile::NamedTempFile;

use crate::temporary;

const PREFIX: &str = ".raisweep-scratch-";
/// A scratch folder has its lock file's name, with this extension.
const EXTENSION: &str = "d";

/// A folder that only its owner may enter. It is removed when dropped or, if its process is
/// killed, when the next one is made in the same place.
#[derive(Debug)]
pub struct Scratch {
    folder: PathBuf,
    /// The lock is a file beside the folder, because NFS doesn't share locks on folders.
    lock: NamedTempFile,
}

impl Scratch {
    /// Makes a scratch folder in `TMPDIR`.
    pub fn create() -> Result<Self> {
        Self::create_in(&std::env::temp_dir())
    }

    /// Makes a scratch folder in `parent`.
    pub fn create_in(parent: &Path) -> Result<Self> {
        Self::tidy(parent);
        let create = || {
            let lock = temporary::create_locked(parent, PREFIX)?;
            let folder = folder_of(lock.path());
            DirBuilder::new().mode(0o700).create(&folder)?;
            Ok(Self { folder, lock })
        };
        create().map_err(Error::io("write in", parent))
    }

    /// Removes, as far as it can, the scratch folders that killed processes left in `parent`.
    pub(crate) fn tidy(parent: &Path) {
        temporary::remove_abandoned(parent, PREFIX, |lock| {
            remove_folder(&folder_of(lock)).and_then(|()| fs::remove_file(lock))
        });
    }

    /// Whether `path` lies in a scratch folder.
    pub(crate) fn holds(path: &Path) -> bool {
        path.iter().any(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
    }

    /// The folder's absolute path.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Creates a file in the folder that only its owner may read, and returns it with its path.
    pub fn create_file(&self, name: &str) -> Result<(PathBuf, File)> {
        let path = self.folder.join(name);
        let file = temporary::create_private(&path).map_err(Error::io("write", &path))?;
        Ok((path, file))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Other processes may still be writing in the folder. Its lock file then stays, unlocked,
        // so that a later run finds the folder.
        self.lock.disable_cleanup(remove_folder(&self.folder).is_err());
    }
}

fn folder_of(lock: &Path) -> PathBuf {
    lock.with_added_extension(EXTENSION)
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
