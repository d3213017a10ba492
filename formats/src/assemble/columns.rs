//! Fills a store's long columns in parallel, a band of users at a time.

use std::ops::Range;
use std::sync::Mutex;

use raisweep_common::store::{ItemId, Pages, SeenItems, UserId};
use raisweep_common::{Monitor, Result, Timestamp};

use super::bands::Band;
use super::collector::Collected;
use super::history::{HistoryRow, Sorter};
use crate::threads;

/// The oldest and the newest time of no rows.
const NO_SPAN: Span = (Timestamp(i64::MAX), Timestamp(i64::MIN));

type Span = (Timestamp, Timestamp);

/// All rows, by user in id order, and for each user newest first.
pub struct RowColumns {
    /// User `u` has the rows `starts[u]..starts[u + 1]`.
    pub starts: Vec<u64>,
    /// Each user's number of distinct items.
    pub item_counts: Pages<u32>,
    pub items: Pages<ItemId>,
    /// Places in [`Collected::ratings`].
    pub ratings: Pages<u32>,
    pub times: Pages<Timestamp>,
    pub oldest: Timestamp,
    pub newest: Timestamp,
}

impl RowColumns {
    /// Sorts the collected rows into histories, and frees their blocks on the way.
    pub fn fill(collected: &mut Collected, monitor: &Monitor) -> Result<Self> {
        let bands = Band::all(std::mem::take(&mut collected.blocks), &collected.users);
        let Collected { users, items: item_ids, ratings: palette, .. } = &*collected;
        let (user_count, rows) =
            (users.names.count() as usize, bands.iter().map(|band| band.rows).sum());
        let (mut starts, mut item_counts) = (vec![0; user_count + 1], Pages::zeroed(user_count));
        let (mut items, mut ratings, mut times) =
            (Pages::zeroed(rows), Pages::zeroed(rows), Pages::zeroed(rows));
        let mut rest = Share {
            first_row: 0,
            ends: &mut starts[1..],
            item_counts: &mut item_counts,
            items: &mut items,
            ratings: &mut ratings,
            times: &mut times,
        };

        // Bands are taken in order, so that the blocks of a file that is sorted by user go early.
        let thread_count = threads::for_tasks(bands.len());
        let queue = Mutex::new(bands.into_iter().map(|band| (rest.split_off(&band), band)));
        let next = || queue.lock().expect("the bands add up").next();
        let spans = threads::run_each(0..thread_count, |_| {
            let mut sorter = Sorter::new(&users.names, &item_ids.names, palette);
            let mut seen = SeenItems::new(item_ids.names.count().into());
            let (mut rows, mut span) = (Vec::new(), NO_SPAN);
            while let Some((share, band)) = next() {
                monitor.check()?;
                let users = band.users.clone();
                band.gather(item_ids, share.item_counts, &mut rows);
                span = hull(span, share.fill(users, &rows, &mut sorter, &mut seen));
            }
            Ok(span)
        });
        let (oldest, newest) = spans
            .into_iter()
            .try_fold(NO_SPAN, |all, span: Result<_>| span.map(|s| hull(all, s)))?;
        Ok(Self { starts, item_counts, items, ratings, times, oldest, newest })
    }
}

/// Some consecutive users' part of the [`RowColumns`].
struct Share<'a> {
    first_row: u64,
    /// Where each user's rows end in the whole columns.
    ends: &'a mut [u64],
    /// Until the share is filled, where each user's rows end among the share's.
    item_counts: &'a mut [u32],
    items: &'a mut [ItemId],
    ratings: &'a mut [u32],
    times: &'a mut [Timestamp],
}

impl Share<'_> {
    /// Takes the part of the first users, who make up `band`.
    fn split_off(&mut self, band: &Band) -> Self {
        fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            rest.split_off_mut(..count).expect("the bands add up")
        }
        let first_row = self.first_row;
        self.first_row += band.rows as u64;
        Self {
            first_row,
            ends: take(&mut self.ends, band.users.len()),
            item_counts: take(&mut self.item_counts, band.users.len()),
            items: take(&mut self.items, band.rows),
            ratings: take(&mut self.ratings, band.rows),
            times: take(&mut self.times, band.rows),
        }
    }

    /// Writes the histories of the share's `users` from their `rows`. Returns the span of the times.
    fn fill(
        self,
        users: Range<usize>,
        rows: &[HistoryRow],
        sorter: &mut Sorter,
        seen: &mut SeenItems,
    ) -> Span {
        let (mut span, mut start) = (NO_SPAN, 0);
        for ((user, count), end) in users.zip(self.item_counts).zip(self.ends) {
            let own = start..*count as usize;
            (start, *end) = (own.end, self.first_row + own.end as u64);
            let items = &mut self.items[own.clone()];
            let (ratings, times) = (&mut self.ratings[own.clone()], &mut self.times[own.clone()]);
            for (at, row) in sorter.newest_first(UserId(user as u32), &rows[own]).enumerate() {
                (items[at], ratings[at], times[at]) =
                    (ItemId(row.item), row.rating, row.moment.time());
            }
            *count = seen.count_distinct(items) as u32;
            span = hull(span, (times[times.len() - 1], times[0]));
        }
        span
    }
}

#[inline]
fn hull(a: Span, b: Span) -> Span {
    (a.0.min(b.0), a.1.max(b.1))
}
