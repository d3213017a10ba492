//! Finished blocks on disk, a file each, so that any number of processes can add theirs.
//!
//! A file is named by a hash of the data, the plan and the block's users. The file holds a magic
//! number with the format's version, a checksum, the version of the method that computed it, and a
//! `FinishedBlock` message. The checksum covers the name too, so no file can pass for another.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;
use raisweep_common::store::UserId;
use raisweep_common::{FinishedBlock, Goal, Holdout, Result, Trial, Window};
use raisweep_files::{Privacy, WholeFile};
use raisweep_proto::{Expected, wire};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const MAGIC: &[u8; 16] = b"raisweep block 2";
/// Format 1 doesn't state the method's version, which was 1.
const MAGIC_1: &[u8; 16] = b"raisweep block 1";
const EXTENSION: &str = "block";

/// A folder of finished blocks.
#[derive(Debug)]
pub struct Checkpoint {
    folder: PathBuf,
    privacy: Privacy,
}

/// Why a checkpoint can't give a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unusable {
    /// The block is absent or damaged, or lacks the outcomes that are wanted.
    Missing,
    /// Another version of the method computed the block, and may have got other numbers.
    OtherMethod,
}

/// A hash that identifies a block among the blocks of all sweeps, and names its file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockKey(u128);

impl BlockKey {
    /// Returns a function from a block's users to the block's key in `trial`.
    pub fn maker(trial: &Trial) -> Result<impl Fn(&[UserId]) -> Self + use<>> {
        let mut sweep = Xxh3::new();
        sweep.update(trial.store.content_hash()?.to_string().as_bytes());
        sweep.update(&wire::Plan::from(&trial.plan).encode_length_delimited_to_vec());
        match (trial.goal, trial.window) {
            (Goal::Validate(Window::Last(count)), _) => {
                sweep.update(format!("{}\n", Holdout::Last(count)).as_bytes())
            }
            (Goal::Validate(Window::Between { start, .. }), _) => {
                sweep.update(format!("after:{start}\n").as_bytes())
            }
            // The data and the plan decide a single window, so it adds nothing to the key.
            (Goal::Test, Window::Between { start, .. })
                if trial.plan.holdout().names_several_windows() =>
            {
                sweep.update(format!("window {start}\n").as_bytes())
            }
            (Goal::Test, _) => {}
            (lists, _) => sweep.update(&wire::Goal::from(lists).encode_length_delimited_to_vec()),
        }
        sweep.update(trial.side_data.hash().unwrap_or_default().as_bytes());
        Ok(move |targets: &[UserId]| {
            let mut block = sweep.clone();
            targets.iter().for_each(|user| block.update(&user.0.to_le_bytes()));
            Self(block.digest128())
        })
    }

    /// A key for something else of the same block, which `part` tells apart.
    pub fn with(self, part: u128) -> Self {
        Self(xxh3_128([self.0, part].map(u128::to_le_bytes).as_flattened()))
    }

    fn checksum(self, body: &[u8]) -> [u8; 16] {
        (xxh3_128(body) ^ self.0).to_le_bytes()
    }
}

impl Checkpoint {
    /// Makes the folder if it isn't there, and makes it no more readable than the inputs.
    pub fn open(folder: &Path, privacy: &Privacy) -> Result<Self> {
        privacy.make_folder(folder)?;
        privacy.restrict(folder);
        Ok(Self { folder: folder.into(), privacy: privacy.clone() })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, key: BlockKey) -> PathBuf {
        self.folder.join(format!("{:032x}.{EXTENSION}", key.0))
    }

    pub(crate) fn save(&self, key: BlockKey, block: &FinishedBlock) -> Result<()> {
        self.write(key, &wire::FinishedBlock::from(block).encode_to_vec())
    }

    pub(crate) fn write(&self, key: BlockKey, message: &[u8]) -> Result<()> {
        let body = [&Trial::METHOD.to_le_bytes()[..], message].concat();
        let mut file = WholeFile::create(&self.path(key), &self.privacy)?;
        file.append(&[&MAGIC[..], &key.checksum(&body), &body].concat())?;
        file.commit_unsynced()
    }

    pub(crate) fn load(
        &self,
        key: BlockKey,
        expected: Expected,
    ) -> Result<FinishedBlock, Unusable> {
        self.read(key, |message| expected.block(wire::FinishedBlock::decode(message).ok()?).ok())
    }

    /// Reads the message that was [written](Self::write) under `key`, and has `decode` check it.
    pub(crate) fn read<T>(
        &self,
        key: BlockKey,
        decode: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, Unusable> {
        let bytes = fs::read(self.path(key)).map_err(|_| Unusable::Missing)?;
        let (method, message) = method_and_message(key, &bytes).ok_or(Unusable::Missing)?;
        if !(Trial::OLDEST_RIGHT_METHOD..=Trial::METHOD).contains(&method) {
            return Err(Unusable::OtherMethod);
        }
        decode(message).ok_or(Unusable::Missing)
    }

    /// Removes the checkpoint's own files, and then its folder, unless that has others.
    pub fn remove(&self) {
        self.keep_only(std::iter::empty());
        let _ = fs::remove_dir(&self.folder);
    }

    /// Removes the blocks that aren't in `keys`, and the drafts that killed processes left.
    /// Failures are ignored. Kept blocks from an earlier run become as private as new ones.
    pub(crate) fn keep_only(&self, keys: impl Iterator<Item = BlockKey>) {
        let kept: HashSet<_> = keys.map(|key| self.path(key)).collect();
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        for path in entries.map(|entry| entry.path()) {
            let is_block = path.extension().is_some_and(|extension| extension == EXTENSION);
            if is_block && !kept.contains(&path) {
                let _ = fs::remove_file(path);
            } else if is_block {
                self.privacy.restrict(&path);
            }
        }
        WholeFile::tidy_beside(&self.folder.join(EXTENSION));
    }
}

/// Splits a block's file into the method's version and the message. `None` if the file is damaged.
fn method_and_message(key: BlockKey, file: &[u8]) -> Option<(u32, &[u8])> {
    let (magic, rest) = file.split_first_chunk()?;
    let (checksum, body) = rest.split_first_chunk()?;
    match magic {
        _ if *checksum != key.checksum(body) => None,
        MAGIC_1 => Some((1, body)),
        MAGIC => body.split_first_chunk().map(|(&method, rest)| (u32::from_le_bytes(method), rest)),
        _ => None,
    }
}
