//! The times at which given shares of some rows are reached, without sorting or copying the rows.

use rayon::prelude::*;

use crate::store::{Store, UserId};
use crate::{Error, Result, Timestamp};

/// All of the rows, in millionths of a percent.
pub const HUNDRED_PERCENT: u64 = 100_000_000;

/// The number of equal lengths of time into which the rows are first counted.
const BUCKETS: usize = 1 << 12;

/// The fewest users that repay a set of counts of their own.
const FEWEST_USERS: usize = 512;

/// For each of `shares`, in millionths of a percent, the time of the row that completes the share,
/// counting from the oldest. `times_of` gives a user's rows, as lists that are each newest first.
/// The result is empty if there are no rows.
pub fn time_points<'a, const LISTS: usize>(
    store: &Store,
    shares: &[u64],
    times_of: impl Fn(UserId) -> Result<[&'a [Timestamp]; LISTS]> + Sync,
) -> Result<Vec<Timestamp>> {
    let (oldest, newest) = (store.summary().oldest, store.summary().newest);
    let shift = u64::BITS - (oldest.gap(newest).0 / BUCKETS as u64).leading_zeros();
    let bucket = |time: Timestamp| ((time.0 - oldest.0).max(0) >> shift).min(BUCKETS as i64 - 1);
    let each_run = |user, take: &mut dyn FnMut(usize, &[Timestamp])| {
        for mut rest in times_of(user)? {
            while let Some(own) = rest.first().copied().map(bucket) {
                let length = match bucket(rest[rest.len() - 1]) == own {
                    true => rest.len(),
                    false => rest.iter().take_while(|&&time| bucket(time) == own).count(),
                };
                take(own as usize, &rest[..length]);
                rest = &rest[length..];
            }
        }
        Ok::<_, Error>(())
    };
    let users = || store.par_users().with_min_len(FEWEST_USERS);
    let counts = users()
        .try_fold(
            || vec![0u64; BUCKETS],
            |mut counts, user| {
                each_run(user, &mut |at, run| counts[at] += run.len() as u64).map(|()| counts)
            },
        )
        .try_reduce(Vec::new, |a, b| Ok(add_counts(a, b)))?;
    let rows: u64 = counts.iter().sum();
    if rows == 0 {
        return Ok(Vec::new());
    }

    // Each share's bucket, and the number of older rows in that bucket.
    let locate = |share: &u64| {
        let (mut at, mut older) = (0, (share * rows).div_ceil(HUNDRED_PERCENT).max(1) - 1);
        while older >= counts[at] {
            (at, older) = (at + 1, older - counts[at]);
        }
        (at, older as usize)
    };
    let places = Vec::from_iter(shares.iter().map(locate));
    let mut is_wanted = [false; BUCKETS];
    places.iter().for_each(|&(at, _)| is_wanted[at] = true);
    let wanted = users().try_fold(Vec::new, |mut times, user| {
        let mut keep = |at: usize, run: &[Timestamp]| {
            if is_wanted[at] {
                times.extend(run);
            }
        };
        each_run(user, &mut keep).map(|()| times)
    });
    let mut times: Vec<Timestamp> = wanted.collect::<Result<Vec<_>>>()?.concat();
    let select = |&(at, older): &(usize, usize)| {
        let before: u64 =
            (0..at).filter(|&other| is_wanted[other]).map(|other| counts[other]).sum();
        *times.select_nth_unstable(before as usize + older).1
    };
    Ok(places.iter().map(select).collect())
}

/// Adds two histograms, of which either may be empty.
fn add_counts(mut sum: Vec<u64>, more: Vec<u64>) -> Vec<u64> {
    sum.resize(BUCKETS, 0);
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
    sum
}
