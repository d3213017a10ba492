//! Where each user's rows are cut, and on which side of the cut any row lies.

use foldhash::HashMap;
use raisweep_common::store::{Store, UserId};
use raisweep_common::{Activity, Grid, Kind, Pruner, Result, Timestamp, UserRows};
use raisweep_formats::{Cutoff, Row};
use raisweep_report::UserCut;

/// One cut, with all that it depends on.
#[derive(Clone, Copy)]
pub struct Rule<'a> {
    pub grid: &'a Grid,
    pub pruner: Pruner,
    pub min_ratings: usize,
}

impl Rule<'_> {
    /// The time from which ages count, if the cut is by age.
    pub fn age_anchor(&self) -> Option<Timestamp> {
        (self.grid.kind == Kind::Age).then_some(self.pruner.newest)
    }

    /// How many of a user's ratings stay.
    pub fn length(&self, activity: Activity) -> usize {
        let all = activity.ratings.len();
        if all < self.min_ratings { all } else { self.pruner.shortest(activity, self.grid) }
    }

    /// How many of the `rows` of a `user` are dropped.
    pub fn rows_lost(&self, store: &Store, user: UserId, rows: &UserRows) -> Result<usize> {
        let (activity, times) = (rows.activity(), rows.times());
        let length = self.length(activity);
        if activity.repeats.is_empty() {
            return Ok(times.len() - length);
        }
        let Some(cutoff) = self.cutoff(rows, length)? else { return Ok(0) };
        let newer = times.partition_point(|&time| time > cutoff.time);
        let tied = newer..times.partition_point(|&time| time >= cutoff.time);
        let (name, mut kept) = (store.user_name(user)?, newer);
        for &item in &store.items(user)?[tied] {
            let row =
                Row { user: name, item: store.item_name(item)?, rating: None, time: cutoff.time };
            kept += usize::from(cutoff.keeps(row));
        }
        Ok(times.len() - kept)
    }

    /// Where a user's rows are cut if `length` of their ratings stay. `None` if no row is lost.
    fn cutoff<'a>(&self, rows: &UserRows<'a>, length: usize) -> Result<Option<Cutoff<'a>>> {
        let activity = rows.activity();
        // Keeping so many items keeps every row that is newer than the next item's newest.
        let after_items = |count: usize| match activity.ratings.get(count) {
            Some(&time) => Ok(Some(Cutoff { time, item: Some(rows.item_name(count)?) })),
            None => Ok(None),
        };
        let is_by_count = self.grid.kind.counts_items();
        if is_by_count || activity.repeats.is_empty() || activity.ratings.len() < self.min_ratings {
            return after_items(length);
        }
        let (rows, pruner) = (rows.times(), Pruner { floor: 0, ..self.pruner });
        let newest_lost = rows.get(pruner.shortest(Activity::without_repeats(rows), self.grid));
        let both = newest_lost.zip(after_items(self.pruner.floor as usize)?);
        Ok(both.map(
            |(&time, floor)| if floor.time <= time { floor } else { Cutoff { time, item: None } },
        ))
    }
}

/// Says of each row, in any order, whether it survives.
pub struct Judge<'a> {
    /// The cutoff of each user who loses any row, by the user's id.
    cutoffs: HashMap<&'a [u8], Cutoff<'a>>,
    first_reading: Fingerprint,
}

impl<'a> Judge<'a> {
    /// Finds every user's cutoff, and calls `count` with what becomes of each user.
    pub fn new(store: &'a Store, rule: Rule, mut count: impl FnMut(UserCut)) -> Result<Self> {
        let mut judge = Self { cutoffs: HashMap::default(), first_reading: Fingerprint::default() };
        let mut rows = UserRows::new(store);
        for user in store.users() {
            rows.load(user)?;
            let activity = rows.activity();
            let ratings_after = rule.length(activity);
            let cutoff = rule.cutoff(&rows, ratings_after)?;
            count(UserCut {
                ratings_before: activity.ratings.len(),
                ratings_after,
                loses_rows: cutoff.is_some(),
            });
            if let Some(cutoff) = cutoff {
                judge.cutoffs.insert(store.user_name(user)?, cutoff);
            }
            rows.times().iter().for_each(|&time| judge.first_reading.add(time));
        }
        Ok(judge)
    }

    #[inline]
    pub fn keeps(&self, row: Row) -> bool {
        self.cutoffs.get(row.user).is_none_or(|cutoff| cutoff.keeps(row))
    }

    pub fn counting_pass(&self) -> CountingPass<'_> {
        CountingPass { judge: self, seen: Fingerprint::default(), dropped: 0 }
    }
}

/// One pass of a [`Judge`] over all rows.
pub struct CountingPass<'a> {
    judge: &'a Judge<'a>,
    seen: Fingerprint,
    dropped: u64,
}

impl CountingPass<'_> {
    #[inline]
    pub fn keeps(&mut self, row: Row) -> bool {
        let is_kept = self.judge.keeps(row);
        self.seen.add(row.time);
        self.dropped += u64::from(!is_kept);
        is_kept
    }

    /// The number of rows that were dropped, unless the rows weren't those of the first reading.
    pub fn dropped(&self) -> Option<u64> {
        (self.seen == self.judge.first_reading).then_some(self.dropped)
    }
}

/// The count and the sum of some times, which show nearly any change to a file's rows.
#[derive(Default, PartialEq)]
struct Fingerprint(u64, i64);

impl Fingerprint {
    #[inline]
    fn add(&mut self, time: Timestamp) {
        *self = Self(self.0 + 1, self.1.wrapping_add(time.0));
    }
}
