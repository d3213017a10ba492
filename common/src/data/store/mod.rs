//! The column store: all of every user's rows, newest first, in arrays that can be memory-mapped.
//!
//! A store depends on the rows alone: not on a plan, and not on the order of the rows.

mod column;
mod file;
mod ids;
mod pages;
mod rating_codes;
mod seen_items;
mod slab;
mod version_1;

use std::cmp::Ordering;
use std::fmt;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use self::column::Column;
pub use self::ids::{ItemId, LONGEST_ID, Names, UserId, hash_of_pair};
pub use self::pages::Pages;
pub use self::rating_codes::{RatingCodes, UsedCodes};
pub use self::seen_items::SeenItems;
use crate::{Level, Rating, Result, Scale, Timestamp};

/// Some of one user's rows, newest first: by time, then by [`hash_of_pair`], item and rating.
#[derive(Debug, Clone, Copy, Default)]
pub struct History<'a> {
    /// Each row's item.
    pub items: &'a [ItemId],
    /// Each row's rating, as a level. Empty in a log. Straight from a store, an older row of a
    /// repeated pair may have a [code](RatingCodes) above the scale's levels.
    pub levels: &'a [Level],
    /// Each row's time.
    pub times: &'a [Timestamp],
}

impl History<'_> {
    /// The newest `count` rows, and the others.
    #[inline]
    pub fn split_at(self, count: usize) -> (Self, Self) {
        let (items, times) = (self.items.split_at(count), self.times.split_at(count));
        let levels = self.levels.split_at(count.min(self.levels.len()));
        (
            Self { items: items.0, levels: levels.0, times: times.0 },
            Self { items: items.1, levels: levels.1, times: times.1 },
        )
    }

    /// The number of rows that are later than `instant`.
    #[inline]
    pub fn count_after(self, instant: Timestamp) -> usize {
        self.times.partition_point(|&time| time > instant)
    }
}

/// What a store holds, known without reading its columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Summary {
    /// The number of users.
    pub users: u64,
    /// The number of items.
    pub items: u64,
    /// The number of distinct pairs of a user and an item. A pair's newest row gives its rating.
    pub ratings: u64,
    /// The number of older rows of repeated pairs.
    #[serde(rename = "superseded")]
    pub repeats: u64,
    /// The scale of the pairs' ratings. `None` for a log, which is a dataset without ratings.
    pub scale: Option<Scale>,
    /// The time of the oldest row.
    pub oldest: Timestamp,
    /// The time of the newest row.
    pub newest: Timestamp,
}

impl Summary {
    /// The most rows, users or items in a store, so that 32 bits number each.
    pub const MOST_RATINGS: u64 = 4_000_000_000;

    /// The number of all rows.
    pub fn rows(&self) -> u64 {
        self.ratings.saturating_add(self.repeats)
    }
}

/// The contents of a store, as an import produces them. The long columns may be [`Pages`].
#[derive(Debug, Clone)]
pub struct Columns<Items = Vec<ItemId>, Levels = Vec<Level>, Times = Vec<Timestamp>> {
    /// The counts and the scale.
    pub summary: Summary,
    /// User `u`'s history is `starts[u]..starts[u + 1]` of the next three columns.
    pub starts: Vec<u64>,
    /// Each row's item.
    pub items: Items,
    /// Each row's [code](RatingCodes) for its rating. Empty in a log.
    pub levels: Levels,
    /// Each row's time.
    pub times: Times,
    /// See [`RatingCodes::off_scale`].
    pub off_scale: Vec<Rating>,
    /// The users' ids, in the order of their bytes.
    pub user_names: Names,
    /// The items' ids, in the order of their bytes.
    pub item_names: Names,
}

/// Tells one store's contents from another's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct ContentHash([u8; 16]);

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_le_bytes(self.0))
    }
}

/// A dataset, in memory or mapped from a file. A file's bytes are checked before their first use,
/// which is why reading can fail.
pub struct Store {
    summary: Summary,
    starts: Column<u64>,
    times: Column<Timestamp>,
    off_scale: Column<Rating>,
    user_name_starts: Column<u64>,
    item_name_starts: Column<u64>,
    items: Column<ItemId>,
    levels: Column<Level>,
    user_names: Column<u8>,
    item_names: Column<u8>,
    content_hash: OnceLock<ContentHash>,
}

