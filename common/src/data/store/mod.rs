//! The column store: every user's history, newest first, in arrays that can be memory-mapped.
//!
//! A store depends on the ratings alone: not on a plan, and not on the order of the rows.

mod column;
mod file;
mod pages;

use std::cmp::Ordering;
use std::fmt;

use bytemuck::{Pod, Zeroable};

use self::column::Column;
pub use self::pages::Pages;
use crate::{Level, Rating, Result, Scale, Timestamp};

/// The most bytes in an id. None is empty.
pub const LONGEST_ID: usize = 1024;

/// A user's place in id order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct UserId(pub u32);

/// An item's place in id order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct ItemId(pub u32);

impl ItemId {
    /// For arrays with an entry per item.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One user's ratings, newest first.
#[derive(Debug, Clone, Copy, Default)]
pub struct History<'a> {
    /// What was rated.
    pub items: &'a [ItemId],
    /// How it was rated.
    pub levels: &'a [Level],
    /// When it was rated.
    pub times: &'a [Timestamp],
}

impl History<'_> {
    /// The newest `count` ratings, and the others.
    pub fn split_at(self, count: usize) -> (Self, Self) {
        let Self { items, levels, times } = self;
        (
            Self { items: &items[..count], levels: &levels[..count], times: &times[..count] },
            Self { items: &items[count..], levels: &levels[count..], times: &times[count..] },
        )
    }
}

/// A row that lost to a newer one for the same user and item. No history has it, but the store
/// keeps it, since it was the user's rating until then.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Superseded {
    /// Who rated.
    pub user: UserId,
    /// What was rated.
    pub item: ItemId,
    /// When.
    pub time: Timestamp,
    /// How. It may lie off the store's scale.
    pub rating: Rating,
}

/// What a store holds, known without reading its columns.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable, serde::Serialize, serde::Deserialize,
)]
#[repr(C)]
pub struct Summary {
    /// The number of users.
    pub users: u64,
    /// The number of items.
    pub items: u64,
    /// The number of ratings in the histories.
    pub ratings: u64,
    /// The number of [`Superseded`] rows.
    pub superseded: u64,
    /// The scale of the ratings in the histories.
    pub scale: Scale,
    /// The time of the oldest of them.
    pub oldest: Timestamp,
    /// The time of the newest.
    pub newest: Timestamp,
}

impl Summary {
    /// The most ratings, users or items in a store, so that 32 bits number each.
    pub const MOST_RATINGS: u64 = 4_000_000_000;
}

/// Ids as they were spelled.
#[derive(Debug, Clone)]
pub struct Names {
    /// Name `n` is `bytes[starts[n]..starts[n + 1]]`.
    starts: Vec<u64>,
    bytes: Vec<u8>,
}

impl Default for Names {
    fn default() -> Self {
        Self { starts: vec![0], bytes: Vec::new() }
    }
}

impl Names {
    /// Adds a name at the end.
    #[inline]
    pub fn push(&mut self, name: &[u8]) {
        self.bytes.extend_from_slice(name);
        self.starts.push(self.bytes.len() as u64);
    }

    /// The number of names.
    #[inline]
    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// The name at a place.
    #[inline]
    pub fn get(&self, place: u32) -> &[u8] {
        let place = place as usize;
        &self.bytes[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
}

/// The contents of a store, as an import produces them. The long columns may be [`Pages`].
#[derive(Debug, Clone)]
pub struct Columns<Items = Vec<ItemId>, Levels = Vec<Level>, Times = Vec<Timestamp>> {
    /// The counts and the scale.
    pub summary: Summary,
    /// User `u`'s history is `starts[u]..starts[u + 1]` of the next three columns.
    pub starts: Vec<u64>,
    /// Each rating's item.
    pub items: Items,
    /// Each rating's level.
    pub levels: Levels,
    /// Each rating's time.
    pub times: Times,
    /// The rows set aside, sorted.
    pub superseded: Vec<Superseded>,
    /// The users' ids, in the order of their bytes.
    pub user_names: Names,
    /// The items' ids, likewise.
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
    superseded: Column<Superseded>,
    user_name_starts: Column<u64>,
    item_name_starts: Column<u64>,
    items: Column<ItemId>,
    levels: Column<Level>,
    user_names: Column<u8>,
    item_names: Column<u8>,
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
            starts: Column::Owned(columns.starts.into()),
            times: Column::Owned(columns.times.into()),
            superseded: Column::Owned(columns.superseded.into()),
            user_name_starts: Column::Owned(columns.user_names.starts.into()),
            item_name_starts: Column::Owned(columns.item_names.starts.into()),
            items: Column::Owned(columns.items.into()),
            levels: Column::Owned(columns.levels.into()),
            user_names: Column::Owned(columns.user_names.bytes.into()),
            item_names: Column::Owned(columns.item_names.bytes.into()),
        }
    }
}

impl Store {
    /// The counts and the scale.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    fn range(&self, user: UserId) -> Result<std::ops::Range<usize>> {
        self.starts.range(user.0, 0..=self.summary.scale.longest_history())
    }

    /// The number of a user's ratings, without reading them.
    pub fn length(&self, user: UserId) -> Result<usize> {
        Ok(self.range(user)?.len())
    }

    /// The times of a user's ratings, newest first, without reading the other columns.
    pub fn times(&self, user: UserId) -> Result<&[Timestamp]> {
        self.times.get(self.range(user)?)
    }

    /// The rows that were set aside, by user.
    pub fn superseded(&self) -> Result<&[Superseded]> {
        self.superseded.get(0..self.summary.superseded as usize)
    }

    /// A user's ratings, newest first.
    pub fn history(&self, user: UserId) -> Result<History<'_>> {
        let range = self.range(user)?;
        Ok(History {
            items: self.items.get(range.clone())?,
            levels: self.levels.get(range.clone())?,
            times: self.times.get(range)?,
        })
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
