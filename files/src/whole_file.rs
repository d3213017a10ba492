//! Files that appear whole or not at all. They rely on renames, which are atomic on NFS too.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use raisweep_common::{Error, Result};
use tempfile::NamedTempFile;

use crate::permissions::{Permissions, Readers};
use crate::{Privacy, Scratch, temporary};

const DRAFT_PREFIX: &str = ".raisweep-draft-";

/// A file being written, as a draft that only its owner may read. It takes its name and its
/// permissions on [`commit`](Self::commit); dropped before that, it leaves nothing behind.
///
/// The permissions are those of the file that it replaces, or else those of any new file in its
/// folder, less whatever its [`Privacy`] forbids.
#[derive(Debug)]
pub struct WholeFile {
    path: PathBuf,
    draft: NamedTempFile,
    readers: Readers,
    /// The permissions of an earlier file at `path` that has been removed.
    remembered: Option<Permissions>,
}

impl WholeFile {
    /// Starts a file beside `path`, or beside its target if it is a link.
    pub fn create(path: &Path, privacy: &Privacy) -> Result<Self> {
        let remembered = privacy.remembered(path);
        let path = real_path(path).map_err(Error::io("write", path))?;
        let draft = temporary::create_locked(folder_of(&path), DRAFT_PREFIX);
        let draft = draft.map_err(Error::io("write", &path))?;
        Ok(Self { readers: privacy.readers_at(&path), path, draft, remembered })
    }

    /// Starts a file that only its owner may ever read.
    pub fn create_private(path: &Path) -> Result<Self> {
        Self::create(path, &Privacy::owner_only())
    }

    /// Removes, as far as it can, the drafts and scratch folders that killed processes left beside
    /// `path`.
    pub fn tidy_beside(path: &Path) {
        temporary::remove_abandoned(folder_of(path), DRAFT_PREFIX, |draft| fs::remove_file(draft));
        Scratch::tidy(folder_of(path));
    }

    /// The file's path, without links or `..`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Sets disk space aside for so many bytes, where the system can. Appending them is then faster.
    pub fn reserve(&self, bytes: u64) {
        #[cfg(target_os = "linux")]
        let _ = rustix::fs::fallocate(&self.draft, rustix::fs::FallocateFlags::KEEP_SIZE, 0, bytes);
        #[cfg(not(target_os = "linux"))]
        let _ = bytes;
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

    /// Commits without waiting for the disk, so a power cut may leave the file damaged. Use it for
    /// a file that has a checksum or can be made again.
    pub fn commit_unsynced(self) -> Result<()> {
        let (path, draft) = self.with_permissions();
        draft.persist(&path).map(drop).map_err(|failed| Error::io("write", &path)(failed.error))
    }

    /// Commits unless a file of the same name exists, in which case the draft is discarded.
    pub fn commit_unless_present(self) -> Result<()> {
        self.sync()?;
        let (path, draft) = self.with_permissions();
        match draft.persist_noclobber(&path) {
            Err(failed) if !path.exists() => Err(Error::io("write", &path)(failed.error)),
            _ => Ok(()),
        }
    }

    /// Returns the file's path, and the draft with the permissions that the file is to have.
    fn with_permissions(self) -> (PathBuf, NamedTempFile) {
        let Self { path, draft, readers, remembered } = self;
        let replaced = Permissions::of(&path).ok().or(remembered);
        let wanted = replaced.map_or_else(|| usual_permissions(folder_of(&path)), Ok);
        // Some file systems have no modes. Any failure leaves the file as private as its draft.
        let _ = wanted.and_then(|wanted| wanted.give_to(draft.as_file(), readers));
        (path, draft)
    }

    fn sync(&self) -> Result<()> {
        let file = self.draft.as_file();
        let synced = file.sync_all();
        // On macOS, `sync_all` asks for `F_FULLFSYNC`, which network shares and FUSE may refuse.
        #[cfg(target_os = "macos")]
        let synced = synced.or_else(|error| {
            use rustix::io::Errno;
            match Errno::from_io_error(&error) {
                Some(Errno::NOTSUP | Errno::NOTTY | Errno::INVAL) => Ok(rustix::fs::fsync(file)?),
                _ => Err(error),
            }
        });
        synced.map_err(Error::io("write", &self.path))
    }
}

/// The permissions that a new file gets in `folder`, from the umask or the folder's own defaults.
/// An empty file shows them, since the umask can't be read without changing it for every thread.
fn usual_permissions(folder: &Path) -> io::Result<Permissions> {
    Permissions::of(temporary::create_locked_with_mode(folder, DRAFT_PREFIX, 0o666)?.path())
}

/// Returns the path without links at which a regular file named `path` is, or would be created.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    // A standard stream may be redirected to a regular file, which must not be replaced while it is
    // being written.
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

/// The folder that holds a file, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."))
}
