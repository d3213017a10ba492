//! Where each user's rows are cut, and on which side of that any row lies.

use foldhash::HashMap;
use raisweep_common::store::UserId;
use raisweep_common::{Activity, Grid, Kind, Pruner, Result, Timestamp};
use raisweep_formats::{Cutoff, Row, Timelines};
use raisweep_report::UserCut;

use super::anchor;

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
        anchor::is_needed(self.grid).then_some(self.pruner.newest)
    }

    /// How many of a user's ratings stay.
    pub fn length(&self, activity: Activity) -> usize {
        let all = activity.ratings.len();
        if all < self.min_ratings { all } else { self.pruner.shortest(activity, self.grid) }
    }

    /// `None` if the user loses no row. `length` of their ratings stay.
    fn cutoff<'a>(
        &self,
        lines: &'a Timelines,
        user: UserId,
        length: usize,
    ) -> Result<Option<Cutoff<'a>>> {
        let activity = lines.activity(user)?;
        // Keeping so many items keeps every row that is newer than the next item's newest.
        let after_items = |count: usize| match activity.ratings.get(count) {
            Some(&time) => Ok(Some(Cutoff { time, item: Some(lines.item_name(user, count)?) })),
            None => Ok(None),
        };
        let is_by_count = matches!(self.grid.kind, Kind::Last | Kind::Share);
        if is_by_count || activity.repeats.is_empty() || activity.ratings.len() < self.min_ratings {
            return after_items(length);
        }
        let (rows, pruner) = (activity.rows(), Pruner { floor: 0, ..self.pruner });
        let newest_lost = rows.get(pruner.shortest(Activity::without_repeats(&rows), self.grid));
        let both = newest_lost.zip(after_items(self.pruner.floor as usize)?);
        Ok(both.map(
            |(&time, floor)| if floor.time <= time { floor } else { Cutoff { time, item: None } },
        ))
    }
}

/// Says of each row, in any order, whether it survives.
pub struct Judge<'a> {
    /// Of the users who lose any row.
    cutoffs: HashMap<&'a [u8], Cutoff<'a>>,
    first_reading: Fingerprint,
}

impl<'a> Judge<'a> {
    /// `count` hears what becomes of each user.
    pub fn new(lines: &'a Timelines, rule: Rule, mut count: impl FnMut(UserCut)) -> Result<Self> {
        let mut judge = Self { cutoffs: HashMap::default(), first_reading: Fingerprint::default() };
        for user in lines.users() {
            let activity = lines.activity(user)?;
            let ratings_after = rule.length(activity);
            let cutoff = rule.cutoff(lines, user, ratings_after)?;
            count(UserCut {
                ratings_before: activity.ratings.len(),
                ratings_after,
                loses_rows: cutoff.is_some(),
            });
            if let Some(cutoff) = cutoff {
                judge.cutoffs.insert(lines.user_name(user)?, cutoff);
            }
            activity
                .ratings
                .iter()
                .chain(activity.repeats)
                .for_each(|&time| judge.first_reading.add(time));
        }
        Ok(judge)
    }

    #[inline]
    pub fn keeps(&self, row: Row) -> bool {
        self.cutoffs.get(row.user).is_none_or(|cutoff| cutoff.keeps(row))
    }

    pub fn tally(&self) -> Tally<'_> {
        Tally { judge: self, seen: Fingerprint::default(), dropped: 0 }
    }
}

/// One pass of a [`Judge`] over all rows.
pub struct Tally<'a> {
    judge: &'a Judge<'a>,
    seen: Fingerprint,
    dropped: u64,
}

impl Tally<'_> {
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
