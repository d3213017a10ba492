//! Where all threads' rows meet.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use raisweep_common::store::Summary;
use raisweep_common::{Error, Result};

use super::block::{Block, Blocks};
use super::ids::{Interner, Sorted};

/// All rows of a dataset.
#[derive(Default)]
pub struct Collector {
    pub(super) users: Interner,
    pub(super) items: Interner,
    pub(super) blocks: Mutex<Vec<Block>>,
    /// Whether any row has no rating.
    pub(super) has_unrated: AtomicBool,
}

/// One or more rows, with their ids sorted.
pub struct Collected {
    pub(super) blocks: Blocks,
    pub(super) users: Sorted,
    pub(super) items: Sorted,
}

impl Collector {
    /// `None` if there is no row. Every batch must be finished. Messages name `path`.
    pub fn finish(self, path: &Path) -> Result<Option<Collected>> {
        let blocks = self.blocks.into_inner().expect("no reader panics");
        if blocks.is_empty() {
            return Ok(None);
        }
        let blocks = Blocks::new(blocks).ok_or_else(|| {
            Error::data(path)(format!("a dataset may have at most {} rows", Summary::MOST_RATINGS))
        })?;
        if self.has_unrated.into_inner() && !blocks.ratings.is_empty() {
            return Err(Error::data(path)(
                "some of the dataset's files have ratings and others have none; read them apart"
                    .into(),
            ));
        }
        let (users, items) = rayon::join(|| self.users.sort(), || self.items.sort());
        Ok(Some(Collected { blocks, users, items }))
    }
}
