//! Who was active when, for the commands that predict nothing. Unlike a store, it takes ratings on
//! any scale, and an older row of a repeated pair costs no more than any other.

use std::ops::Range;

use raisweep_common::store::{ItemId, Names, Pages, Store, Summary, UserId};
use raisweep_common::{Activity, Monitor, Repeats, Result, Timestamp};

use super::block::CodedRow;
use super::history::Sorter;
use super::pieces::{Piece, RowColumns, TimeSpan, starts};
use super::{Collected, palette};

/// Each user's rows, without their ratings' values.
pub struct Timelines(Source);

enum Source {
    Store(Box<Store>, Repeats),
    Rows(Box<AllRows>),
}

struct AllRows {
    summary: Summary,
    /// User `u` has `starts[u]..starts[u + 1]` of the columns. The first `ratings[u]` of those are
    /// the newest row of each item.
    starts: Vec<u64>,
    ratings: Vec<u32>,
    times: Pages<Timestamp>,
    items: Pages<ItemId>,
    user_names: Names,
    item_names: Names,
}

impl Timelines {
    /// A store's.
    pub fn of_store(store: Store) -> Result<Self> {
        let repeats = Repeats::of(&store)?;
        Ok(Self(Source::Store(store.into(), repeats)))
    }

    /// The counts and the scale. The scale may have more steps than a store's can.
    pub fn summary(&self) -> &Summary {
        match &self.0 {
            Source::Store(store, _) => store.summary(),
            Source::Rows(rows) => &rows.summary,
        }
    }

    /// All users, in id order.
    pub fn users(&self) -> impl Iterator<Item = UserId> + use<> {
        (0..self.summary().users as u32).map(UserId)
    }

    /// The times of a user's rows.
    #[inline]
    pub fn activity(&self, user: UserId) -> Result<Activity<'_>> {
        Ok(match &self.0 {
            Source::Store(store, repeats) => repeats.beside(user, store.times(user)?),
            Source::Rows(rows) => {
                let (ratings, end) = (rows.ratings_of(user.0), rows.starts[user.0 as usize + 1]);
                Activity {
                    repeats: &rows.times[ratings.end..end as usize],
                    ratings: &rows.times[ratings],
                }
            }
        })
    }

    /// A user's id.
    pub fn user_name(&self, user: UserId) -> Result<&[u8]> {
        match &self.0 {
            Source::Store(store, _) => store.user_name(user),
            Source::Rows(rows) => Ok(rows.user_names.get(user.0)),
        }
    }

    /// The id of the item at a place among a user's [ratings](Activity::ratings).
    pub fn item_name(&self, user: UserId, place: usize) -> Result<&[u8]> {
        match &self.0 {
            Source::Store(store, _) => store.item_name(store.history(user)?.items[place]),
            Source::Rows(rows) => {
                Ok(rows.item_names.get(rows.items[rows.ratings_of(user.0)][place].0))
            }
        }
    }
}

impl AllRows {
    #[inline]
    fn ratings_of(&self, user: u32) -> Range<usize> {
        let start = self.starts[user as usize] as usize;
        start..start + self.ratings[user as usize] as usize
    }
}

impl Collected {
    pub fn into_timelines(mut self, monitor: &Monitor) -> Result<Timelines> {
        let (columns, pieces) = RowColumns::fill(&mut self, monitor, fill)?;
        let span = pieces.iter().map(|piece| piece.1).fold(TimeSpan::EMPTY, TimeSpan::hull);
        let ratings = Vec::from_iter(pieces.into_iter().flat_map(|piece| piece.0));
        let (starts, count) =
            (starts(&columns.lengths), ratings.iter().map(|&n| u64::from(n)).sum());
        let superseded = columns.times.len() as u64 - count;
        let codes =
            |(&start, &count): (&u64, &u32)| &columns.ratings[start as usize..][..count as usize];
        let used = (superseded > 0).then(|| starts.iter().zip(&ratings).flat_map(codes).copied());
        let summary = Summary {
            users: self.users.names.count().into(),
            items: self.items.names.count().into(),
            ratings: count,
            superseded,
            scale: palette::scale(&self.blocks.ratings, used),
            oldest: span.oldest,
            newest: span.newest,
        };
        let (RowColumns { times, items, .. }, user_names, item_names) =
            (columns, self.users.names, self.items.names);
        let rows = AllRows { summary, starts, ratings, times, items, user_names, item_names };
        Ok(Timelines(Source::Rows(rows.into())))
    }
}

/// Returns each user's number of ratings, and the span of all those.
fn fill(piece: &mut Piece, rows: &mut [CodedRow], sorter: &mut Sorter) -> (Vec<u32>, TimeSpan) {
    let (mut counts, mut span, mut start, mut scratch) =
        (Vec::new(), TimeSpan::EMPTY, 0, Vec::new());
    for (at, user) in piece.users() {
        let own = start..start + piece.lengths[at] as usize;
        let ratings = sorter.ratings_then_repeats(user, &mut rows[own.clone()], &mut scratch);
        piece.write(own.clone(), rows[own.clone()].iter().copied());
        span = span.hull(TimeSpan::of(&piece.times[start..][..ratings]));
        counts.push(ratings as u32);
        start = own.end;
    }
    (counts, span)
}