impl<Items, Levels, Times> From<Columns<Items, Levels, Times>> for Store
where
    Items: Into<Pages<ItemId>>,
    Levels: Into<Pages<Level>>,
    Times: Into<Pages<Timestamp>>,
{
    fn from(columns: Columns<Items, Levels, Times>) -> Self {
        Self {
            summary: columns.summary,
            starts: columns.starts.into(),
            times: Column::Owned(columns.times.into()),
            off_scale: columns.off_scale.into(),
            user_name_starts: columns.user_names.starts.into(),
            item_name_starts: columns.item_names.starts.into(),
            items: Column::Owned(columns.items.into()),
            levels: Column::Owned(columns.levels.into()),
            user_names: columns.user_names.bytes.into(),
            item_names: columns.item_names.bytes.into(),
            content_hash: OnceLock::new(),
        }
    }
}

impl Store {
    /// The counts and the scale.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// All users, in id order.
    pub fn users(&self) -> impl Iterator<Item = UserId> + use<> {
        (0..self.summary.users as u32).map(UserId)
    }

    /// All users in id order, for parallel work.
    pub fn par_users(&self) -> impl IndexedParallelIterator<Item = UserId> + use<> {
        (0..self.summary.users as u32).into_par_iter().map(UserId)
    }

    fn range(&self, user: UserId) -> Result<std::ops::Range<usize>> {
        // With repeats, `Splits` checks the number of ratings once it has resolved them.
        let scale = self.summary.scale.filter(|_| self.summary.repeats == 0);
        self.starts.range(user.0, 0..=scale.map_or(usize::MAX, |scale| scale.longest_history()))
    }

    /// The number of a user's rows, without reading them.
    pub fn length(&self, user: UserId) -> Result<usize> {
        Ok(self.range(user)?.len())
    }

    /// The times of a user's rows, newest first, without reading the other columns.
    pub fn times(&self, user: UserId) -> Result<&[Timestamp]> {
        self.times.get(self.range(user)?)
    }

    /// The items of a user's rows, newest first, without reading the other columns.
    pub fn items(&self, user: UserId) -> Result<&[ItemId]> {
        self.items.get(self.range(user)?)
    }

    /// All of a user's rows, older rows of repeated pairs included.
    pub fn history(&self, user: UserId) -> Result<History<'_>> {
        let range = self.range(user)?;
        Ok(History {
            items: self.items.get(range.clone())?,
            levels: if self.summary.scale.is_some() {
                self.levels.get(range.clone())?
            } else {
                &[]
            },
            times: self.times.get(range)?,
        })
    }

    /// What the histories' levels stand for. `None` for a log.
    pub fn rating_codes(&self) -> Result<Option<RatingCodes<'_>>> {
        let off_scale = self.off_scale.all()?;
        Ok(self.summary.scale.map(|scale| RatingCodes { scale, off_scale }))
    }

    /// The user with this id.
    pub fn find_user(&self, id: &[u8]) -> Result<Option<UserId>> {
        Ok(find(id, self.summary.users, |place| self.user_name(UserId(place)))?.map(UserId))
    }

    /// The item with this id.
    pub fn find_item(&self, id: &[u8]) -> Result<Option<ItemId>> {
        Ok(find(id, self.summary.items, |place| self.item_name(ItemId(place)))?.map(ItemId))
    }

    /// A user's id, as it was spelled.
    pub fn user_name(&self, user: UserId) -> Result<&[u8]> {
        self.user_names.get(self.user_name_starts.range(user.0, 1..=LONGEST_ID)?)
    }

    /// An item's id, as it was spelled.
    pub fn item_name(&self, item: ItemId) -> Result<&[u8]> {
        self.item_names.get(self.item_name_starts.range(item.0, 1..=LONGEST_ID)?)
    }
}

/// A binary search among so many names.
fn find<'s>(id: &[u8], count: u64, name: impl Fn(u32) -> Result<&'s [u8]>) -> Result<Option<u32>> {
    let mut open = 0..count as u32;
    while !open.is_empty() {
        let middle = open.start.midpoint(open.end);
        match name(middle)?.cmp(id) {
            Ordering::Less => open.start = middle + 1,
            Ordering::Greater => open.end = middle,
            Ordering::Equal => return Ok(Some(middle)),
        }
    }
    Ok(None)
}
