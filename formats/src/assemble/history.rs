//! Sorts one user's rows into a history.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use raisweep_common::Rating;
use raisweep_common::store::{Names, UserId, hash_of_pair};

use super::moment::Moment;

/// One of a user's rows.
#[derive(Clone, Copy, Zeroable)]
pub struct HistoryRow {
    pub moment: Moment,
    /// The item's place in id order. While the row is being gathered, the item's code.
    pub item: u32,
    /// A place in the list of all blocks' ratings.
    pub rating: u32,
}

pub struct Sorter<'a> {
    users: &'a Names,
    items: &'a Names,
    /// What the rows' rating codes stand for. Empty for a log.
    ratings: &'a [Rating],
    keys: Vec<u64>,
}

impl<'a> Sorter<'a> {
    pub fn new(users: &'a Names, items: &'a Names, ratings: &'a [Rating]) -> Self {
        Self { users, items, ratings, keys: Vec::new() }
    }

    /// A user's rows in the order of a history.
    ///
    /// Plain integers sort much faster than rows. So each row gets a key with its place in the low
    /// bits, and as much of its age as fits above them. Few keys are too close to tell apart.
    pub fn newest_first(
        &mut self,
        user: UserId,
        rows: &[HistoryRow],
    ) -> impl Iterator<Item = HistoryRow> {
        let moments = rows.iter().map(|row| row.moment);
        let (oldest, newest) = moments.fold((rows[0].moment, rows[0].moment), |range, moment| {
            (range.0.min(moment), range.1.max(moment))
        });
        let unused_bits = (oldest.age(newest) | 1).leading_zeros();
        let place_mask = rows.len().next_power_of_two() as u64 - 1;
        let key = |(place, row): (usize, &HistoryRow)| {
            row.moment.age(newest) << unused_bits & !place_mask | place as u64
        };
        let row = move |key: &u64| rows[(key & place_mask) as usize];

        let Self { users, items, ratings, keys } = self;
        keys.clear();
        keys.extend(rows.iter().enumerate().map(key));
        keys.sort_unstable();
        for close in keys.chunk_by_mut(|a, b| a ^ b <= place_mask).filter(|keys| keys.len() > 1) {
            close.sort_unstable_by_key(|key| Reverse(row(key).moment));
            for tied in close.chunk_by_mut(|a, b| row(a).moment == row(b).moment) {
                let rating = |key: &u64| ratings.get(row(key).rating as usize);
                if tied.iter().all(|key| row(key).item == row(&tied[0]).item) {
                    tied.sort_unstable_by_key(|key| Reverse(rating(key)));
                    continue;
                }
                tied.sort_by_cached_key(|key| {
                    let item = row(key).item;
                    let hash = hash_of_pair(users.get(user.0), items.get(item));
                    Reverse((hash, item, rating(key)))
                });
            }
        }
        keys.iter().map(row)
    }
}
