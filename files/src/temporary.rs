//! Temporary files that show whether their process lives, so that a later run can remove those of
//! a killed one.
//!
//! The owner holds a lock on the file, which the system releases however the process ends. A
//! remover holds the lock while it removes. On a file system without locks, nothing is removed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

const OWNER_ONLY: u32 = 0o600;

/// Creates a file that only its owner may read.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    create(path, OWNER_ONLY)
}

/// Creates a locked file in `folder` that only its owner may read, and removes it when dropped.
pub(crate) fn create_locked(folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    create_locked_with_mode(folder, prefix, OWNER_ONLY)
}

/// Like [`create_locked`], with this mode less the umask.
pub(crate) fn create_locked_with_mode(
    folder: &Path,
    prefix: &str,
    mode: u32,
) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).make_in(folder, |path| {
        let file = create(path, mode)?;
        // Until it is locked, the file looks abandoned, and another run may remove it.
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        match is_taken || !path.exists() {
            // On this error, `make_in` tries another name.
            true => Err(ErrorKind::AlreadyExists.into()),
            false => Ok(file),
        }
    })
}

/// Calls `remove` on each file from [`create_locked`] whose process has ended.
pub(crate) fn remove_abandoned(
    folder: &Path,
    prefix: &str,
    remove: impl Fn(&Path) -> io::Result<()>,
) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            // What can't be removed, such as another user's file, is no fault of this run.
            let _ = remove(&entry.path());
        }
    }
}

fn create(path: &Path, mode: u32) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(mode).open(path)
}
