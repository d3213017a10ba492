//! Finished blocks on disk, a file each, so that any number of processes can add theirs.
//!
//! A file is named by a hash of the data, the plan and the block's users. It holds a magic number
//! with the format's version, a checksum, and a `FinishedBlock` message. The checksum covers the
//! name too, so no file can pass for another.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;
use raisweep_common::store::UserId;
use raisweep_common::{Error, FinishedBlock, Goal, Result, Trial, WholeFile};
use raisweep_proto::{Expected, wire};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const MAGIC: &[u8] = b"raisweep block 1";
const EXTENSION: &str = "block";

/// A folder of finished blocks.
#[derive(Debug)]
pub struct Checkpoint {
    folder: PathBuf,
}

/// Tells a block of one sweep from every other.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockKey(u128);

impl BlockKey {
    /// The function that gives the keys of a trial's blocks.
    pub fn maker(trial: &Trial) -> Result<impl Fn(&[UserId]) -> Self + use<>> {
        let mut sweep = Xxh3::new();
        sweep.update(trial.store.content_hash()?.to_string().as_bytes());
        sweep.update(&wire::Plan::from(&trial.plan).encode_length_delimited_to_vec());
        match trial.goal {
            Goal::Test => {}
            Goal::Validate(inner) => sweep.update(format!("{inner}\n").as_bytes()),
            lists => sweep.update(&wire::Goal::from(lists).encode_length_delimited_to_vec()),
        }
        sweep.update(trial.background.hash().unwrap_or_default().as_bytes());
        Ok(move |targets: &[UserId]| {
            let mut block = sweep.clone();
            targets.iter().for_each(|user| block.update(&user.0.to_le_bytes()));
            Self(block.digest128())
        })
    }

    fn checksum(self, message: &[u8]) -> [u8; 16] {
        (xxh3_128(message) ^ self.0).to_le_bytes()
    }
}

impl Checkpoint {
    /// Makes the folder if it isn't there.
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
        Ok(Self { folder: folder.into() })
    }

    fn path(&self, key: BlockKey) -> PathBuf {
        self.folder.join(format!("{:032x}.{EXTENSION}", key.0))
    }

    pub(crate) fn save(&self, key: BlockKey, block: &FinishedBlock) -> Result<()> {
        let message = wire::FinishedBlock::from(block).encode_to_vec();
        let mut file = WholeFile::create(&self.path(key))?;
        file.append(&[MAGIC, &key.checksum(&message), &message].concat())?;
        file.commit_unsynced()
    }

    /// `None` if the block is missing or damaged, or lacks the outcomes that are wanted.
    pub(crate) fn load(&self, key: BlockKey, expected: Expected) -> Option<FinishedBlock> {
        let bytes = fs::read(self.path(key)).ok()?;
        let (checksum, message) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let message = (*checksum == key.checksum(message)).then_some(message)?;
        expected.block(wire::FinishedBlock::decode(message).ok()?).ok()
    }

    /// Removes, as far as it can, all blocks but these, and what killed processes left.
    pub(crate) fn keep_only(&self, keys: impl Iterator<Item = BlockKey>) {
        let kept: HashSet<_> = keys.map(|key| self.path(key)).collect();
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        for path in entries.map(|entry| entry.path()) {
            let is_block = path.extension().is_some_and(|extension| extension == EXTENSION);
            if is_block && !kept.contains(&path) {
                let _ = fs::remove_file(path);
            }
        }
        WholeFile::tidy_beside(&self.folder.join(EXTENSION));
    }
}
