//! When a user was active. An older row of a repeated pair gives no rating, but it shows that the
//! user was there, so a pause is a gap between any two of their rows.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::store::{Store, Superseded, UserId};
use crate::{Interval, Lists, Result, Timestamp};

/// The times of one user's rows. Each list goes from the newest to the oldest.
#[derive(Debug, Clone, Copy, Default)]
pub struct Activity<'a> {
    /// The newest row of each item.
    pub ratings: &'a [Timestamp],
    /// The older rows of those items.
    pub repeats: &'a [Timestamp],
}

impl<'a> Activity<'a> {
    /// Takes each of these times as a rating of its own.
    pub fn without_repeats(ratings: &'a [Timestamp]) -> Self {
        Self { ratings, repeats: &[] }
    }

    /// The times of all rows, newest first.
    #[inline]
    pub fn rows(self) -> Cow<'a, [Timestamp]> {
        if self.repeats.is_empty() {
            return self.ratings.into();
        }
        let mut rows = [self.ratings, self.repeats].concat();
        // A stable sort finds the two sorted runs, and only merges them.
        rows.sort_by_key(|&time| Reverse(time));
        rows.into()
    }

    /// For each rating, the longest gap between any two rows from the next newer rating back to it.
    pub fn longest_gaps(self) -> Vec<Interval> {
        let mut repeats = self.repeats.iter().peekable();
        let mut newer = self.ratings.first().copied().unwrap_or(Timestamp(0));
        let longest = |rating: &Timestamp| {
            let between = std::iter::from_fn(|| repeats.next_if(|&time| time > rating));
            let gaps =
                between.chain([rating]).map(|&time| time.gap(std::mem::replace(&mut newer, time)));
            gaps.fold(Interval(0), Interval::max)
        };
        self.ratings.iter().map(longest).collect()
    }
}

/// Each user's [older rows of repeated pairs](Activity::repeats).
#[derive(Debug, Clone, Default)]
pub struct Repeats(Option<Lists<Timestamp>>);

impl Repeats {
    /// All that the store has.
    pub fn of(store: &Store) -> Result<Self> {
        Self::chosen(store, |_, rows| Ok(rows.iter().map(|row| row.time).collect()))
    }

    /// `choose` gets each user's superseded rows, if they have any, and gives the times that count.
    pub(crate) fn chosen(
        store: &Store,
        choose: impl Fn(UserId, &[Superseded]) -> Result<Vec<Timestamp>>,
    ) -> Result<Self> {
        let rows = store.superseded()?;
        if rows.is_empty() {
            return Ok(Self(None));
        }
        let (mut lists, mut by_user) =
            (Lists::default(), rows.chunk_by(|a, b| a.user == b.user).peekable());
        for user in (0..store.summary().users as u32).map(UserId) {
            let own = by_user.next_if(|rows| rows[0].user == user);
            let mut times = own.map_or(Ok(Vec::new()), |rows| choose(user, rows))?;
            times.sort_unstable_by_key(|&time| Reverse(time));
            lists.push(times);
        }
        Ok(Self(Some(lists)))
    }

    /// Whether no user has any.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().flat_map(Lists::iter).all(<[_]>::is_empty)
    }

    /// The activity of a user whose ratings have these times.
    #[inline]
    pub fn beside<'a>(&'a self, user: UserId, ratings: &'a [Timestamp]) -> Activity<'a> {
        Activity { ratings, repeats: self.0.as_ref().map_or(&[], |lists| lists.get(user.0)) }
    }
}
