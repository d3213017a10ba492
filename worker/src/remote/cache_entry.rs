//! Keeps a store in the default cache only while some worker on the node uses it.
//!
//! Each worker that uses `HASH.store` holds a shared lock on `HASH.users`, which the system
//! releases however the worker ends. So whoever gets that lock exclusively may remove the entry.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// The extension of an entry's store.
pub const STORE: &str = "store";
/// The extension of the file that a worker locks while it fetches the store.
pub const FETCH_LOCK: &str = "lock";
const USERS_LOCK: &str = "users";
/// The extensions of an entry's files, in the order of removal. The users' lock goes last, since it
/// guards the others.
const EXTENSIONS: [&str; 3] = [STORE, FETCH_LOCK, USERS_LOCK];

/// Keeps an entry in the cache until it is dropped.
pub struct EntryInUse {
    _lock: File,
}

impl EntryInUse {
    /// Marks the entry of the store at this path as used, whether or not it has been fetched.
    pub fn new(store: &Path) -> io::Result<Self> {
        loop {
            let lock = open_users_lock(store)?;
            // The entry may have been removed between the opening and the locking.
            if lock.lock_shared().is_err() || lock.metadata()?.nlink() > 0 {
                return Ok(Self { _lock: lock });
            }
        }
    }
}

/// Removes, as far as it can, the entries in `folder` that no worker uses.
pub fn remove_unused(folder: &Path) {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours =
        |path: &PathBuf| path.extension().is_some_and(|own| EXTENSIONS.iter().any(|&e| own == e));
    let stores: HashSet<_> = paths.filter(is_ours).map(|path| path.with_extension(STORE)).collect();
    for store in stores {
        // Without locks every entry goes. A worker that has a store open can still read it.
        if let Ok(lock) = open_users_lock(&store)
            && !matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
            && lock.metadata().is_ok_and(|about| about.nlink() > 0)
        {
            for extension in EXTENSIONS {
                let _ = fs::remove_file(store.with_extension(extension));
            }
        }
    }
}

/// NFS needs a file open for reading to lock it shared, and for writing to lock it exclusively.
fn open_users_lock(store: &Path) -> io::Result<File> {
    let path = store.with_extension(USERS_LOCK);
    File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}
