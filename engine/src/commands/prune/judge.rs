//! Where each user's rows are cut, and on which side of the cut any row lies.

use foldhash::fast::RandomState;
use raisweep_common::store::{Store, UserId};
use raisweep_common::{Activity, Grid, Kind, Pruner, Result, Timestamp, UserRows};
use raisweep_formats::{Cutoff, Fingerprint, Row};
use raisweep_report::UserCuts;
use rayon::prelude::*;

use super::cutoffs::{CutoffLists, Cutoffs};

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
    cutoffs: Cutoffs<'a>,
    /// What becomes of the users.
    pub cuts: UserCuts,
    /// The rows from which the cutoffs were found.
    pub first_reading: Fingerprint,
}

impl<'a> Judge<'a> {
    /// Finds every user's cutoff, in parallel.
    pub fn new(store: &'a Store, rule: Rule) -> Result<Self> {
        /// A task has about so many rows, unless that would make too many tasks.
        const TASK_ROWS: u64 = 1 << 15;
        const MOST_TASKS: u64 = 1 << 10;
        let (summary, hasher) = (store.summary(), RandomState::default());
        let tasks = summary.rows().div_ceil(TASK_ROWS).min(MOST_TASKS);
        let first_user = |task: u64| (task * summary.users / tasks) as u32;
        let task = |number: usize| {
            let (mut rows, mut lists) = (UserRows::new(store), CutoffLists::new(&hasher));
            let (mut cuts, mut seen) = (UserCuts::default(), Fingerprint::default());
            for user in (first_user(number as u64)..first_user(number as u64 + 1)).map(UserId) {
                rows.load(user)?;
                let activity = rows.activity();
                let ratings_after = rule.length(activity);
                let cutoff = rule.cutoff(&rows, ratings_after)?;
                cuts += UserCuts::of_one(activity.ratings.len(), ratings_after, cutoff.is_some());
                if let Some(cutoff) = cutoff {
                    lists.push(store.user_name(user)?, cutoff);
                }
                rows.times().iter().for_each(|&time| seen.push(time));
            }
            Ok((lists, cuts, seen))
        };
        let (mut parts, mut cuts, mut first_reading) =
            (Vec::new(), UserCuts::default(), Fingerprint::default());
        let results = (0..tasks as usize).into_par_iter().with_max_len(1).map(task);
        for result in results.collect::<Vec<Result<_>>>() {
            let (lists, own_cuts, seen) = result?;
            parts.push(lists);
            cuts += own_cuts;
            first_reading += seen;
        }
        Ok(Self { cutoffs: Cutoffs::new(hasher, &parts), cuts, first_reading })
    }

    #[inline]
    pub fn keeps(&self, row: Row) -> bool {
        self.cutoffs.get(row.user).is_none_or(|cutoff| cutoff.keeps(row))
    }
}
