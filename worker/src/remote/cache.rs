//! Where a worker finds a dataset: at the coordinator's own path if the file system is shared, or
//! else in a folder of copies. Either way the content hash decides, never the name.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use raisweep_common::store::Store;
use raisweep_common::{Error, Monitor, Result};
use raisweep_files::WholeFile;
use raisweep_proto::wire::Trial;

use super::cache_entry::{self, EntryInUse, FETCH_LOCK, STORE};

/// Another worker's download is waited for until it has made no progress for this long.
const STALLED: Duration = Duration::from_secs(15);
/// More damaged copies than this mean that the machine is at fault.
const MOST_SUSPECTS: usize = 3;

/// A folder that the user names keeps its copies. The default one keeps each only while it is used.
pub struct Cache {
    folder: PathBuf,
    is_default: bool,
    suspects: Vec<PathBuf>,
    /// The entries of the default folder that this worker uses, by hash.
    in_use: HashMap<String, EntryInUse>,
}

impl Cache {
    /// Also removes what killed workers left.
    pub fn new(folder: Option<&Path>) -> Self {
        let user = rustix::process::geteuid().as_raw();
        let default = || std::env::temp_dir().join(format!("raisweep-cache-{user}"));
        let cache = Self {
            folder: folder.map_or_else(default, Path::to_owned),
            is_default: folder.is_none(),
            suspects: Vec::new(),
            in_use: HashMap::new(),
        };
        cache.tidy();
        cache
    }

    /// Gives up the entries that none of these trials needs.
    pub fn keep_only(&mut self, trials: &[Trial]) {
        self.in_use.retain(|hash, _| trials.iter().any(|trial| trial.hash == *hash));
        self.tidy();
    }

    /// Removes abandoned drafts and, from the default folder, the entries that no worker uses.
    fn tidy(&self) {
        if self.check_folder().is_ok() {
            WholeFile::tidy_beside(&self.folder.join(STORE));
            if self.is_default {
                cache_entry::remove_unused(&self.folder);
            }
        }
    }

    /// Has a file that proved damaged checked whole before any more use. `false` if that has
    /// happened too often.
    pub fn suspect(&mut self, path: &Path) -> bool {
        self.suspects.push(path.into());
        self.suspects.len() <= MOST_SUSPECTS
    }

    /// Opens the trial's store, and calls `fetch` if no good copy is at hand. That gets a way to
    /// start a file, and returns one that holds the store.
    pub fn open(
        &mut self,
        trial: &Trial,
        monitor: &Monitor,
        fetch: impl FnOnce(&dyn Fn() -> Result<WholeFile>) -> Result<WholeFile>,
    ) -> Result<Store> {
        let Trial { hash, path: shared, .. } = trial;
        let usable = |path: &Path| {
            let store = Store::is_at(path).then(|| Store::open(path).ok())??;
            // Another worker may have replaced it by now.
            if self.suspects.iter().any(|suspect| suspect == path) {
                store.serialise(|_| monitor.check()).ok()?;
            }
            let is_ours = store.content_hash().ok()?.to_string() == *hash;
            is_ours.then_some(store).inspect(|_| monitor.note(format!("Using {}", path.display())))
        };
        let shared = shared.as_deref().map(|path| Path::new(OsStr::from_bytes(path)));
        if let Some(store) = shared.and_then(usable) {
            return Ok(store);
        }

        if hash.is_empty() || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::Cluster("the coordinator sent an invalid hash".into()));
        }
        self.make_folder().map_err(Error::io("keep data in", &self.folder))?;
        let path = self.folder.join(hash).with_extension(STORE);
        if self.is_default {
            let entry = EntryInUse::new(&path).map_err(Error::io("keep data in", &self.folder))?;
            self.in_use.insert(hash.clone(), entry);
        }
        if let Some(store) = usable(&path) {
            return Ok(store);
        }
        let _turn = self.wait_for_turn(&path.with_extension(FETCH_LOCK), monitor)?;
        if let Some(store) = usable(&path) {
            return Ok(store);
        }
        // A check that was stopped says nothing of the copy.
        monitor.check()?;
        monitor.note(format!("Fetching the data into {}", path.display()));
        WholeFile::tidy_beside(&path);
        fetch(&|| WholeFile::create_private(&path))?.commit_unsynced()?;
        let store = Store::open(&path)?;
        match store.content_hash()?.to_string() == *hash {
            true => Ok(store),
            false => Err(Error::Cluster("the coordinator sent other data than it named".into())),
        }
    }

    fn make_folder(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        self.check_folder()
    }

    fn check_folder(&self) -> io::Result<()> {
        // Anybody could have made the default folder first, in a place that all may write to.
        let about = self.folder.symlink_metadata()?;
        let is_private = about.is_dir()
            && about.uid() == rustix::process::geteuid().as_raw()
            && about.mode() & 0o077 == 0;
        if self.is_default && !is_private {
            return Err(io::Error::other("it is not a private folder of yours; give --cache"));
        }
        Ok(())
    }

    /// Lets one of a node's workers fetch while the others wait. It only saves work: a copy appears
    /// by a rename, so it is safe without locks too.
    fn wait_for_turn(&self, lock: &Path, monitor: &Monitor) -> Result<File> {
        let lock = File::create(lock).map_err(Error::io("write", lock))?;
        let held = || -> u64 {
            let entries = self.folder.read_dir().into_iter().flatten().flatten();
            entries.filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
        };
        let (mut bytes, mut since) = (held(), Instant::now());
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && since.elapsed() < STALLED
        {
            monitor.sleep(4 * Monitor::GLANCE)?;
            let held_now = held();
            if held_now != bytes {
                (bytes, since) = (held_now, Instant::now());
            }
        }
        Ok(lock)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.keep_only(&[]);
    }
}
