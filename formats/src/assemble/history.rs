//! Sorts one user's rows into a history, and sets repeated pairs aside.

use std::cmp::Reverse;

use raisweep_common::Rating;
use raisweep_common::store::{ItemId, Names, Superseded, UserId};

use super::block::CodedRow;
use super::moment;

pub struct Sorter<'a> {
    users: &'a Names,
    items: &'a Names,
    /// What the rows' rating codes stand for.
    ratings: &'a [Rating],
    /// A bit for each item; all zero between users.
    seen: Vec<u64>,
    keys: Vec<u64>,
}

impl<'a> Sorter<'a> {
    pub fn new(users: &'a Names, items: &'a Names, ratings: &'a [Rating]) -> Self {
        let seen = vec![0; (items.count() as usize).div_ceil(64)];
        Self { users, items, ratings, seen, keys: Vec::new() }
    }

    /// Of several rows for one item, the newest stays; at equal times, the highest rating. The
    /// others are added to `aside`, in order.
    pub fn without_repeats<'r>(
        &mut self,
        user: UserId,
        rows: &'r mut [CodedRow],
        aside: &mut Vec<Superseded>,
    ) -> &'r [CodedRow] {
        if !self.has_repeats(rows) {
            return rows;
        }
        let rating = |row: &CodedRow| self.ratings[row.rating as usize];
        rows.sort_unstable_by_key(|row| (row.item, row.moment, rating(row)));
        let mut kept = 0;
        for at in 0..rows.len() {
            let row = rows[at];
            if rows.get(at + 1).is_some_and(|next| next.item == row.item) {
                let (item, time) = (ItemId(row.item), row.moment.time());
                aside.push(Superseded { user, item, time, rating: rating(&row) });
            } else {
                rows[kept] = row;
                kept += 1;
            }
        }
        &rows[..kept]
    }

    /// Reorders all of a user's rows: first the newest row of each item, then the others, each part
    /// newest first. Returns the number of items.
    pub fn ratings_then_repeats(
        &mut self,
        user: UserId,
        rows: &mut [CodedRow],
        sorted: &mut Vec<CodedRow>,
    ) -> usize {
        sorted.clear();
        sorted.extend(self.newest_first(user, rows));
        let (mut ratings, mut repeats) = (0, 0);
        for at in 0..sorted.len() {
            let row = sorted[at];
            let (word, bit) = (&mut self.seen[row.item as usize / 64], 1 << (row.item % 64));
            let is_new = *word & bit == 0;
            *word |= bit;
            // Each row is written to both parts, and stays in one, which spares a branch.
            (rows[ratings], sorted[repeats]) = (row, row);
            (ratings, repeats) = (ratings + usize::from(is_new), repeats + usize::from(!is_new));
        }
        rows[ratings..].copy_from_slice(&sorted[..repeats]);
        rows[..ratings].iter().for_each(|row| self.seen[row.item as usize / 64] = 0);
        ratings
    }

    fn has_repeats(&mut self, rows: &[CodedRow]) -> bool {
        let (seen, mut repeats) = (&mut self.seen[..], 0);
        for row in rows {
            let (word, bit) = (&mut seen[row.item as usize / 64], 1 << (row.item % 64));
            repeats |= *word & bit;
            *word |= bit;
        }
        rows.iter().for_each(|row| seen[row.item as usize / 64] = 0);
        repeats != 0
    }

    /// Plain integers sort much faster than rows. So each row gets a key with its place in the low
    /// bits, and as much of its age as fits above them. Few keys are too close to tell apart.
    pub fn newest_first(
        &mut self,
        user: UserId,
        rows: &[CodedRow],
    ) -> impl Iterator<Item = CodedRow> {
        let moments = rows.iter().map(|row| row.moment);
        let (oldest, newest) = moments.fold((rows[0].moment, rows[0].moment), |range, moment| {
            (range.0.min(moment), range.1.max(moment))
        });
        let unused_bits = (oldest.age(newest) | 1).leading_zeros();
        let place_mask = rows.len().next_power_of_two() as u64 - 1;
        let key = |(place, row): (usize, &CodedRow)| {
            row.moment.age(newest) << unused_bits & !place_mask | place as u64
        };
        let row = move |key: &u64| rows[(key & place_mask) as usize];

        let Self { users, items, ratings, keys, .. } = self;
        keys.clear();
        keys.extend(rows.iter().enumerate().map(key));
        keys.sort_unstable();
        for close in keys.chunk_by_mut(|a, b| a ^ b <= place_mask).filter(|keys| keys.len() > 1) {
            close.sort_unstable_by_key(|key| Reverse(row(key).moment));
            for tied in close.chunk_by_mut(|a, b| row(a).moment == row(b).moment) {
                let rating = |key: &u64| ratings[row(key).rating as usize];
                if tied.iter().all(|key| row(key).item == row(&tied[0]).item) {
                    tied.sort_unstable_by_key(|key| Reverse(rating(key)));
                    continue;
                }
                tied.sort_by_cached_key(|key| {
                    let item = row(key).item;
                    let hash = moment::hash_of_pair(users.get(user.0), items.get(item));
                    Reverse((hash, item, rating(key)))
                });
            }
        }
        keys.iter().map(row)
    }
}
