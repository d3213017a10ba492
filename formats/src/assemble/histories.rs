//! Sorts one part's rows into histories, and sets repeated pairs aside.

use std::cmp::Reverse;

use num_integer::Integer;
use raisweep_common::store::{ItemId, Superseded, UserId};
use raisweep_common::{Rating, Timestamp};

use super::Row;
use super::interner::{Code, Sorted};
use super::moment::PairHasher;

/// The range of some ratings and times.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub lowest: Rating,
    pub highest: Rating,
    /// The greatest common divisor of the ratings' differences; 0 if they are all the same.
    pub step: i64,
    pub oldest: Timestamp,
    pub newest: Timestamp,
}

impl Spread {
    fn of(row: &Row) -> Self {
        let time = row.moment.time();
        Self { lowest: row.rating, highest: row.rating, step: 0, oldest: time, newest: time }
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        let divides = |step: i64, n: i64| if n.is_multiple_of(&step) { step } else { step.gcd(&n) };
        let step = if other.step == 0 { self.step } else { divides(self.step, other.step) };
        Self {
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            step: divides(step, (self.lowest.0 - other.lowest.0).abs()),
            oldest: self.oldest.min(other.oldest),
            newest: self.newest.max(other.newest),
        }
    }
}

/// The histories of one part's users, by their index in the part.
#[derive(Default)]
pub struct Histories {
    pub starts: Vec<u32>,
    pub items: Vec<ItemId>,
    pub ratings: Vec<Rating>,
    pub times: Vec<Timestamp>,
    pub superseded: Vec<Superseded>,
    pub spread: Option<Spread>,
}

#[derive(Default)]
pub struct Scratch {
    by_user: Vec<Row>,
    /// A bit for each item; all zero between users.
    seen: Vec<u64>,
    hasher: PairHasher,
}

impl Histories {
    pub fn sort(
        mut rows: Vec<Row>,
        part: usize,
        users: &Sorted,
        items: &Sorted,
        scratch: &mut Scratch,
    ) -> Self {
        let Scratch { by_user, seen, hasher } = scratch;
        seen.resize(items.codes.len().div_ceil(64), 0);
        rows.iter_mut().for_each(|row| row.item = items.place(Code(row.item)));
        group_by_user(rows, by_user);

        let mut histories = Self {
            starts: vec![0],
            items: Vec::with_capacity(by_user.len()),
            ratings: Vec::with_capacity(by_user.len()),
            times: Vec::with_capacity(by_user.len()),
            ..Self::default()
        };
        for mut rows in by_user.chunk_by_mut(|a, b| a.user == b.user) {
            let user = UserId(users.place(Code::new(part, rows[0].user)));
            if has_repeats(rows, seen) {
                rows = set_repeats_aside(rows, user, &mut histories.superseded);
            }
            rows.sort_unstable_by_key(|row| Reverse(row.moment));
            for tied in rows.chunk_by_mut(|a, b| a.moment == b.moment).filter(|tied| tied.len() > 1)
            {
                let mut hash = |item| hasher.hash(users.names.get(user.0), items.names.get(item));
                tied.sort_unstable_by_key(|row| Reverse((hash(row.item), row.item)));
            }
            histories.push(rows);
        }
        histories
    }

    fn push(&mut self, rows: &[Row]) {
        self.items.extend(rows.iter().map(|row| ItemId(row.item)));
        self.ratings.extend(rows.iter().map(|row| row.rating));
        self.times.extend(rows.iter().map(|row| row.moment.time()));
        self.starts.push(self.items.len() as u32);
        self.spread =
            self.spread.into_iter().chain(rows.iter().map(Spread::of)).reduce(Spread::and);
    }
}

/// A counting sort.
fn group_by_user(rows: Vec<Row>, grouped: &mut Vec<Row>) {
    let users = rows.iter().map(|row| row.user as usize + 1).max().unwrap_or(0);
    let mut cursors = vec![0; users];
    rows.iter().for_each(|row| cursors[row.user as usize] += 1);
    let mut total = 0;
    cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
    grouped.clone_from(&rows);
    for row in rows {
        grouped[cursors[row.user as usize]] = row;
        cursors[row.user as usize] += 1;
    }
}

fn has_repeats(rows: &[Row], seen: &mut [u64]) -> bool {
    let mut repeats = 0;
    for row in rows {
        let (word, bit) = (&mut seen[row.item as usize / 64], 1 << (row.item % 64));
        repeats |= *word & bit;
        *word |= bit;
    }
    rows.iter().for_each(|row| seen[row.item as usize / 64] = 0);
    repeats != 0
}

/// Of several rows for one item, the newest stays; at equal times, the highest rating.
fn set_repeats_aside<'r>(
    rows: &'r mut [Row],
    user: UserId,
    aside: &mut Vec<Superseded>,
) -> &'r mut [Row] {
    rows.sort_unstable_by_key(|row| (row.item, row.moment, row.rating));
    let mut kept = 0;
    for at in 0..rows.len() {
        let Row { item, moment, rating, .. } = rows[at];
        if rows.get(at + 1).is_some_and(|next| next.item == item) {
            aside.push(Superseded { user, item: ItemId(item), time: moment.time(), rating });
        } else {
            rows[kept] = rows[at];
            kept += 1;
        }
    }
    &mut rows[..kept]
}
