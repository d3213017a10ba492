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

/// How long another worker's download may make no progress before this worker stops waiting for it.
const STALLED: Duration = Duration::from_secs(15);
/// The most damaged copies that a worker replaces. With more, the machine is probably at fault.
const MOST_SUSPECTS: usize = 3;

/// A folder of stores that were fetched from the coordinator. A folder that the user names keeps
/// its stores, and the default folder keeps each only while a worker uses it.
pub struct Cache {
    folder: PathBuf,
    is_default: bool,
    suspects: Vec<PathBuf>,
    /// The entries of the default folder that this worker uses, by hash.
    in_use: HashMap<String, EntryInUse>,
}

impl Cache {
    /// Opens `folder` or the default cache, and removes what killed workers left in it.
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

    /// Releases the entries that none of `trials` needs.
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

    /// Marks a store as damaged, so that it is verified in full before it is used again. Returns
    /// `false` if too many stores have been damaged.
    pub fn suspect(&mut self, path: &Path) -> bool {
        self.suspects.push(path.into());
        self.suspects.len() <= MOST_SUSPECTS
    }

    /// Opens the trial's store. If there is no good copy, it calls `fetch` with a function that
    /// creates an empty file, and `fetch` returns such a file with the store in it.
    pub fn open(
        &mut self,
        trial: &Trial,
        monitor: &Monitor,
        fetch: impl FnOnce(&dyn Fn() -> Result<WholeFile>) -> Result<WholeFile>,
    ) -> Result<Store> {
        let Trial { hash, path: shared, .. } = trial;
        let usable = |path: &Path| {
            let store = Store::is_at(path).then(|| Store::open(path).ok())??;
            // A suspect file is verified rather than refused, since another worker may have
            // replaced it.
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
        // An interrupted verification also fails, which is no reason to fetch the store again.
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

    /// Lets one of a node's workers fetch while the others wait. The lock only saves work: a copy
    /// appears by a rename, so fetching is safe without locks too.
    fn wait_for_turn(&self, lock: &Path, monitor: &Monitor) -> Result<File> {
        let lock = File::create(lock).map_err(Error::io("write", lock))?;
        let held = || -> u64 {
            let entries = self.folder.read_dir().into_iter().flatten().flatten();
            entries.filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
        };
        let (mut bytes, mut since) = (held(), Instant::now());
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && since.elapsed() < STALLED
        {
            monitor.sleep(4 * Monitor::POLL_INTERVAL)?;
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
