//! Where all threads' rows meet.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use raisweep_common::store::Summary;
use raisweep_common::{Error, Rating, Result};

use super::block::Block;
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
    /// Each block, with the place of its first rating in `ratings`.
    pub(super) blocks: Vec<(Block, u32)>,
    /// The blocks' ratings, end to end. Empty for a log.
    pub(super) ratings: Vec<Rating>,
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
        if blocks.iter().map(|block| block.length as u64).sum::<u64>() > Summary::MOST_RATINGS {
            let problem = format!("a dataset may have at most {} rows", Summary::MOST_RATINGS);
            return Err(Error::data(path)(problem));
        }
        let mut ratings = Vec::new();
        let blocks = Vec::from_iter(blocks.into_iter().map(|mut block| {
            let first = ratings.len() as u32;
            ratings.extend(std::mem::take(&mut block.ratings));
            (block, first)
        }));
        if self.has_unrated.into_inner() && !ratings.is_empty() {
            return Err(Error::data(path)(
                "some of the dataset's files have ratings and others have none; read them apart"
                    .into(),
            ));
        }
        let (users, items) = rayon::join(|| self.users.sort(), || self.items.sort());
        Ok(Some(Collected { blocks, ratings, users, items }))
    }
}
