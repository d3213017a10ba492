//! Files that appear whole or not at all. They rely on renames, which are atomic on NFS too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

const DRAFT_PREFIX: &str = ".raisweep-draft-";

/// A file being written. It takes its name on [`commit`](Self::commit); dropped before that, it
/// leaves nothing behind.
#[derive(Debug)]
pub struct WholeFile {
    path: PathBuf,
    draft: NamedTempFile,
}

impl WholeFile {
    /// Starts a file beside `path`, or beside its target if it is a link.
    pub fn create(path: &Path) -> Result<Self> {
        Self::with_mode(path, 0o666)
    }

    /// Likewise, but only its owner may read it.
    pub fn create_private(path: &Path) -> Result<Self> {
        Self::with_mode(path, 0o600)
    }

    fn with_mode(path: &Path, mode: u32) -> Result<Self> {
        let path = real_path(path).map_err(Error::io("write", path))?;
        let create =
            |draft: &Path| File::options().write(true).create_new(true).mode(mode).open(draft);
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(&path), create);
        let draft = draft.map_err(Error::io("write", &path))?;
        // The lock only shows that the writer lives. Where there are no locks, no draft is removed.
        let _ = draft.as_file().try_lock();
        Ok(Self { path, draft })
    }

    /// Removes, as far as it can, the drafts that killed processes left beside `path`.
    pub fn tidy_beside(path: &Path) {
        for entry in fs::read_dir(folder_of(path)).into_iter().flatten().flatten() {
            // An empty draft may be just about to be locked.
            if entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
                && entry.metadata().is_ok_and(|about| about.is_file() && about.len() > 0)
                && File::open(entry.path()).is_ok_and(|draft| draft.try_lock_shared().is_ok())
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// The file's path, without links or `..`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds bytes at the end, unbuffered.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft.as_file_mut().write_all(bytes).map_err(Error::io("write", &self.path))
    }

    /// Puts the file on disk under its name, in place of any other.
    pub fn commit(self) -> Result<()> {
        self.sync()?;
        self.commit_unsynced()
    }

    /// Doesn't wait for the disk, so a power cut may leave the file damaged. This suits a file that
    /// has a checksum and can be made again.
    pub fn commit_unsynced(self) -> Result<()> {
        let Self { path, draft } = self;
        draft.persist(&path).map(drop).map_err(|failed| Error::io("write", &path)(failed.error))
    }

    /// Leaves things as they are if a file of this name has appeared.
    pub fn commit_unless_present(self) -> Result<()> {
        self.sync()?;
        let Self { path, draft } = self;
        match draft.persist_noclobber(&path) {
            Err(failed) if !path.exists() => Err(Error::io("write", &path)(failed.error)),
            _ => Ok(()),
        }
    }

    fn sync(&self) -> Result<()> {
        self.draft.as_file().sync_all().map_err(Error::io("write", &self.path))
    }
}

/// Where a regular file of this name is, or would be.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    // Such a stream may lead to a regular file, which must not be replaced under its writer.
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|start| path.starts_with(start));
    let name = path
        .file_name()
        .filter(|name| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()));
    match name {
        Some(_) if path.is_file() && !is_stream => path.canonicalize(),
        Some(name) if !path.exists() && !is_stream => {
            Ok(folder_of(path).canonicalize()?.join(name))
        }
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
